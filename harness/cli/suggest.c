/* `wakecheck exec` with no --expect option: shows a reaction, and the options that would fit it. */
#include "cli/suggest.h"
#include "base/stop.h"
#include "base/workers.h"
#include "cli/cli.h"
#include "cli/explore.h"
#include "report/suggest.h"

#include <stdatomic.h>
#include <sys/mman.h>

struct trials {
    char **options, **program;
    const GPtrArray *candidates;
    bool wants_all;
    struct {
        atomic_size_t next;
        atomic_bool is_over;
        bool passed[];
    } * shared;
};

static bool passes_controls(const struct trials *trials, const char *candidate)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) added = NULL;
    g_auto(GStrv) all = NULL;

    if (!g_shell_parse_argv(candidate, NULL, &added, NULL))
        return false;
    g_strv_builder_addv(builder, (const char **)trials->options);
    g_strv_builder_addv(builder, (const char **)added);
    all = g_strv_builder_end(builder);
    return exec_passes(all, trials->program);
}

/* Candidates are taken in order and always finished, so the first to pass does not depend on -j. */
static bool try_candidates(void *data, size_t worker, GError **error)
{
    const struct trials *trials = data;
    size_t i = 0;

    (void)worker, (void)error;
    while (!trials->shared->is_over && (i = trials->shared->next++) < trials->candidates->len) {
        trials->shared->passed[i] = passes_controls(trials, trials->candidates->pdata[i]);
        if (trials->shared->passed[i] && !trials->wants_all)
            trials->shared->is_over = true;
    }
    return true;
}

GPtrArray *suggest_passing(const struct job *job, char **options, const GPtrArray *candidates,
                           bool wants_all)
{
    const struct program *program = ((const struct script *)job->settings)->program;
    struct trials trials = {options, job->argv, candidates, wants_all, NULL};
    size_t size = sizeof *trials.shared + candidates->len * sizeof(bool);
    /* A step may make it write files that the request's own controls never saw it write. */
    bool is_alone = job->runs_alone || (!wants_all && program->isolation != ISOLATION_NAMESPACES);
    const struct workers workers = {.count = is_alone ? 1 : MIN(explore_workers(), candidates->len),
                                    .pinned = true,
                                    .data = &trials,
                                    .work = try_candidates};
    GPtrArray *passing = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;

    trials.shared = workers_share(size);
    if (!workers_run(&workers, &error))
        cli_warn("%s, so some suggestions may be missing", error->message);
    for (size_t i = 0; i < candidates->len && (wants_all || passing->len == 0); i++)
        if (trials.shared->passed[i])
            g_ptr_array_add(passing, g_strdup(candidates->pdata[i]));
    munmap(trials.shared, size);
    return passing;
}

/* A line in the timeline may come with no signal too, or from a child. Only the controls tell. */
static GPtrArray *show_reaction(const struct job *job, char **alone, GError **error)
{
    const struct script *script = job->settings;
    g_autoptr(GArray) timeline = program_calm_timeline(job, error);
    g_autofree char *prefix = script->program->signals != signal_bit(script->cause)
                                  ? g_strdup_printf("--signal %s ", job->scenario)
                                  : g_strdup("");

    if (!timeline)
        return NULL;
    suggest_show_reaction(stdout, job->scenario, timeline);
    fflush(stdout);

    g_autoptr(GPtrArray) candidates = suggest_options(timeline);
    GPtrArray *options = suggest_passing(job, alone, candidates, true);

    fputs("\nWhat could count as reacting:\n\n", stdout);
    for (size_t i = 0; i < options->len; i++)
        printf("  %s%s\n", prefix, (char *)options->pdata[i]);
    printf("  %s--expect-call FUNCTION\n", prefix);
    return options;
}

int exec_suggest(const struct request *request, char **alone)
{
    const struct job *job = request->job;
    const struct program *program = ((const struct script *)job->settings)->program;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) options = NULL;

    if (job->problem) {
        cli_warn("%s", stop_is_due(program->give_up_at) ? stop_reason() : job->problem);
        return STATUS_INCOMPLETE;
    }
    if (job->refusal) {
        cli_warn("%s", job->refusal);
        hints_print(stderr, request, NULL);
        return STATUS_BAD_INPUT;
    }
    if (program->signals && !(options = show_reaction(job, alone, &error)))
        return cli_fail(error);
    hints_print(stdout, request, options && options->len > 0 ? options->pdata[0] : NULL);
    if (stop_is_due(program->give_up_at))
        cli_warn("%s, so some options may be missing", stop_reason());
    return cli_refuse("nothing was checked: %s",
                      program->signals ? "say what counts as reacting, with an --expect option"
                                       : "exec needs --signal SIG, --client COMMAND, --input with "
                                         "--reply, or --expect-reaped");
}

/* `wakecheck exec` with no --expect option: shows a reaction, and the options that would fit it. */
#include "report/suggest.h"
#include "base/stop.h"
#include "base/workers.h"
#include "cli/cli.h"
#include "drivers/program.h"

#include <stdatomic.h>
#include <sys/mman.h>

struct trials {
    char **words;
    GPtrArray *options;
    struct {
        atomic_size_t next;
        bool passed[];
    } * shared;
};

/* The words of a job begin with "exec" and its name, and the option goes after those. */
static bool passes_controls(char **words, const char *option)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) typed = NULL;
    g_auto(GStrv) all = NULL;
    struct job job;

    if (!g_shell_parse_argv(option, NULL, &typed, NULL))
        return false;
    g_strv_builder_add_many(builder, words[0], words[1], NULL);
    g_strv_builder_addv(builder, (const char **)typed);
    g_strv_builder_addv(builder, (const char **)words + 2);
    all = g_strv_builder_end(builder);
    return exec_job(all, &job, NULL) && !job.refusal && !job.doubt && !job.problem;
}

static bool try_options(void *data, size_t worker, GError **error)
{
    const struct trials *trials = data;

    (void)worker, (void)error;
    for (size_t i = 0; (i = trials->shared->next++) < trials->options->len;)
        trials->shared->passed[i] = passes_controls(trials->words, trials->options->pdata[i]);
    return true;
}

/* A line in the timeline may come with no signal too, or from a child. Only the controls tell. */
static bool print_options(const struct job *job, char **words, const char *prefix,
                          const GArray *timeline, GError **error)
{
    g_autoptr(GPtrArray) options = suggest_options(timeline);
    size_t size = sizeof(atomic_size_t) + options->len * sizeof(bool);
    struct trials trials = {words, options, workers_share(size)};
    const struct workers workers = {.count = job->runs_alone ? 1 : workers_cpus(),
                                    .pinned = true,
                                    .data = &trials,
                                    .work = try_options};
    bool tried = workers_run(&workers, error);

    fputs("\nWhat could count as reacting:\n\n", stdout);
    for (size_t i = 0; i < options->len; i++)
        if (trials.shared->passed[i])
            printf("  %s%s\n", prefix, (char *)options->pdata[i]);
    printf("  %s--expect-call FUNCTION\n", prefix);
    munmap(trials.shared, size);
    return tried;
}

int exec_suggest(const struct job *job, char **words, bool names_signal)
{
    const struct program *program = ((const struct script *)job->settings)->program;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) timeline = NULL;
    g_autofree char *prefix =
        names_signal ? g_strdup_printf("--signal %s ", job->scenario) : g_strdup("");

    if (job->problem) {
        cli_warn("%s", stop_is_due(program->give_up_at) ? stop_reason() : job->problem);
        return STATUS_INCOMPLETE;
    }
    if (job->refusal)
        return cli_refuse("%s", job->refusal);
    timeline = program_calm_timeline(job, &error);
    if (!timeline)
        return cli_fail(error);
    suggest_show_reaction(stdout, job->scenario, timeline);
    fflush(stdout);
    if (!print_options(job, words, prefix, timeline, &error))
        return cli_fail(error);
    if (stop_is_due(program->give_up_at))
        cli_warn("%s, so some options may be missing", stop_reason());
    return cli_refuse("nothing was checked: say what counts as reacting, with an --expect option");
}

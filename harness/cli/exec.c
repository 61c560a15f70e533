/* `wakecheck exec`: the jobs for an unmodified program. */
#include "base/stop.h"
#include "cli/cli.h"
#include "cli/exec_options.h"
#include "cli/explore.h"

#include <string.h>

static void add_job(GArray *jobs, const char *scenario, char **argv, const char *path,
                    struct program *program, int cause)
{
    /* One sweep of the start-up is enough. */
    struct script script = {program, cause, jobs->len == 0,
                            .rounds = g_array_new(FALSE, FALSE, sizeof(struct round))};

    struct job job = {
        .loop = g_strdup(argv[0]),
        .scenario = g_strdup(scenario),
        .argv = g_strdupv(argv),
        .words = exec_options_words(scenario, argv),
        .files = g_strdupv((char *[]){(char *)path, NULL}),
        .driver = &program_driver,
        .settings = g_memdup2(&script, sizeof script),
    };
    g_array_append_val(jobs, job);
}

static const char *dialogue_name(const struct expectations *owed)
{
    for (size_t i = 0; i < owed->step_count; i++)
        if (owed->steps[i].kind != STEP_CLIENT)
            return "input";
    return "client";
}

/* One job for each thing whose handling is swept. */
static GArray *make_jobs(char **argv, GError **error)
{
    g_autoptr(GArray) signals = g_array_new(TRUE, TRUE, sizeof(int));
    g_autofree char *path = argv[0] ? g_find_program_in_path(argv[0]) : NULL;
    static struct program program;
    GArray *jobs = NULL;

    if (!exec_options_read(&program, signals, error))
        return NULL;
    if (!path) {
        g_set_error(error, WAKECHECK_ERROR, STATUS_BAD_INPUT,
                    argv[0] ? "cannot run %s: no such program, or not executable"
                            : "exec needs a program after --%s",
                    argv[0] ? argv[0] : "");
        return NULL;
    }
    jobs = g_array_new(FALSE, FALSE, sizeof(struct job));
    for (size_t i = 0; i < signals->len; i++) {
        int number = g_array_index(signals, int, i);

        add_job(jobs, signal_name(number), argv, path, &program, number);
    }
    if (program.owed.reaps)
        add_job(jobs, "child-exit", argv, path, &program, CAUSE_CHILD_EXIT);
    if (program.owed.step_count > 0)
        add_job(jobs, dialogue_name(&program.owed), argv, path, &program, CAUSE_STEP);
    add_job(jobs, "timeout", argv, path, &program, CAUSE_TIMEOUT);
    if (!program_prepare(jobs, error))
        g_clear_pointer(&jobs, g_array_unref);
    return jobs;
}

bool exec_job(char **words, struct job *job, GError **error)
{
    g_autoptr(GOptionContext) context = exec_options();
    int argc = (int)g_strv_length(words) - 1;
    g_autofree char **copy = g_memdup2(words + 1, (argc + 1) * sizeof *words);
    char **argv = copy;
    g_autoptr(GArray) jobs = NULL;

    if (argc < 1)
        return bad_input(error, "the token names no program");
    if (!cli_parse(context, &argc, &argv, error) || !(jobs = make_jobs(argv + 1, error)))
        return false;
    for (size_t i = 0; i < jobs->len; i++) {
        *job = g_array_index(jobs, struct job, i);
        if (strcmp(job->scenario, words[1]) == 0)
            return true;
    }
    return bad_input(error, "the token names no event that its options send");
}

/* The suggestions are for the first signal, so they are tried without the others. */
static int suggest(const struct job *job)
{
    const struct script *script = job->settings;
    g_auto(GStrv) words = NULL;

    exec_options_keep_signal(job->scenario);
    words = exec_options_words(job->scenario, job->argv);
    return exec_suggest(job, words, script->program->signals != signal_bit(script->cause));
}

/* If no schedule gets the reaction, the expectation is wrong, and every job would fail by it. */
static void settle_doubts(GArray *jobs)
{
    char *refusal = NULL;

    for (size_t i = 0; i < jobs->len && !refusal; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);

        if (job->doubt && !job->refusal && !search_answers(job, explore_deadline()) &&
            !stop_is_due(explore_deadline()))
            refusal = job->doubt;
    }
    for (size_t i = 0; i < jobs->len && refusal; i++)
        g_array_index(jobs, struct job, i).refusal = refusal;
}

int command_exec(int argc, char **argv)
{
    static GArray *jobs;
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = exec_options();
    g_autoptr(GArray) chosen = NULL;

    explore_add_options(context);
    stop_catch_signals();
    if (!cli_parse(context, &argc, &argv, &error) || !(jobs = make_jobs(argv + 1, &error)))
        return cli_fail(error);
    if (!exec_options_owe())
        return suggest(&g_array_index(jobs, struct job, 0));
    settle_doubts(jobs);
    chosen = program_chosen_jobs(jobs, &error);
    return chosen ? explore((const struct job *)chosen->data, chosen->len, true) : cli_fail(error);
}

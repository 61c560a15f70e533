/* `wakecheck exec`: the jobs for an unmodified program. */
#include "cli/cli.h"
#include "cli/explore.h"
#include "drivers/program.h"
#include "report/suggest.h"

#include <signal.h>
#include <string.h>

/* The options that make a job, as typed. A token carries them. */
static struct {
    char **signals, **expected[EXPECT_EXIT + 1];
    char *input, *delay, *before;
    gboolean reaps;
} typed;

static const GOptionEntry entries[] = {
    {"signal", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.signals,
     "Send this signal: TERM, sigterm, 15 or RTMIN+1 (may repeat)", "SIG"},
    {"expect-output", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.expected[EXPECT_OUTPUT],
     "It reacts by printing this on stdout or stderr", "TEXT"},
    {"expect-call", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.expected[EXPECT_CALL],
     "It reacts by calling this function", "FUNCTION"},
    {"expect-syscall", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.expected[EXPECT_SYSCALL],
     "It reacts with this system call, with TEXT in an argument", "NAME[:TEXT]"},
    {"expect-exit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.expected[EXPECT_EXIT],
     "It reacts by exiting with this status (128+N for signal N)", "STATUS"},
    {"expect-reaped", 0, 0, G_OPTION_ARG_NONE, &typed.reaps,
     "Make its children exit, and expect it to wait for each", NULL},
    {"input", 0, 0, G_OPTION_ARG_FILENAME, &typed.input,
     "Also sweep its handling of this line on stdin", "TEXT"},
    {"allow-delay", 0, 0, G_OPTION_ARG_FILENAME, &typed.delay,
     "Accept a reaction that a timeout brings within this time, such as 200ms", "TIME"},
    {"before", 0, 0, G_OPTION_ARG_FILENAME, &typed.before,
     "Run this shell command before each run, to reset its files", "COMMAND"},
    G_OPTION_ENTRY_NULL,
};

static bool read_program(struct program *program, GArray *signals, GError **error)
{
    *program = (struct program){.owed.reaps = typed.reaps,
                                .input = typed.input,
                                .before = typed.before,
                                .give_up_at = explore_deadline()};
    for (int number = 0; number < NSIG; number++)
        program->owed.endings[number] = NEVER_EXITS;
    for (char **text = typed.signals; text && *text; text++) {
        int number = 0;

        if (!parse_signal(*text, &number, error))
            return false;
        /* With --expect-reaped, SIGCHLD comes from real exits. */
        if (!(program->signals & signal_bit(number)) && !(number == SIGCHLD && typed.reaps)) {
            program->signals |= signal_bit(number);
            g_array_append_val(signals, number);
        }
    }
    for (enum expectation_kind kind = 0; kind <= EXPECT_EXIT; kind++)
        for (char **text = typed.expected[kind]; text && *text; text++)
            if (!program_expect(program, kind, *text, error))
                return false;
    if (!program->signals && (!program->owed.reaps || program->owed.count > 0))
        return bad_input(error, "exec needs --signal SIG, or --expect-reaped alone");
    if (typed.input && strlen(typed.input) >= INPUT_LIMIT)
        return bad_input(error, "--input takes fewer than %d bytes", INPUT_LIMIT);
    return !typed.delay || parse_duration(typed.delay, &program->owed.allowed_delay, error);
}

static void add_words(GStrvBuilder *words, const char *name, char *const *values, size_t limit)
{
    for (size_t i = 0; i < limit && values && values[i]; i++) {
        g_autofree char *option = g_strconcat("--", name, NULL);

        g_strv_builder_add_many(words, option, values[i], NULL);
    }
}

static char **words_of(const char *scenario, char **argv)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add_many(words, "exec", scenario, NULL);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            add_words(words, entry->long_name, *(char ***)entry->arg_data, SIZE_MAX);
        else if (entry->arg == G_OPTION_ARG_FILENAME)
            add_words(words, entry->long_name, entry->arg_data, 1);
    }
    g_strv_builder_add_many(words, typed.reaps ? "--expect-reaped" : "--",
                            typed.reaps ? "--" : NULL, NULL);
    g_strv_builder_addv(words, (const char **)argv);
    return g_strv_builder_end(words);
}

static void add_job(GArray *jobs, const char *scenario, char **argv, const char *path,
                    struct program program)
{
    /* One sweep of the start-up is enough. */
    program.skips_startup = jobs->len > 0;
    if (program.stimulus != STIMULUS_TIMEOUT &&
        program.owed.endings[program.signal_number] == NEVER_EXITS)
        program.owed.endings[program.signal_number] = MAY_EXIT;

    struct job job = {
        .loop = g_strdup(argv[0]),
        .scenario = g_strdup(scenario),
        .argv = g_strdupv(argv),
        .words = words_of(scenario, argv),
        .files = g_strdupv((char *[]){(char *)path, NULL}),
        .driver = &program_driver,
        .settings = g_memdup2(&program, sizeof program),
    };
    g_array_append_val(jobs, job);
}

/* One job for each thing whose handling is swept. */
static GArray *make_jobs(char **argv, GError **error)
{
    g_autoptr(GArray) signals = g_array_new(TRUE, TRUE, sizeof(int));
    g_autofree char *path = argv[0] ? g_find_program_in_path(argv[0]) : NULL;
    struct program program;
    GArray *jobs = NULL;

    if (!read_program(&program, signals, error))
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
        program.signal_number = g_array_index(signals, int, i);
        add_job(jobs, signal_name(program.signal_number), argv, path, program);
    }
    program.stimulus = STIMULUS_CHILD_EXIT;
    program.signal_number = SIGCHLD;
    if (program.owed.reaps)
        add_job(jobs, "child-exit", argv, path, program);
    program.stimulus = STIMULUS_INPUT;
    program.signal_number = 0;
    if (program.input)
        add_job(jobs, "input", argv, path, program);
    program.stimulus = STIMULUS_TIMEOUT;
    add_job(jobs, "timeout", argv, path, program);
    if (!programs_prepare(jobs, error))
        g_clear_pointer(&jobs, g_array_unref);
    return jobs;
}

static GOptionContext *options(void)
{
    GOptionContext *context = cli_options(
        "--signal SIG --expect-... -- PROGRAM [ARG...]",
        "Check an unmodified program: send the signal at every instruction of its start-up and\n"
        "of its reaction to one earlier signal. The program really runs, many times.\n"
        "With no --expect, show what one calm signal makes it do.",
        entries);

    g_option_context_set_strict_posix(context, TRUE);
    return context;
}

bool exec_job(char **words, struct job *job, GError **error)
{
    g_autoptr(GOptionContext) context = options();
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

static int suggest(const struct job *job)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) timeline = NULL;

    if (job->problem) {
        cli_warn("%s", job->problem);
        return STATUS_INCOMPLETE;
    }
    if (job->refusal)
        return cli_refuse("%s", job->refusal);
    timeline = program_calm_timeline(job, &error);
    if (!timeline)
        return cli_fail(error);
    report_suggestions(stdout, job->scenario, timeline);
    return cli_refuse("nothing was checked: say what counts as reacting, with an --expect option");
}

int command_exec(int argc, char **argv)
{
    static GArray *jobs;
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = options();
    struct job *first = NULL;

    explore_add_options(context);
    if (!cli_parse(context, &argc, &argv, &error) || !(jobs = make_jobs(argv + 1, &error)))
        return cli_fail(error);
    first = &g_array_index(jobs, struct job, 0);

    const struct program *program = first->settings;
    if (program->owed.count == 0 && !program->owed.reaps)
        return suggest(first);
    return explore(first, jobs->len);
}

/* `wakecheck exec`: the jobs for an unmodified program. */
#include "base/stop.h"
#include "cli/cli.h"
#include "cli/explore.h"
#include "drivers/program.h"
#include "tracer/namespaces.h"

#include <signal.h>
#include <string.h>

/* The options that make a job, in the order in which they were typed. A token carries them. */
struct word {
    char *option, *value;
};
static GArray *typed;

static gboolean take(const char *option, const char *value, void *unused, GError **error)
{
    struct word word = {g_strdup(option), g_strdup(value)};

    (void)unused, (void)error;
    g_array_append_val(typed, word);
    return TRUE;
}

/* clang-format off */
#define VALUED(name, help, value) \
    {name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take, help, value}
#define FLAG(name, help) {name, 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take, help, NULL}
/* clang-format on */

static const GOptionEntry entries[] = {
    VALUED("signal", "Send this signal: TERM, sigterm, 15 or RTMIN+1 (may repeat)", "SIG"),
    VALUED("expect-output", "It reacts by printing this on stdout or stderr", "TEXT"),
    VALUED("expect-call", "It reacts by calling this function", "FUNCTION"),
    VALUED("expect-syscall", "It reacts with this system call, with TEXT in an argument",
           "NAME[:TEXT]"),
    VALUED("expect-exit", "It reacts by exiting with this status (128+N for signal N), or `any`",
           "STATUS"),
    FLAG("expect-no-survivors", "It exits, and none of its descendants is left running"),
    FLAG("expect-nothing", "The signal is sent, but is owed nothing"),
    FLAG("expect-reaped", "Make its children exit, and expect it to wait for each"),
    VALUED("input", "Also sweep its handling of this line on stdin", "TEXT"),
    VALUED("allow-delay", "Accept a reaction that a timeout brings within this time, such as 200ms",
           "TIME"),
    VALUED("only", "Search only this result, such as SIGHUP, timeout or start-up (may repeat)",
           "NAME"),
    VALUED("before", "Run this shell command before each run, to reset its files", "COMMAND"),
    FLAG("no-isolation", "Let it change real files and reach real servers, in every run"),
    G_OPTION_ENTRY_NULL,
};

static const struct word *word_at(size_t index)
{
    return &g_array_index(typed, struct word, index);
}

/* The last value given for the option; "" if it takes none, and NULL if it was not given. */
static char *value_of(const char *option)
{
    for (size_t i = typed->len; i-- > 0;)
        if (g_str_equal(word_at(i)->option, option))
            return word_at(i)->value ? word_at(i)->value : "";
    return NULL;
}

static bool is_signal(const struct word *word)
{
    return g_str_equal(word->option, "--signal");
}

static bool is_expectation(const struct word *word)
{
    return g_str_has_prefix(word->option, "--expect-") &&
           !g_str_equal(word->option, "--expect-reaped");
}

/* A set of expectations is a row of them with no --signal in between. */
static int count_sets(void)
{
    int sets = 0;
    bool in_set = false;

    for (size_t i = 0; i < typed->len; i++) {
        sets += is_expectation(word_at(i)) && !in_set;
        in_set = is_expectation(word_at(i)) || (in_set && !is_signal(word_at(i)));
    }
    return sets;
}

static bool expect(struct expectations *owed, uint64_t signals, const struct word *word,
                   GError **error)
{
    static const char *const options[] = {[EXPECT_OUTPUT] = "--expect-output",
                                          [EXPECT_CALL] = "--expect-call",
                                          [EXPECT_SYSCALL] = "--expect-syscall",
                                          [EXPECT_EXIT] = "--expect-exit"};

    if (g_str_equal(word->option, "--expect-no-survivors"))
        owed->no_survivors |= signals;
    for (enum expectation_kind kind = 0; kind < G_N_ELEMENTS(options); kind++)
        if (g_str_equal(word->option, options[kind]))
            return program_expect(owed, signals, kind, word->value, error);
    return true;
}

/* With --expect-reaped, SIGCHLD comes from real exits. */
static bool read_signals(struct program *program, GArray *signals, GError **error)
{
    for (size_t i = 0; i < typed->len; i++) {
        int number = 0;

        if (!is_signal(word_at(i)))
            continue;
        if (!parse_signal(word_at(i)->value, &number, error))
            return false;
        if (!(program->signals & signal_bit(number)) &&
            !(number == SIGCHLD && program->owed.reaps)) {
            program->signals |= signal_bit(number);
            g_array_append_val(signals, number);
        }
    }
    return true;
}

/*
 * Each set of expectations belongs to the signals just before it. If there is only one set, or if
 * a set comes before any signal, it belongs to all of them.
 */
static bool read_expectations(struct program *program, GError **error)
{
    struct expectations *owed = &program->owed;
    bool has_several = count_sets() > 1;
    uint64_t owners = program->signals;
    uint64_t waiting = 0;
    uint64_t provided = 0;
    uint64_t exiting = 0;

    for (size_t i = 0; i < typed->len; i++) {
        int number = 0;

        if (has_several && is_signal(word_at(i)) && parse_signal(word_at(i)->value, &number, NULL))
            waiting |= signal_bit(number);
        if (!is_expectation(word_at(i)))
            continue;
        owners = waiting ? waiting & program->signals : owners;
        waiting = 0;
        provided |= owners;
        exiting |= g_str_equal(word_at(i)->option, "--expect-exit") ? owners : 0;
        if (!expect(owed, owners, word_at(i), error))
            return false;
    }
    for (int number = 1; has_several && number < NSIG; number++)
        if (program->signals & ~provided & signal_bit(number))
            return bad_input(
                error, "no --expect option follows %s; if it is owed nothing, say --expect-nothing",
                signal_name(number));
    return !(owed->no_survivors & ~exiting) ||
           program_expect(owed, owed->no_survivors & ~exiting, EXPECT_EXIT, "any", error);
}

/* A signal may be spelled in any way that --signal takes. */
static GPtrArray *read_only(void)
{
    GPtrArray *names = g_ptr_array_new();

    for (size_t i = 0; i < typed->len; i++) {
        char *name = word_at(i)->value;
        int number = 0;

        if (g_str_equal(word_at(i)->option, "--only"))
            g_ptr_array_add(names,
                            parse_signal(name, &number, NULL) ? (char *)signal_name(number) : name);
    }
    return names;
}

static bool read_program(struct program *program, GArray *signals, GError **error)
{
    const char *delay = value_of("--allow-delay");

    *program = (struct program){.owed.reaps = value_of("--expect-reaped"),
                                .input = value_of("--input"),
                                .before = value_of("--before"),
                                .only = read_only(),
                                .give_up_at = explore_deadline()};
    if (!value_of("--no-isolation"))
        program->isolation = namespaces_work() ? ISOLATION_NAMESPACES : ISOLATION_GUARD;
    if (!read_signals(program, signals, error) || !read_expectations(program, error))
        return false;
    if (!program->signals && (!program->owed.reaps || count_sets() > 0))
        return bad_input(error, "exec needs --signal SIG, or --expect-reaped alone");
    if (program->input && strlen(program->input) >= INPUT_LIMIT)
        return bad_input(error, "--input takes fewer than %d bytes", INPUT_LIMIT);
    return !delay || parse_duration(delay, &program->owed.allowed_delay, error);
}

static char **words_of(const char *scenario, char **argv)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add_many(words, "exec", scenario, NULL);
    for (size_t i = 0; i < typed->len; i++)
        g_strv_builder_add_many(words, word_at(i)->option, word_at(i)->value, NULL);
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)argv);
    return g_strv_builder_end(words);
}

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
        .words = words_of(scenario, argv),
        .files = g_strdupv((char *[]){(char *)path, NULL}),
        .driver = &program_driver,
        .settings = g_memdup2(&script, sizeof script),
    };
    g_array_append_val(jobs, job);
}

/* One job for each thing whose handling is swept. */
static GArray *make_jobs(char **argv, GError **error)
{
    g_autoptr(GArray) signals = g_array_new(TRUE, TRUE, sizeof(int));
    g_autofree char *path = argv[0] ? g_find_program_in_path(argv[0]) : NULL;
    static struct program program;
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
        int number = g_array_index(signals, int, i);

        add_job(jobs, signal_name(number), argv, path, &program, number);
    }
    if (program.owed.reaps)
        add_job(jobs, "child-exit", argv, path, &program, CAUSE_CHILD_EXIT);
    if (program.input)
        add_job(jobs, "input", argv, path, &program, CAUSE_INPUT);
    add_job(jobs, "timeout", argv, path, &program, CAUSE_TIMEOUT);
    if (!program_prepare(jobs, error))
        g_clear_pointer(&jobs, g_array_unref);
    return jobs;
}

static GOptionContext *options(void)
{
    GOptionContext *context = cli_options(
        "--signal SIG --expect-... -- PROGRAM [ARG...]",
        "Check an unmodified program: send each signal at every instruction of its start-up\n"
        "and of its reactions. Expectations belong to the signals just before them. The\n"
        "program runs many times, isolated. With no --expect, show what one signal makes it do.\n\n"
        "Start-up is swept last, as a part of the first result. To leave it out, name the\n"
        "results that you want, as in `--only SIGHUP`. `--only start-up` brings it back.",
        entries);

    typed = g_array_new(FALSE, FALSE, sizeof(struct word));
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

/* The suggestions are for the first signal, so they are tried without the others. */
static int suggest(const struct job *job)
{
    const struct script *script = job->settings;
    g_auto(GStrv) words = NULL;

    for (size_t i = 0; i < typed->len; i++) {
        if (is_signal(word_at(i))) {
            g_free(word_at(i)->value);
            g_array_index(typed, struct word, i).value = g_strdup(job->scenario);
        }
    }
    words = words_of(job->scenario, job->argv);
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
    g_autoptr(GOptionContext) context = options();
    g_autoptr(GArray) chosen = NULL;

    explore_add_options(context);
    stop_catch_signals();
    if (!cli_parse(context, &argc, &argv, &error) || !(jobs = make_jobs(argv + 1, &error)))
        return cli_fail(error);
    if (count_sets() == 0 && !value_of("--expect-reaped"))
        return suggest(&g_array_index(jobs, struct job, 0));
    settle_doubts(jobs);
    chosen = program_chosen_jobs(jobs, &error);
    return chosen ? explore((const struct job *)chosen->data, chosen->len, true) : cli_fail(error);
}

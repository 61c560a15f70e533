/* `wakecheck test`: the jobs for an ordinary test binary. */
#include "drivers/test.h"
#include "base/stop.h"
#include "cli/cli.h"
#include "cli/explore.h"
#include "tracer/namespaces.h"

#include <string.h>

static gboolean no_isolation, any_delay;

static GArray *make_jobs(char **argv, bool with_runner, GError **error)
{
    static struct test test = {.snapshot_call = ULONG_MAX};
    g_autofree char *path = argv[0] ? g_find_program_in_path(argv[0]) : NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    GArray *jobs = NULL;
    struct job whole;

    if (!argv[0])
        return null_with(error, STATUS_BAD_INPUT, "test needs a program after --");
    if (!path)
        return null_with(error, STATUS_BAD_INPUT,
                         "cannot run %s: no such program, or not executable", argv[0]);
    if (!no_isolation)
        test.isolation = namespaces_work() ? ISOLATION_NAMESPACES : ISOLATION_GUARD;
    test.allows_any_delay = any_delay;
    test.give_up_at = explore_deadline();
    test.statistics = g_hash_table_new(g_str_hash, g_str_equal);
    g_strv_builder_add_many(words, "test", "test", no_isolation ? "--no-isolation" : NULL, NULL);
    if (any_delay)
        g_strv_builder_add(words, "--any-delay");
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)argv);
    /* CTest and Meson give a whole path, and a baseline must hold in any build folder. */
    whole = (struct job){.loop = g_filename_display_basename(argv[0]),
                         .scenario = "test",
                         .argv = g_strdupv(argv),
                         .words = g_strv_builder_end(words),
                         .files = g_strdupv((char *[]){path, NULL}),
                         .driver = &test_driver,
                         .settings = &test,
                         .counted = "exits with status 0"};
    jobs = test_jobs(whole, error);
    return jobs && (!with_runner || test_add_runner(jobs, whole, error)) ? jobs : NULL;
}

bool test_job(char **words, struct job *job, GError **error)
{
    g_autoptr(GArray) jobs = NULL;
    char **word = words + MIN(g_strv_length(words), 2);
    int eager = 0;

    for (; *word && !g_str_equal(*word, "--"); word++) {
        no_isolation |= g_str_equal(*word, "--no-isolation");
        any_delay |= g_str_equal(*word, "--any-delay");
        if (g_str_has_prefix(*word, "--eager=") &&
            !parse_number("the token", strchr(*word, '=') + 1, 1, THREAD_LIMIT, &eager, error))
            return false;
    }
    if (!word[0] || !word[1])
        return bad_input(error, "the token names no program");
    jobs = make_jobs(word + 1, g_str_equal(words[1], "test"), error);
    for (size_t i = 0; jobs && i < jobs->len; i++) {
        *job = g_array_index(jobs, struct job, i);
        if (g_str_equal(job->scenario, words[1]))
            return test_prepare(job, error) && (!eager || test_make_eager(job, eager, error));
    }
    return jobs && bad_input(error, "the program has no test named %s", words[1]);
}

static bool choose(GArray *jobs, char **patterns, GError **error)
{
    for (char **pattern = patterns; *pattern; pattern++) {
        bool is_used = false;

        for (size_t i = 0; i < jobs->len; i++)
            is_used |= glob_matches(*pattern, g_array_index(jobs, struct job, i).scenario);
        if (!is_used)
            return bad_input(error, "no test matches '%s'", *pattern);
    }
    for (size_t i = jobs->len; i-- > 0;) {
        bool is_wanted = false;

        for (char **pattern = patterns; *pattern; pattern++)
            is_wanted |= glob_matches(*pattern, g_array_index(jobs, struct job, i).scenario);
        if (!is_wanted)
            g_array_remove_index(jobs, i);
    }
    return true;
}

int command_test(int argc, char **argv)
{
    static GArray *jobs, *orders;
    g_auto(GStrv) patterns = NULL;
    const GOptionEntry entries[] = {
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
         "Only these tests or cases of a Check suite; may repeat", "GLOB"},
        {"any-delay", 0, 0, G_OPTION_ARG_NONE, &any_delay,
         "It must pass even if a stall makes one of its timeouts run out", NULL},
        {"no-isolation", 0, 0, G_OPTION_ARG_NONE, &no_isolation,
         "Let it change real files and reach real servers, in every run", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "-- PROGRAM [ARG...]",
        "Run an ordinary test binary under every schedule of its threads and timers. It must\n"
        "exit with status 0 under each. A Check suite gets a result for each of its tests.",
        entries);

    g_option_context_set_strict_posix(context, TRUE);
    explore_add_options(context);
    stop_catch_signals();
    if (!cli_parse(context, &argc, &argv, &error) || !doctor_can_trace(&error) ||
        !(jobs = make_jobs(argv + 1, !patterns, &error)) ||
        (patterns && !choose(jobs, patterns, &error)))
        return cli_fail(error);
    orders = g_array_new(FALSE, FALSE, sizeof(struct job));
    for (size_t i = 0; i < jobs->len; i++)
        if (!test_prepare(&g_array_index(jobs, struct job, i), &error) ||
            !test_add_orders(orders, &g_array_index(jobs, struct job, i), &error))
            return cli_fail(error);
    return explore((const struct job *)orders->data, orders->len, true);
}

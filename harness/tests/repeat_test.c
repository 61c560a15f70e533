/* One search gives one answer, however it is run; and however it ends, nothing is left behind. */
#include "tests/support/documents.h"
#include "tests/support/searches.h"
#include "tests/support/support.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Signals, threads, forks, timers and failing calls; passes and failures. */
#define SEARCH                                                                                     \
    "run", "pwait", "broken/late-drain", "broken/sleep-fence-missing", "--scenario",               \
        "second-signal", "--scenario", "wake-entering-run", "--scenario", "child-exit",            \
        "--scenario", "timer-order", "--format", "json"

static char *search_plainly(void)
{
    return wakecheck(SEARCH).out;
}

static const char *usual_report(void)
{
    return computed_once("usual", search_plainly);
}

static void assert_usual(struct outcome outcome)
{
    const char *usual = usual_report();
    size_t same = 0;

    assert_status(outcome, 1);
    while (usual[same] && usual[same] == outcome.out[same])
        same++;
    same -= MIN(same, 200);
    ck_assert_msg(strcmp(usual, outcome.out) == 0, "%.400s\nhas become\n%.400s", usual + same,
                  outcome.out + same);
}

START_TEST(ten_runs_agree_for_any_number_of_workers)
{
    static const char *const workers[] = {"-j1", "-j2", "-j5"};

    for (size_t i = 1; i < 10; i++)
        assert_usual(wakecheck(SEARCH, workers[i % G_N_ELEMENTS(workers)]));
}
END_TEST

static _Noreturn void burn(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
        continue;
}

START_TEST(load_changes_nothing)
{
    cpu_set_t one;
    pid_t burner = 0;

    usual_report(); /* before the load begins */

    /* Sharing one CPU loads the search as much on a large machine as on a small one. */
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    burner = fork();
    ck_assert_int_ge(burner, 0);
    if (burner == 0)
        burn();
    assert_usual(wakecheck(SEARCH, "-j2"));
    kill(burner, SIGKILL);
}
END_TEST

/* Source lines are quoted only for those who may read them, so the verdicts are compared. */
START_TEST(privilege_changes_nothing)
{
    static const char *const keys[] = {"verdict", "points", "schedules", "runs", "failing"};
    const json_t *usual = field_of(json_loads(usual_report(), 0, NULL), "results");
    struct outcome outcome;
    size_t index = 0;
    json_t *result = NULL;

    assert_status(run_command("cp", "-a", built("wakecheck"), built("lib"), scratch(".")), 0);
    assert_status(run_command("chmod", "-R", "a+rX", scratch("..")), 0);
    outcome = run_command("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                          scratch("wakecheck"), SEARCH);
    assert_status(outcome, 1);
    json_array_foreach(usual, index, result) {
        const json_t *other = json_array_get(field_of(outcome.json, "results"), index);

        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            ck_assert_msg(same_field(result, other, keys[i]), "%s differs", keys[i]);
    }
}
END_TEST

static const char *shard(const char *part, const char *depth)
{
    g_autofree char *name = g_strdelimit(g_strconcat(part, "-", depth, NULL), "/", '-');

    return scratch_file(name, wakecheck(SEARCH, "--shard", part, "--depth", depth).out);
}

START_TEST(merged_shards_are_the_whole_search)
{
    assert_usual(wakecheck("merge", shard("3/3", "1"), shard("1/3", "1"), shard("2/3", "1"),
                           "--format", "json"));
}
END_TEST

static void assert_refused(struct outcome outcome, const char *why)
{
    assert_status(outcome, 2);
    assert_contains(outcome.err, why);
}

START_TEST(merge_refuses_what_is_not_one_whole_search)
{
    const char *first = shard("1/2", "1");
    const char *second = shard("2/2", "1");

    assert_refused(wakecheck("merge", first), "2/2 is missing");
    assert_refused(wakecheck("merge", first, second, first), "1/2 is repeated");
    assert_refused(wakecheck("merge", first, shard("2/3", "1")), "mismatched");
    assert_refused(wakecheck("merge", first, shard("2/2", "0")), "mismatched");
    assert_refused(wakecheck("merge", first, shard("1/1", "1")), "not a shard");
}
END_TEST

#define ENDLESS "run", "pipe", "--scenario", "two-wakers", "--depth", "8", "--no-reduce"

START_TEST(a_spent_budget_is_no_pass)
{
    struct outcome outcome = wakecheck("run", "pipe", "--scenario", "second-signal", "--depth", "8",
                                       "--budget", "1", "--format", "json");
    json_int_t depth = json_integer_value(first_result(outcome.json, "depth"));
    g_autofree char *finished = g_strdup_printf("depth %lld was finished", MAX(depth, 1));

    assert_status(outcome, 3);
    ck_assert_str_eq(json_string_value(first_result(outcome.json, "verdict")), "incomplete");
    ck_assert_int_lt(depth, 8);
    assert_contains(json_string_value(first_result(outcome.json, "reason")), finished);
}
END_TEST

static int count_descendants(const char *pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%s/task/%s/children", pid, pid);
    g_autofree char *text = NULL;
    g_auto(GStrv) children = NULL;
    int count = 0;

    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    children = g_strsplit(g_strstrip(text), " ", -1);
    for (char **child = children; *child; child++)
        count += 1 + count_descendants(*child);
    return count;
}

static void lead_group(void *unused)
{
    (void)unused;
    setpgid(0, 0);
    (void)signal(SIGINT, SIG_DFL);
}

static const int endings[] = {SIGINT, SIGTERM, SIGKILL};

/* Orphans become our children, so a survivor would keep wait() from ever running out. */
START_TEST(no_process_outlives_the_harness)
{
    enum {
        BUSY = 6 /* two workers, each with its subject and a run */
    };
    GPid pid = 0;
    int status = 0;

    ck_assert_int_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    ck_assert(g_spawn_async(NULL, (char **)WORDS(built("wakecheck"), ENDLESS, "-j2"), NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, lead_group,
                            NULL, &pid, NULL));
    g_autofree char *name = g_strdup_printf("%d", pid);
    while (count_descendants(name) < BUSY)
        if (waitpid(pid, NULL, WNOHANG) != 0)
            ck_abort_msg("the search ended by itself");
    /* A terminal sends Ctrl-C to the whole group. */
    ck_assert_int_eq(endings[_i] == SIGINT ? killpg(pid, SIGINT) : kill(pid, endings[_i]), 0);
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == endings[_i]);
    while (wait(NULL) > 0)
        continue;
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ten_runs_agree_for_any_number_of_workers);
    tcase_add_test(tests, load_changes_nothing);
    if (geteuid() == 0)
        tcase_add_test(tests, privilege_changes_nothing);
    tcase_add_test(tests, merged_shards_are_the_whole_search);
    tcase_add_test(tests, merge_refuses_what_is_not_one_whole_search);
    tcase_add_test(tests, a_spent_budget_is_no_pass);
    tcase_add_loop_test(tests, no_process_outlives_the_harness, 0, G_N_ELEMENTS(endings));
}

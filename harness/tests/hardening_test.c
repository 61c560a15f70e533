/* A subject that misbehaves gets a clear result, in bounded memory, and leaves nothing running. */
#include "tests/support/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MEMORY_LIMIT_KB = 256 << 10
};

/* The exit status, and the kind of finding or else part of the reason. */
struct ending {
    int status;
    const char *words;
};

static const struct {
    const char *story;
    struct ending as_program, as_loop;
} cases[] = {
    {"behaves", {0, ""}, {0, ""}},
    {"spins", {1, "starved"}, {1, "busy-loop"}},
    {"stops", {0, ""}, {0, ""}},
    {"closes", {2, "even a SIGUSR1"}, {0, ""}},
    {"setsid", {0, ""}, {0, ""}},
    {"execs", {2, "even a SIGUSR1"}, {1, "lost-wakeup"}},
    {"forks", {3, "more than 256 threads and processes"}, {3, "more than 256"}},
    {"daemon", {0, ""}, {0, ""}},
    {"prints", {3, "prints more than 64 MiB"}, {3, "budget"}},
    {"sigtrap", {0, ""}, {0, ""}},
    {"breakpoint", {1, "crash"}, {1, "crash"}},
    {"overflows", {1, "crash"}, {1, "crash"}},
};

/* From here on, whatever the harness leaves behind becomes a child of the test. */
static char **prepare(const char *story, bool as_loop)
{
    /* That story writes to the test's FIFO, which lies outside its run. */
    const char *option = g_str_equal(story, "lingers") ? "--no-isolation" : "--format=json";
    const char *const *of_program =
        WORDS(built("wakecheck"), "exec", option, "--depth=1", HANDLED, "--", program("unruly"));
    /* A loop's output is thrown away, so it meets no limit, and each write is swept. */
    const char *budget = strcmp(story, "prints") == 0 ? "--budget=1" : NULL;
    const char *const *of_loop = WORDS(built("wakecheck"), "run", "--format=json",
                                       program("unruly_loop.so"), "--scenario=idle-signal", budget);

    ck_assert_int_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    g_setenv("UNRULY", story, TRUE);
    g_setenv("LC_ALL", "C", TRUE); /* or the loading of a locale is swept too */
    return g_strdupv((char **)(as_loop ? of_loop : of_program));
}

START_TEST(an_unruly_subject_gets_a_clear_result)
{
    bool as_loop = _i % 2;
    struct ending ending = as_loop ? cases[_i / 2].as_loop : cases[_i / 2].as_program;
    struct outcome outcome = run_words((const char *const *)prepare(cases[_i / 2].story, as_loop));
    struct rusage usage;

    assert_status(outcome, ending.status);
    if (ending.status == 1)
        ck_assert_msg(finding_of(result_at(outcome, 0), ending.words), "%.3000s", outcome.out);
    else
        assert_undecided(outcome, ending.status, ending.words);
    ck_assert(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    ck_assert_int_lt(usage.ru_maxrss, MEMORY_LIMIT_KB);
}
END_TEST

/* A program may compute for a long time, so its limit takes many seconds to reach. */
START_TEST(endless_counting_meets_a_limit)
{
    struct outcome as_loop = run_words((const char *const *)prepare("counts", true));

    ck_assert_msg(finding_of(result_at(as_loop, 0), "busy-loop"), "%.3000s", as_loop.out);
    if (wants_everything())
        assert_undecided(run_words((const char *const *)prepare("counts", false)), 3,
                         "without a system call");
}
END_TEST

static const int endings[] = {SIGINT, SIGTERM, SIGKILL};

START_TEST(nothing_outlives_a_harness_that_is_killed)
{
    char **command = prepare("lingers", _i % 2);
    int ending = endings[_i / 2];
    const char *fifo = scratch("fifo");
    int status = 0;
    char byte = 0;
    GPid harness = 0;

    ck_assert_int_eq(mkfifo(fifo, 0600), 0);
    int lingering = open(fifo, O_RDWR | O_CLOEXEC);
    g_setenv("UNRULY_FIFO", fifo, TRUE);
    signal(SIGINT, SIG_DFL); /* a shell ignores it for a job in the background */
    ck_assert(g_spawn_async(NULL, command, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                            &harness, NULL));
    ck_assert_int_eq(read(lingering, &byte, 1), 1);
    ck_assert_int_eq(kill(harness, ending), 0);
    ck_assert_int_eq(waitpid(harness, &status, 0), harness);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == ending);

    /* A survivor would hold this up until the test's watchdog fails it. */
    int killed = 0;
    while (waitpid(-1, &status, __WALL) > 0) {
        ck_assert(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
        killed += WIFSIGNALED(status);
    }
    /* A harness that was only asked to stop has reaped its own children. */
    ck_assert_int_ge(killed, ending == SIGKILL ? 2 : 0);
}
END_TEST

static const char *const lost_outputs[] = {
    "\"$@\" >/dev/full",
    "\"$@\" >&-",
};

START_TEST(a_pass_that_cannot_be_written_is_an_error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add_many(words, "sh", "-c", lost_outputs[_i / 2], "sh", NULL);
    g_strv_builder_addv(words, (const char **)prepare("behaves", _i % 2));
    assert_undecided(run_words((const char *const *)g_strv_builder_end(words)), 2,
                     "cannot write to standard output");
}
END_TEST

START_TEST(a_full_disk_damages_no_baseline)
{
    const char *path = scratch("baseline.json");

    exec(HANDLED, "--baseline", path, "--update-baseline", "--", program("selfpipe_bug"));
    const char *before = file_text(path);

    /* To a writer, a limit on the size of files is a full disk. */
    struct outcome outcome = run_command("sh", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh",
                                         built("wakecheck"), "exec", HANDLED, "--baseline", path,
                                         "--update-baseline", "--", program("elide_bug"));

    assert_status(outcome, 2);
    assert_contains(outcome.err, "baseline.json");
    ck_assert_str_eq(file_text(path), before);
}
END_TEST

START_TEST(a_full_disk_damages_no_trace)
{
    const char *path = scratch_file("traces/pipe/idle-signal.strace", "the last trace\n");
    const char *folder = scratch("traces");

    assert_status(run_command("sh", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh",
                              built("wakecheck"), "trace", "--update", "--folder", folder, "pipe"),
                  2);
    ck_assert_str_eq(file_text(path), "the last trace\n");
    assert_status(wakecheck("trace", "--update", "--folder", folder, "pipe"), 0);
    assert_contains(file_text(path), "epoll_wait");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_unruly_subject_gets_a_clear_result, 0, 2 * G_N_ELEMENTS(cases));
    tcase_add_test(tests, endless_counting_meets_a_limit);
    tcase_add_loop_test(tests, nothing_outlives_a_harness_that_is_killed, 0,
                        2 * G_N_ELEMENTS(endings));
    tcase_add_loop_test(tests, a_pass_that_cannot_be_written_is_an_error, 0,
                        2 * G_N_ELEMENTS(lost_outputs));
    tcase_add_test(tests, a_full_disk_damages_no_baseline);
    tcase_add_test(tests, a_full_disk_damages_no_trace);
}

/* Only what holds whatever the timing. docs/stress.md has the races that stress wins by chance. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAYWARD "harness/tests/loops/wayward.c"

START_TEST(the_four_loops_pass_and_say_what_was_done)
{
    struct outcome outcome = wakecheck("stress", "--rounds", "2000", "--seed", "7");

    assert_status(outcome, 0);
    assert_contains(outcome.out, "PASS  pwait     stress   2,000 rounds on ");
    assert_contains(outcome.out, ", seed 7\n\n4 passed\n");
}
END_TEST

static const struct {
    const char *fault;
    const char *kind;
} faults[] = {
    {"deaf", "lost-wakeup"}, {"naps", "late-wakeup"}, {"dies", "crash"},
    {"exits", "crash"},      {"returns", "contract"}, {"repeats", "spurious"},
};

START_TEST(each_fault_is_named)
{
    g_setenv("FAULT", faults[_i].fault, TRUE);
    struct outcome outcome = wakecheck("stress", WAYWARD, "--format", "json");

    assert_status(outcome, 1);
    ck_assert_str_eq(text_of(json_array_get(first_result(outcome.json, "findings"), 0), "kind"),
                     faults[_i].kind);
}
END_TEST

START_TEST(a_delay_is_no_loss)
{
    g_setenv("FAULT", "slow", TRUE);
    assert_status(wakecheck("stress", WAYWARD, "--rounds", "5"), 0);
    g_setenv("FAULT", "spins", TRUE);
    assert_status(wakecheck("stress", WAYWARD, "--budget", "0.2"), 3);
}
END_TEST

/* The loop holds a FIFO open, so the end of that file is the end of its process. */
START_TEST(the_loop_dies_with_the_harness)
{
    const char *words[] = {built("wakecheck"), "stress", WAYWARD, NULL};
    GPid harness;
    char byte;

    ck_assert_int_eq(mkfifo(scratch("lifeline"), 0600), 0);
    g_setenv("LIFELINE", scratch("lifeline"), TRUE);
    g_setenv("TMPDIR", scratch("."), TRUE);
    g_setenv("FAULT", "spins", TRUE);
    ck_assert(g_spawn_async(NULL, (char **)words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                            &harness, NULL));

    int lifeline = open(scratch("lifeline"), O_RDONLY);
    ck_assert_int_eq(kill(harness, SIGKILL), 0);
    ck_assert_int_eq(waitpid(harness, NULL, 0), harness);
    ck_assert_int_eq(read(lifeline, &byte, 1), 0);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    assert_status(wakecheck("stress", "--rounds", "0"), 2);
    assert_status(wakecheck("stress", "--seed", "soon"), 2);
    assert_status(wakecheck("stress", "no-such-loop"), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_four_loops_pass_and_say_what_was_done);
    tcase_add_loop_test(tests, each_fault_is_named, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, a_delay_is_no_loss);
    tcase_add_test(tests, the_loop_dies_with_the_harness);
    tcase_add_test(tests, bad_input_is_refused);
}

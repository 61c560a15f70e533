/* `wakecheck exec` looks past the first reaction: at time, later rounds and what is left. */
#include "tests/support/programs.h"

#define PATIENTLY HANDLED, "--allow-delay=3s"
#define STOPS "--signal=TERM", "--expect-exit=0"

static const struct {
    const char *story;
    const char *result, *kind; /* that the faulty twin fails, and how */
    const char *options[9];
} pairs[] = {
    {"alarm", "SIGUSR1", "lost-wakeup", {PATIENTLY}},
    {"negative", "SIGUSR1", "lost-wakeup", {PATIENTLY}},
    {"watchdog", "SIGUSR1", "lost-wakeup", {HANDLED}},
    {"fortieth", "SIGUSR1", "lost-wakeup", {HANDLED}},
    {"naps", "SIGTERM", "lost-wakeup", {STOPS, "--allow-delay=1s"}},
    {"starting", "SIGUSR1-in-start-up", "lost-wakeup", {PATIENTLY}},
    {"batches", "SIGUSR1", "lost-wakeup", {HANDLED, "--depth=1"}},
    {"stuck", "SIGUSR1", "lost-wakeup", {HANDLED}},
    {"lock", "SIGUSR1", "deadlock", {HANDLED}},
    {"both", "SIGUSR1", "lost-wakeup", {HANDLED, STOPS}},
    {"both",
     "SIGUSR1",
     "lost-wakeup",
     {"--signal=USR1", "--expect-nothing", "--signal=TERM", "--expect-exit=any"}},
    {"forces", "SIGTERM", "crash", {STOPS}},
    {"survivor", "SIGTERM", "state-leak", {"--signal=TERM", "--expect-no-survivors"}},
    {"early", "SIGUSR1", "crash", {HANDLED}},
    {"finishes", "SIGUSR1", "crash", {HANDLED}},
    {"schedule", "SIGTERM", "lost-wakeup", {STOPS}},
};

static const json_t *result_named(struct outcome outcome, const char *name)
{
    size_t index = 0;

    while (!g_str_equal(text_of(result_at(outcome, index), "scenario"), name))
        index++;
    return result_at(outcome, index);
}

START_TEST(only_the_faulty_twin_fails)
{
    struct outcome bug =
        exec_words(pairs[_i].options, WORDS(program("rounds_bug"), pairs[_i].story));
    const json_t *result = result_named(bug, pairs[_i].result);

    assert_status(bug, 1);
    assert_finds(result, pairs[_i].kind);
    assert_status(wakecheck("replay", text_of(finding_of(result, pairs[_i].kind), "replay")), 1);
    assert_verdict(exec_words(pairs[_i].options, WORDS(program("rounds_ok"), pairs[_i].story)),
                   NULL);
}
END_TEST

START_TEST(the_reduction_changes_nothing)
{
    const char *path = program("rounds_bug");
    struct outcome reduced = exec(PATIENTLY, "--", path, pairs[_i].story);

    assert_agree(result_at(reduced, 0),
                 result_at(exec(PATIENTLY, "--no-reduce", "--", path, pairs[_i].story), 0));
}
END_TEST

/* The first signal's handler makes calls, which must not be taken for those of start-up. */
START_TEST(a_second_signal_waits_for_its_own_handler)
{
    assert_verdict(exec(HANDLED, STOPS, "--depth=2", "--", program("rounds_ok"), "both"), NULL);
}
END_TEST

START_TEST(expectations_belong_to_the_signals_before_them)
{
    const char *const *command = WORDS(program("rounds_ok"), "both");

    ck_assert_str_eq(text_of(result_at(exec_words(WORDS(HANDLED, STOPS), command), 0), "counted"),
                     "SIGUSR1: prints \"handled\"; SIGTERM: exits with status 0");
    assert_undecided(exec_words(WORDS(HANDLED, STOPS, "--signal=HUP"), command), 2,
                     "--expect-nothing");
    /* A lone set is for every signal, wherever it stands. */
    assert_undecided(exec_words(WORDS(HANDLED, "--signal=TERM"), command), 2, "even a SIGTERM");
}
END_TEST

void add_tests(TCase *tests)
{
    enum {
        STALLING_PAIRS = 3
    };

    tcase_add_loop_test(tests, only_the_faulty_twin_fails, 0, G_N_ELEMENTS(pairs));
    tcase_add_loop_test(tests, the_reduction_changes_nothing, 0, STALLING_PAIRS);
    tcase_add_test(tests, a_second_signal_waits_for_its_own_handler);
    tcase_add_test(tests, expectations_belong_to_the_signals_before_them);
}

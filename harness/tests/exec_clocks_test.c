/* Timers, processor time, the cycle counter and the times of files. */
#include "tests/support/programs.h"

static const char *const ticking[] = {"microseconds", "edges"};
static const char *const serving[] = {"counter", "random", "periods", "processor-time",
                                      "file-times"};

START_TEST(a_tick_that_linux_would_not_give_hides_no_race)
{
    assert_verdict(exec(HANDLED, "--allow-delay", "2s", "--", program("clocks_bug"), ticking[_i]),
                   "lost-wakeup");
    assert_verdict(exec(HANDLED, "--allow-delay", "2s", "--", program("clocks_ok"), ticking[_i]),
                   NULL);
}
END_TEST

START_TEST(only_the_faulty_twin_fails)
{
    assert_verdict(exec(HANDLED, "--", program("clocks_bug"), serving[_i]), "lost-wakeup");
    assert_verdict(exec(HANDLED, "--", program("clocks_ok"), serving[_i]), NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_tick_that_linux_would_not_give_hides_no_race, 0,
                        G_N_ELEMENTS(ticking));
    tcase_add_loop_test(tests, only_the_faulty_twin_fails, 0, G_N_ELEMENTS(serving));
}

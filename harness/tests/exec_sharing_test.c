/* Races through shared memory, mapped files, long strings and replaced descriptors. */
#include "tests/support/programs.h"

static const struct {
    const char *story, *kind;
} races[] = {
    {"fork-latch", "lost-wakeup"},  {"exec-latch", "lost-wakeup"},   {"futex", "lost-wakeup"},
    {"shared-file", "lost-wakeup"}, {"private-file", "lost-wakeup"}, {"read-file", "crash"},
};

START_TEST(only_the_faulty_twin_fails)
{
    assert_verdict(exec(HANDLED, "--", program("sharing_bug"), races[_i].story), races[_i].kind);
    assert_verdict(exec(HANDLED, "--", program("sharing_ok"), races[_i].story), NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_faulty_twin_fails, 0, G_N_ELEMENTS(races));
}

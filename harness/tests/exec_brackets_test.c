/* A handler may be unsafe if its signal is open only in a bracket that holds nothing unsafe. */
#include "tests/support/programs.h"

static const struct {
    const char *story;
    bool is_clean;
} stories[] = {
    {"clean", true},  {"forks", true},   {"before", false},
    {"after", false}, {"early", false},  {"left-open", false},
    {"nests", false}, {"thread", false}, {"forks-early", false},
};

START_TEST(only_a_clean_bracket_exempts_a_handler)
{
    struct outcome outcome = exec(HANDLED, "--", program("brackets"), stories[_i].story);

    assert_status(outcome, stories[_i].is_clean ? 0 : 1);
    ck_assert(stories[_i].is_clean || finding_of(result_at(outcome, 0), "unsafe-call"));
}
END_TEST

START_TEST(a_handler_may_exit_from_a_bracket_that_has_closed_before)
{
    assert_verdict(exec(HANDLED, "--expect-exit", "0", "--", program("brackets"), "exits"), NULL);
    ck_assert(finding_of(
        result_at(exec(HANDLED, "--expect-exit", "0", "--", program("brackets"), "exits-before"),
                  0),
        "unsafe-call"));
}
END_TEST

START_TEST(a_call_that_was_held_back_keeps_its_stack)
{
    assert_contains(exec(HANDLED, "--", program("brackets"), "left-open").out, "malloc(1);");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_a_clean_bracket_exempts_a_handler, 0, G_N_ELEMENTS(stories));
    tcase_add_test(tests, a_handler_may_exit_from_a_bracket_that_has_closed_before);
    tcase_add_test(tests, a_call_that_was_held_back_keeps_its_stack);
}

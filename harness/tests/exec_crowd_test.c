/* One run stands for a switch to each of several threads, unless their order matters. */
#include "tests/support/programs.h"

static const json_t *search_of(const char *story)
{
    return result_at(exec(HANDLED, "--", program("crowd"), story), 0);
}

START_TEST(runs_grow_no_faster_than_the_idle_threads)
{
    ck_assert_int_le(number_of(search_of("many"), "runs"), 4 * number_of(search_of("few"), "runs"));
}
END_TEST

START_TEST(an_order_that_matters_is_tried)
{
    static const char *const stories[] = {"memory", "kernel", "mapped"};

    assert_verdict(exec(HANDLED, "--", program("crowd"), stories[_i]), "crash");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_grow_no_faster_than_the_idle_threads);
    tcase_add_loop_test(tests, an_order_that_matters_is_tried, 0, 3);
}

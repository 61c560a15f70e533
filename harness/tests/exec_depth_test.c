/* How `wakecheck exec` chooses its depth, and the reductions that make depth 2 cheaper. */
#include "tests/support/programs.h"

#define by_default(...) wakecheck("exec", "--format=json", HANDLED, __VA_ARGS__)

START_TEST(a_small_program_is_searched_to_depth_2)
{
    const json_t *result = result_at(by_default("--", program("depths_ok"), "small"), 0);

    assert_finds(result, NULL);
    ck_assert_int_eq(number_of(result, "depth"), 2);
    assert_verdict(by_default("--", program("depths_bug"), "small"), "crash");
    assert_verdict(by_default("--depth=1", "--", program("depths_bug"), "small"), NULL);
}
END_TEST

START_TEST(a_failure_at_depth_1_ends_the_search)
{
    ck_assert_int_eq(
        number_of(result_at(by_default("--", program("depths_bug"), "restores"), 0), "depth"), 1);
}
END_TEST

START_TEST(a_costly_depth_2_is_only_named)
{
    struct outcome outcome =
        by_default("--format=text", "--", program("depths_ok"), _i ? "deceptive" : "large");

    assert_status(outcome, 0);
    assert_contains(outcome.out, "depth 1, ");
    assert_contains(outcome.out, "--depth 2, which would take about ");
}
END_TEST

/* Each half of the large program would be cheap enough. */
START_TEST(shards_choose_as_the_whole_does)
{
    const char *story = _i ? "large" : "small";
    const json_t *whole = result_at(by_default("--", program("depths_ok"), story), 0);
    const char *const files[] = {scratch("1.json"), scratch("2.json")};

    for (int i = 0; i < 2; i++) {
        struct outcome part =
            by_default("--shard", i ? "2/2" : "1/2", "--", program("depths_ok"), story);

        ck_assert(g_file_set_contents(files[i], part.out, -1, NULL));
    }
    ck_assert(
        json_equal(whole, result_at(wakecheck("merge", "--format=json", files[0], files[1]), 0)));
}
END_TEST

START_TEST(a_store_that_is_put_back_costs_no_runs)
{
    struct outcome outcome = exec(HANDLED, "--", program("depths_ok"), "restores");

    assert_verdict(outcome, NULL);
    ck_assert_int_lt(number_of(result_at(outcome, 0), "runs"), 40);
}
END_TEST

START_TEST(a_thread_in_pause_is_offered_no_switch)
{
    const json_t *result = result_at(exec(HANDLED, "--", program("depths_ok"), "pauses"), 0);

    assert_finds(result, NULL);
    ck_assert_int_lt(number_of(result, "schedules"), number_of(result, "points") * 5 / 4);
}
END_TEST

START_TEST(a_store_that_is_not_put_back_is_seen)
{
    assert_verdict(exec(HANDLED, "--", program("depths_bug"), "restores"), "crash");
}
END_TEST

START_TEST(a_class_ends_where_its_memory_is_taken_away)
{
    assert_verdict(exec(HANDLED, "--", program("depths_bug"), _i ? "shrinks" : "unmaps"), "crash");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_small_program_is_searched_to_depth_2);
    tcase_add_test(tests, a_failure_at_depth_1_ends_the_search);
    tcase_add_loop_test(tests, a_costly_depth_2_is_only_named, 0, 2);
    tcase_add_loop_test(tests, shards_choose_as_the_whole_does, 0, 2);
    tcase_add_test(tests, a_store_that_is_put_back_costs_no_runs);
    tcase_add_test(tests, a_thread_in_pause_is_offered_no_switch);
    tcase_add_test(tests, a_store_that_is_not_put_back_is_seen);
    tcase_add_loop_test(tests, a_class_ends_where_its_memory_is_taken_away, 0, 2);
}

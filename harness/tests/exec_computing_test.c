/* Computations whose points are too many to keep. */
#include "tests/support/programs.h"

#include <sys/resource.h>

START_TEST(a_long_start_up_is_swept_in_little_memory)
{
    enum {
        MEMORY_LIMIT_KB = 100000
    };
    struct rusage usage;

    assert_verdict(exec(HANDLED, "-j1", "--", program("computing_ok"), "boots"), NULL);
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    ck_assert_int_lt(usage.ru_maxrss, MEMORY_LIMIT_KB);
    if (wants_everything())
        assert_verdict(exec(HANDLED, "--", program("computing_bug"), "boots"), "lost-wakeup");
}
END_TEST

START_TEST(a_window_is_found_inside_a_folded_chunk)
{
    const char *story = "forgets-midway";

    assert_verdict(exec(HANDLED, "-j1", "--", program("computing_ok"), story), NULL);
    assert_verdict(exec(HANDLED, "-j1", "--", program("computing_bug"), story), "lost-wakeup");
}
END_TEST

START_TEST(a_call_is_seen_after_a_long_computation)
{
    assert_verdict(exec("--signal", "USR1", "--expect-call", "react", "-j1", "--",
                        program("computing_ok"), "reacts-late"),
                   NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_long_start_up_is_swept_in_little_memory);
    tcase_add_test(tests, a_window_is_found_inside_a_folded_chunk);
    tcase_add_test(tests, a_call_is_seen_after_a_long_computation);
}

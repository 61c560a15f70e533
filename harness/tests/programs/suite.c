/* A Check suite in its default mode, for `wakecheck test`. */
#include "queue.h"

#include <check.h>

START_TEST(passes_a_task)
{
    ck_assert_int_eq(pass_one_task(_i == 1), 0);
}
END_TEST

static void *count(void *unused)
{
    tasks = tasks + 1;
    return unused;
}

START_TEST(counts_twice)
{
    pthread_t thread;

    ck_assert_int_eq(pthread_create(&thread, NULL, count, NULL), 0);
    count(NULL);
    pthread_join(thread, NULL);
    ck_assert_int_eq(tasks, 2);
}
END_TEST

START_TEST(aborts)
{
    abort();
}
END_TEST

static void fail_to_set_up(void)
{
    ck_abort_msg("no set-up");
}

/* One argument adds a case whose fixture fails. With two, its test fails and the runner aborts. */
int main(int argc, char **argv)
{
    Suite *suite = suite_create("all");
    TCase *tests = tcase_create("queue");
    SRunner *runner = srunner_create(suite);

    tcase_set_timeout(tests, 2);
    tcase_add_loop_test(tests, passes_a_task, 0, 2);
    tcase_add_test(tests, counts_twice);
    tcase_add_test_raise_signal(tests, aborts, SIGABRT);
    suite_add_tcase(suite, tests);
    if (argc > 1) {
        tests = tcase_create(argv[1]);
        tcase_add_unchecked_fixture(tests, argc > 2 ? NULL : fail_to_set_up, NULL);
        tcase_add_test(tests, aborts);
        suite_add_tcase(suite, tests);
    }
    srunner_run_all(runner, CK_NORMAL);
    if (argc > 2)
        abort();
    return srunner_ntests_failed(runner) > 0;
}

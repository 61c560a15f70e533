/* The model of io_uring. */
#include "tests/support/programs.h"

#include <sys/wait.h>

static const struct {
    const char *story, *kind;
} races[] = {
    {"poll", "lost-wakeup"}, {"multishot", "lost-wakeup"},      {"signalfd", "lost-wakeup"},
    {"mask", "lost-wakeup"}, {"linked-timeout", "late-wakeup"}, {"in-epoll", "lost-wakeup"},
};

START_TEST(only_the_faulty_twin_fails)
{
    assert_verdict(exec(HANDLED, "--", program("uring_bug"), races[_i].story), races[_i].kind);
    assert_verdict(exec(HANDLED, "--", program("uring_ok"), races[_i].story), NULL);
}
END_TEST

START_TEST(the_reduction_sees_the_ring)
{
    const char *path = program("uring_bug");

    assert_agree(result_at(exec(HANDLED, "--", path, "multishot"), 0),
                 result_at(exec(HANDLED, "--no-reduce", "--", path, "multishot"), 0));
}
END_TEST

START_TEST(the_answers_are_those_of_linux)
{
    enum {
        NO_IO_URING = 77
    };
    const char *words[] = {program("uring_answers"), NULL};
    int status = 0;

    ck_assert(g_spawn_sync(NULL, (char **)words, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
    ck_assert(status == 0 || WEXITSTATUS(status) == NO_IO_URING);
    assert_verdict(exec(HANDLED, "--", words[0], "serve"), NULL);
}
END_TEST

START_TEST(a_pass_names_the_request_that_never_completed)
{
    struct outcome outcome = exec(HANDLED, "--format", "text", "--", program("uring_ok"), "input");

    assert_contains(outcome.out, "not exercised: stdin\n");
}
END_TEST

START_TEST(what_is_not_modelled_is_named)
{
    assert_undecided(exec(HANDLED, "--", program("uring_ok"), "fsync"), 3, "IORING_OP_FSYNC");
    assert_undecided(exec(HANDLED, "--", program("uring_ok"), "sqpoll"), 3, "IORING_SETUP_SQPOLL");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_faulty_twin_fails, 0, G_N_ELEMENTS(races));
    tcase_add_test(tests, the_reduction_sees_the_ring);
    tcase_add_test(tests, the_answers_are_those_of_linux);
    tcase_add_test(tests, a_pass_names_the_request_that_never_completed);
    tcase_add_test(tests, what_is_not_modelled_is_named);
}

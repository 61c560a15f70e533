#include "tests/support/support.h"

START_TEST(the_stored_traces_are_current)
{
    assert_status(wakecheck("trace", "--check"), 0);
}
END_TEST

START_TEST(one_more_syscall_is_shown_as_a_diff)
{
    const char *folder = scratch("traces");

    assert_status(wakecheck("trace", "--check", "--folder", folder, "pipe"), 2);
    assert_status(wakecheck("trace", "--update", "--folder", folder, "pipe"), 0);

    g_autoptr(GString) stored = g_string_new(file_text(scratch("traces/pipe/idle-signal.strace")));
    g_string_replace(stored, "\n", "\r\n", 0);
    scratch_file("traces/pipe/idle-signal.strace", stored->str);
    assert_status(wakecheck("trace", "--check", "--folder", folder, "pipe"), 0);

    ck_assert_uint_eq(g_string_replace(stored, "write(pipe-write, \"\\0\", 1) = 1\r\n", "", 0), 1);
    scratch_file("traces/pipe/idle-signal.strace", stored->str);
    struct outcome outcome = wakecheck("trace", "--check", "--folder", folder, "pipe");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "\n --- SIGUSR1 ---\n+write(pipe-write, \"\\0\", 1) = 1\n");
}
END_TEST

START_TEST(a_loop_of_your_own_is_stored_only_where_you_say)
{
    const char *folder = scratch("traces");
    const char *loop = "impls/small/signalfd.c";

    assert_status(wakecheck("trace", "--update", loop), 2);
    assert_status(wakecheck("trace", "--update", "--folder", folder, loop), 0);
    assert_contains(file_text(scratch("traces/signalfd.c/idle-signal.strace")), "read(signalfd");
    assert_status(wakecheck("trace", "--check", "--folder", folder, loop), 0);
}
END_TEST

START_TEST(two_loops_are_shown_side_by_side_with_counts)
{
    struct outcome outcome = wakecheck("trace", "--diff", "signalfd", "pipe");

    assert_status(outcome, 0);
    ck_assert(g_regex_match_simple("\nsignalfd4\\(.* \\| pipe2\\(", outcome.out, 0, 0));
    ck_assert(g_regex_match_simple("\nrt_sigreturn +0 +1\n", outcome.out, 0, 0));
}
END_TEST

static const char *real_log(const char *options)
{
    assert_status(run_command("strace", options, "-o", scratch("log"), "sh", "-c",
                              "trap : USR1; kill -USR1 $$; exec 3</dev/null; echo done"),
                  0);

    struct outcome outcome = wakecheck("trace", scratch("log"));
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err, "");
    return strstr(outcome.out, "kill(");
}

START_TEST(options_of_the_real_strace_change_nothing)
{
    const char *plain = real_log("-q");

    assert_contains(plain, "kill(self, SIGUSR1) = 0\n--- SIGUSR1 ---\n");
    ck_assert_str_eq(real_log("-fty"), plain);
    ck_assert_str_eq(real_log("-fttTyy"), plain);
    ck_assert_str_eq(real_log("-rin"), plain);
}
END_TEST

START_TEST(an_unreadable_line_is_named)
{
    struct outcome outcome =
        wakecheck("trace", "--diff", "pipe", scratch_file("log", "getpid() = 7\nwhat?\n"));

    assert_status(outcome, 0);
    assert_contains(outcome.err, "log:2: cannot read this line: what?");
    assert_contains(outcome.out, "? line 2: what?");
    assert_status(wakecheck("trace", scratch_file("log", "what?\n")), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_stored_traces_are_current);
    tcase_add_test(tests, one_more_syscall_is_shown_as_a_diff);
    tcase_add_test(tests, a_loop_of_your_own_is_stored_only_where_you_say);
    tcase_add_test(tests, two_loops_are_shown_side_by_side_with_counts);
    tcase_add_test(tests, options_of_the_real_strace_change_nothing);
    tcase_add_test(tests, an_unreadable_line_is_named);
}

/* Process ids, job control, the names of libc's functions, and files that cannot be run. */
#include "tests/support/programs.h"

#include <elf.h>
#include <glib/gstdio.h>

static const char *const stories[] = {
    "credentials", "owners",       "terminal", "background", "proc",       "pidfd", "group",
    "stop",        "stop-threads", "suspend",  "exec",       "statistics", "kills"};

START_TEST(the_kernel_keeps_its_promises)
{
    assert_verdict(exec(HANDLED, "--", program("kin_ok"), stories[_i]), NULL);
}
END_TEST

START_TEST(a_child_that_is_continued_too_early_stays_stopped)
{
    assert_status(exec(HANDLED, "--allow-delay=1s", "--", program("kin_bug"), "continue"), 1);
    assert_verdict(exec(HANDLED, "--", program("kin_ok"), "continue"), NULL);
}
END_TEST

START_TEST(a_sleep_ends_beside_a_busy_thread_or_timer)
{
    assert_undecided(exec(HANDLED, "--", program("kin_ok"), "busy"), 2, "status 7");
    assert_verdict(exec(HANDLED, "--allow-delay=1s", "--", program("kin_ok"), "overrun"), NULL);
}
END_TEST

START_TEST(an_unsafe_function_is_named_as_it_was_called)
{
    assert_contains(exec(HANDLED, "--", program("kin_bug"), "calls").out, "calls strtoll,");
    assert_verdict(exec(HANDLED, "--", program("kin_ok"), "calls"), NULL);
}
END_TEST

static const struct {
    gssize size;
    size_t at;
    char byte;
    const char *cause;
} damage[] = {
    {3000, EI_CLASS, ELFCLASS64, "is truncated"},
    {20, EI_CLASS, ELFCLASS64, "is truncated"},
    {3000, EI_CLASS, ELFCLASS32, "32-bit"},
    {3000, offsetof(Elf64_Ehdr, e_machine), EM_PPC64, "another processor"},
};

START_TEST(a_file_that_cannot_be_run_is_refused)
{
    g_autofree char *path = g_strdup_printf("%s.damaged%d", program("kin_ok"), _i);
    g_autofree char *bytes = NULL;
    struct outcome outcome;

    ck_assert(g_file_get_contents(program("kin_ok"), &bytes, NULL, NULL));
    bytes[damage[_i].at] = damage[_i].byte;
    ck_assert(g_file_set_contents(path, bytes, damage[_i].size, NULL) && g_chmod(path, 0700) == 0);
    outcome = exec(HANDLED, "--", path);
    g_unlink(path);
    assert_undecided(outcome, 2, damage[_i].cause);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_kernel_keeps_its_promises, 0, G_N_ELEMENTS(stories));
    tcase_add_test(tests, a_child_that_is_continued_too_early_stays_stopped);
    tcase_add_test(tests, a_sleep_ends_beside_a_busy_thread_or_timer);
    tcase_add_test(tests, an_unsafe_function_is_named_as_it_was_called);
    tcase_add_loop_test(tests, a_file_that_cannot_be_run_is_refused, 0, G_N_ELEMENTS(damage));
}

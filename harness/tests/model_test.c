/* The engine's model of time, futexes, spinning and handlers, on subjects with a known answer. */
#include "tests/support/searches.h"
#include "tests/support/support.h"

static const struct {
    const char *subject, *story;
    const char *kind; /* NULL if it passes */
    int events;       /* that it takes to fail */
} stories[] = {
    {"deadlines", "hour-sleep", NULL, 0},
    {"deadlines", "hour-poll", NULL, 0},
    {"deadlines", "hour-timerfd", NULL, 0},
    {"deadlines", "hour-alarm", NULL, 0},
    {"deadlines", "hour-futex", NULL, 0},
    {"deadlines", "alarm-before-sleep", "lost-wakeup", 1},
    {"deadlines", "alarm-blocked", NULL, 0},
    {"deadlines", "timeout-negative", "lost-wakeup", 1},
    {"deadlines", "timeout-clamped", NULL, 0},
    {"deadlines", "nap-within-stall", "contract", 1},
    {"stories", "futex-woken", NULL, 0},
    {"stories", "futex-not-woken", "deadlock", 0},
    {"stories", "futex-woken-early", "deadlock", 2},
    {"stories", "spin-alone", "busy-loop", 0},
    {"stories", "spin-for-rival", NULL, 0},
    {"stories", "spin-politely", NULL, 0},
    {"stories", "handler-takes-spin-lock", "deadlock", 1},
    {"stories", "handler-jumps-out", "contract", 1},
    {"stories", "handler-reads-registers", "contract", 1},
    {"stories", "kernel-reads-cell", "contract", 1},
    {"stories", "handler-in-handler", "contract", 2},
};

static struct job *story(const char *subject, const char *name)
{
    g_autofree char *path = g_strconcat("tests/subjects/", subject, NULL);

    return bare_job(built(path), name);
}

START_TEST(each_story_gets_its_verdict)
{
    const struct job *job = story(stories[_i].subject, stories[_i].story);
    const json_t *result = search_result(job, 2, true);

    assert_finds(result, stories[_i].kind);
    if (stories[_i].kind)
        ck_assert_int_le(number_of(finding_of(result, stories[_i].kind), "events"),
                         stories[_i].events);
    assert_agree(search_result(job, 1, true), search_result(job, 1, false));
}
END_TEST

START_TEST(a_subject_that_does_not_repeat_itself_is_incomplete)
{
    const json_t *result = search_result(story("stories", "wander"), 1, true);

    ck_assert_str_eq(text_of(result, "verdict"), "incomplete");
    assert_contains(text_of(result, "reason"), "did not repeat itself");
    assert_contains(text_of(result, "reason"), "stories.c:");
}
END_TEST

START_TEST(a_page_at_two_addresses_is_no_pass)
{
    const json_t *result = search_result(story("stories", "handler-reads-alias"), 1, true);

    ck_assert_str_eq(text_of(result, "verdict"), "incomplete");
    assert_contains(text_of(result, "reason"), "two addresses");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_story_gets_its_verdict, 0, G_N_ELEMENTS(stories));
    tcase_add_test(tests, a_subject_that_does_not_repeat_itself_is_incomplete);
    tcase_add_test(tests, a_page_at_two_addresses_is_no_pass);
}

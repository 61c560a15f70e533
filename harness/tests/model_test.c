/* The engine's model of time, futexes, spinning and handlers, on subjects with a known answer. */
#include "tests/support/searches.h"
#include "tests/support/support.h"

static const struct {
    const char *story;
    const char *kind; /* NULL if it passes */
    int events;       /* that it takes to fail */
} stories[] = {
    {"hour-sleep", NULL, 0},
    {"hour-poll", NULL, 0},
    {"hour-timerfd", NULL, 0},
    {"hour-alarm", NULL, 0},
    {"hour-futex", NULL, 0},
    {"futex-woken", NULL, 0},
    {"futex-not-woken", "deadlock", 0},
    {"futex-woken-early", "deadlock", 2},
    {"spin-alone", "busy-loop", 0},
    {"spin-for-rival", NULL, 0},
    {"spin-politely", NULL, 0},
    {"alarm-before-sleep", "lost-wakeup", 1},
    {"alarm-blocked", NULL, 0},
    {"timeout-negative", "lost-wakeup", 1},
    {"timeout-clamped", NULL, 0},
    {"nap-within-stall", "contract", 1},
    {"handler-takes-spin-lock", "deadlock", 1},
    {"handler-jumps-out", "contract", 1},
    {"handler-reads-registers", "contract", 1},
    {"kernel-reads-cell", "contract", 1},
    {"handler-in-handler", "contract", 2},
};

static struct job *story(const char *name)
{
    return bare_job(built("tests/subjects/stories"), name);
}

START_TEST(each_story_gets_its_verdict)
{
    const struct job *job = story(stories[_i].story);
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
    const json_t *result = search_result(story("wander"), 1, true);

    ck_assert_str_eq(text_of(result, "verdict"), "incomplete");
    assert_contains(text_of(result, "reason"), "did not repeat itself");
    assert_contains(text_of(result, "reason"), "stories.c:");
}
END_TEST

START_TEST(a_page_at_two_addresses_is_no_pass)
{
    const json_t *result = search_result(story("handler-reads-alias"), 1, true);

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

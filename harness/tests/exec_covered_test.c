/* What a PASS of `wakecheck exec` says that it covered. */
#include "tests/support/programs.h"

#include <string.h>

#define LISTENER(wait) "--", program("listener"), wait, scratch("<b>\n.sock")

static const char *const waits[][2] = {
    {"poll", "poll(entries"}, {"select", "select(epoll"}, {"epoll", "epoll_wait("}};

static json_t *covered_by(struct outcome outcome)
{
    assert_status(outcome, 0);
    return field_of(result_at(outcome, 0), "covered");
}

static int occurrences(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(a_pass_names_its_sleeps_its_rounds_and_what_nothing_exercised)
{
    const json_t *covered = covered_by(exec(HANDLED, LISTENER(waits[_i][0])));
    const json_t *sleeps = field_of(covered, "sleeps");
    const json_t *swept = field_of(covered, "swept");
    g_autofree char *socket =
        g_strdup_printf("a listening socket (fd 5, %s)", scratch("<b>\n.sock"));
    const char *const unexercised[] = {"stdin", socket, "an inotify descriptor (fd 6)",
                                       "the handler of SIGHUP", "the handler of SIGUSR2"};
    g_autofree char *names = json_dumps(field_of(covered, "unexercised"), 0);

    ck_assert(json_is_true(field_of(covered, "start_up")));
    ck_assert_int_eq(json_integer_value(json_array_get(swept, 0)), 1);
    ck_assert_int_eq(json_integer_value(json_array_get(swept, json_array_size(swept) - 1)), 5);
    ck_assert_int_ge(number_of(covered, "tried"), 5 + 64);
    ck_assert_uint_eq(json_array_size(sleeps), 2);
    assert_contains(text_of(json_array_get(sleeps, 0), "source"), waits[_i][1]);
    assert_contains(text_of(json_array_get(sleeps, 1), "source"), "poll(&entries[1]");
    /* The kernel lists an epoll set in an order of its own, which must not show. */
    for (size_t i = 0; i < G_N_ELEMENTS(unexercised); i++)
        ck_assert_pstr_eq(json_string_value(json_array_get(field_of(covered, "unexercised"), i)),
                          unexercised[i]);
    assert_lacks(names, "pipe");
}
END_TEST

START_TEST(a_group_says_it_once_and_the_subjects_text_stays_text)
{
    const char *text = exec("--format", "text", "--signal", "HUP", HANDLED, LISTENER("poll")).out;
    const char *junit = exec("--format", "junit", HANDLED, LISTENER("poll")).out;

    assert_contains(text, "      swept: start-up, and SIGHUP rounds 1");
    assert_contains(text, "      swept: SIGUSR1 rounds 1");
    ck_assert_int_eq(occurrences(text, "listener.c:"), 2);
    ck_assert_int_eq(occurrences(text, "not exercised: stdin, a listening socket"), 1);
    assert_contains(text,
                    "<b>\\n.sock), an inotify descriptor (fd 6) and the handler of SIGUSR2\n");
    assert_contains(junit, "&lt;b&gt;\\n.sock");
}
END_TEST

START_TEST(workers_and_shards_change_nothing)
{
    const json_t *whole = covered_by(exec("-j", "1", HANDLED, LISTENER("epoll")));
    const char *one =
        scratch_file("1.json", exec("--shard", "1/2", HANDLED, LISTENER("epoll")).out);
    const char *two =
        scratch_file("2.json", exec("--shard", "2/2", HANDLED, LISTENER("epoll")).out);

    ck_assert(json_equal(whole, covered_by(exec("-j", "2", HANDLED, LISTENER("epoll")))));
    ck_assert(json_equal(whole, covered_by(wakecheck("merge", "--format", "json", two, one))));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pass_names_its_sleeps_its_rounds_and_what_nothing_exercised, 0,
                        G_N_ELEMENTS(waits));
    tcase_add_test(tests, a_group_says_it_once_and_the_subjects_text_stays_text);
    tcase_add_test(tests, workers_and_shards_change_nothing);
}

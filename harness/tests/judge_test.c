/* The checks, as a function of events. Each kind of finding has stories with it and without. */
#include "judge/judge.h"
#include "subject/mark.h"
#include "tests/support/support.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

/* A story is a word, and each of its letters one of these events. */
static const struct event alphabet[128] = {
    ['w'] = {EVENT_MARK, .mark = MARK_WATCHING, .values = {0, MARK_SOURCE_SIGNAL}, .text = "it"},
    ['q'] = {EVENT_MARK, .mark = MARK_WATCHING, .values = {0, MARK_SOURCE_COUNTED_SIGNAL},
             .text = "it"},
    ['v'] = {EVENT_MARK, .mark = MARK_WATCHING, .values = {0, MARK_SOURCE_EVENT}, .text = "it"},
    ['c'] = {EVENT_MARK, .mark = MARK_WATCHING, .values = {0, MARK_SOURCE_CHILD}, .text = "it"},
    ['W'] = {EVENT_MARK, .mark = MARK_WATCHED, .values = {0, SIGUSR1}},
    ['C'] = {EVENT_MARK, .mark = MARK_WATCHED, .values = {0, 77}},
    ['u'] = {EVENT_MARK, .mark = MARK_UNWATCHING},
    ['U'] = {EVENT_MARK, .mark = MARK_UNWATCHED},
    ['o'] = {EVENT_MARK, .mark = MARK_OWE, .values = {0, 1}},
    ['d'] = {EVENT_MARK, .mark = MARK_OWE_AT, .values = {0, 1000}},
    ['('] = {EVENT_MARK, .mark = MARK_ENTER, .values = {0, 1}},
    ['<'] = {EVENT_MARK, .mark = MARK_ENTER, .values = {0, 2}},
    ['['] = {EVENT_MARK, .mark = MARK_ENTER, .values = {0, 1, 1}},
    ['F'] = {EVENT_MARK, .process = 1, .thread = 1, .mark = MARK_ENTER, .values = {0, 1}},
    [')'] = {EVENT_MARK, .mark = MARK_LEAVE},
    ['i'] = {EVENT_MARK, .mark = MARK_IDLE, .values = {1}},
    ['e'] = {EVENT_MARK, .mark = MARK_END},
    ['y'] = {EVENT_MARK, .process = 1, .thread = 1, .mark = MARK_END},
    ['I'] = {EVENT_MARK, .process = 1, .thread = 1, .mark = MARK_IDLE},
    ['L'] = {EVENT_MARK, .mark = MARK_FAULT, .subject = "state-leak", .text = "a descriptor"},
    ['B'] = {EVENT_MARK, .mark = MARK_FAULT, .subject = "no such kind", .text = "a promise"},
    ['s'] = {EVENT_SENT, .values = {SIGUSR1, true}},
    ['S'] = {EVENT_SENT, .values = {SIGUSR2}},
    ['{'] = {EVENT_HANDLER, .values = {SIGUSR1}},
    ['2'] = {EVENT_HANDLER, .values = {SIGUSR2}},
    ['}'] = {EVENT_HANDLER_END, .values = {EINTR, EINTR}},
    ['E'] = {EVENT_HANDLER_END, .values = {EINTR, EAGAIN}},
    ['m'] = {EVENT_UNSAFE_CALL, .text = "malloc"},
    ['z'] = {EVENT_ASLEEP, .values = {NEVER}},
    ['l'] = {EVENT_ASLEEP, .values = {NEVER, true}},
    ['a'] = {.type = EVENT_AWAKE},
    ['t'] = {EVENT_TURN, .values = {10L * TURN_WEIGHT, true}},
    ['T'] = {EVENT_TURN, .values = {1000L * TURN_WEIGHT, true}},
    ['@'] = {.type = EVENT_SPIN},
    ['f'] = {EVENT_FORK, .values = {1, 77, 1}},
    ['x'] = {.type = EVENT_EXIT},
    ['X'] = {EVENT_EXIT, .values = {W_EXITCODE(0, SIGSEGV)}},
    ['Y'] = {EVENT_EXIT, .process = 1, .thread = 1},
    ['p'] = {EVENT_OUTPUT, .text = "hand", .size = 4},
    ['P'] = {EVENT_OUTPUT, .text = "led\n", .size = 4},
    ['r'] = {EVENT_REST, .values = {500}},
    ['R'] = {EVENT_REST, .values = {NEVER}},
    ['+'] = {EVENT_AWAKE, .time = 1000}, /* and the clock stays there */
    ['.'] = {.type = EVENT_END},
};

struct story {
    const char *events;
    const char *kinds;
    const char *moral;
};

static const struct story scenarios[] = {
    {"iwWs{}()zR.", "", "a callback pays"},
    {"iwWs{}zR", "lost-wakeup", "a handler does not"},
    {"iwWss()zR.", "", "signals may merge"},
    {"iwWs(s)zR", "lost-wakeup", "a running callback pays nothing"},
    {"iwWs(szRa)()zR.", "", "a running callback holds its debt"},
    {"iwsWzR.", "", "nothing is owed before the watch is in place"},
    {"iwWsuzR.", "", "nor after it begins to end"},
    {"iwWSzR.", "", "nor for another signal"},
    {"ivWo()zR", "lost-wakeup", "a callback must see the work"},
    {"ivWo[)zR.", "", "and pays if it does"},
    {"ivWd+zR", "lost-wakeup", "a deadline falls due"},
    {"ivWdzr+()zR.", "", "a sleep before it is no fault"},
    {"ifyYcCzR", "lost-wakeup", "a child that exited before the watch is owed"},
    {"ifcCzR.", "", "a live one is not"},
    {"iwWszr+()", "late-wakeup", "a timeout comes to the rescue"},
    {"iwWszr+uU.", "late-wakeup", "stopping the watcher does not undo the sleep"},
    {"iwWszr+e.", "late-wakeup", "nor does coming to an end"},
    {"iwWzr+s()", "", "a timeout with nothing owed is none"},
    {"iwWsT", "starved", "turning pays nothing"},
    {"iwWstt()", "", "a few turns are allowed"},
    {"iwWs@R", "starved", "spinning pays nothing"},
    {"wWs(s(", "reentered", "a callback within itself"},
    {"wWs(s)()", "", "a callback after itself"},
    {"{{", "reentered", "a handler within itself"},
    {"{2}}{}", "", "handlers of two signals may nest"},
    {"wW(", "spurious", "no cause"},
    {"wWs()(", "spurious", "a cause is used up"},
    {"wWs<", "spurious", "more deliveries than sends"},
    {"wWsuU(", "spurious", "after the watcher stopped"},
    {"wWsu()", "", "while it is stopping"},
    {"wWsfF", "spurious", "the parent's cause is not the child's"},
    {"swW()", "", "a signal may have been pending"},
    {"{E", "errno-clobbered", "errno changes"},
    {"{m}", "unsafe-call", "malloc in a handler"},
    {"{mE", "errno-clobbered unsafe-call", "one fault does not hide another"},
    {"i{zR", "deadlock", "asleep in a handler"},
    {"i{@R", "deadlock", "spinning in a handler"},
    {"i{zra}zR.", "", "a handler that wakes again"},
    {"ilR.", "deadlock", "a lock that nobody holds"},
    {"ilazR.", "", "a lock that was released"},
    {"zR.", "deadlock", "asleep outside the loop"},
    {"iTR", "busy-loop", "polling"},
    {"i@R", "busy-loop", "spinning"},
    {"iTzR.", "", "polling, and then sleeping"},
    {"i@azR.", "", "spinning until released"},
    {"L", "state-leak", "the subject's own check"},
    {"x", "crash", "an early exit"},
    {"X", "crash", "a fatal signal"},
    {"fIY", "crash", "a child's early exit"},
    {"fY", "", "but not that of a child which the loop started"},
    {"fyYex", "", "exits that were announced"},
    {"B", "contract", "a fault of unknown kind is still one"},
    {"iqWss()zR.", "contract", "queued signals may not merge"},
    {"iqWss<)zR.", "", "they are counted"},
};

/* These are of a program that must print "handled". */
static const struct story programs[] = {
    {"spPzR.", "", "its output may come in pieces"},
    {"spzR", "lost-wakeup", "half of it is not enough"},
    {"pPszR", "lost-wakeup", "earlier output pays nothing"},
    {"psPzR", "lost-wakeup", "nor output that had begun"},
    {"szr+pP", "late-wakeup", "a timeout comes to the rescue"},
    {"sX", "crash", "a fatal signal"},
};

static void assert_story(const struct story *story, const struct program *program)
{
    struct judge *judge = judge_new(program);
    g_autoptr(GString) kinds = g_string_new(NULL);
    int64_t now = 0;

    for (const char *letter = story->events; *letter; letter++) {
        struct event event = alphabet[(int)*letter];

        event.time = now = MAX(now, event.time);
        judge_observe(judge, &event);
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (judge_verdict(judge)->kinds & 1U << kind)
            g_string_append_printf(kinds, "%s%s", kinds->len ? " " : "", kind_names[kind]);
    ck_assert_msg(strcmp(kinds->str, story->kinds) == 0, "%s (%s) gives \"%s\", not \"%s\"",
                  story->events, story->moral, kinds->str, story->kinds);
    judge_free(judge);
}

START_TEST(a_scenario_is_judged_by_its_marks)
{
    assert_story(&scenarios[_i], NULL);
}
END_TEST

START_TEST(a_program_is_judged_by_its_reaction)
{
    const struct program program = {
        .expectations = {{EXPECT_OUTPUT, .text = "handled", .label = "prints"}},
        .expectation_count = 1,
        .signal_number = SIGUSR1,
        .endings[SIGUSR1] = NEVER_EXITS,
    };

    assert_story(&programs[_i], &program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_scenario_is_judged_by_its_marks, 0, G_N_ELEMENTS(scenarios));
    tcase_add_loop_test(tests, a_program_is_judged_by_its_reaction, 0, G_N_ELEMENTS(programs));
}

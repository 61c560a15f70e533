/* A test must end well. Beside that, it owes only what it says that it does. */
#include "judge/internal.h"

#include <errno.h>
#include <sys/wait.h>

/* The process that the test runs in, once there is one. */
static struct account *test_account(const struct judge *judge)
{
    return account_of(judge, MIN(judge->test.process, (int)judge->accounts->len - 1));
}

/*
 * A stall has made one of the test's own timeouts run out, which is no fault of the code that it
 * tests. But a bad address or a damaged heap is, and so is a negative timeout that the kernel has
 * refused.
 */
static bool has_timed_out(const struct judge *judge)
{
    int status = judge->test.status;

    return (judge->departure.stall_flags & (STALL_TIMES_OUT | STALL_AHEAD)) &&
           !judge->test.has_no_excuse && (!exit_is_crash(status) || WTERMSIG(status) == SIGABRT);
}

/* glibc aborts as a failed assertion does, so only its last words tell the two apart. */
static bool reports_damage(const struct event *event)
{
    static GRegex *words;

    if (!words)
        words = g_regex_new("^((free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\): |"
                            "double free or |corrupted (size|double-linked) |Fatal glibc error|"
                            "\\*{3} .* \\*{3}: terminated)",
                            G_REGEX_RAW, 0, NULL);
    return g_regex_match_full(words, event->output.bytes, (gssize)event->output.size, 0, 0, NULL,
                              NULL);
}

static bool is_killed_by_alarm(const struct judge *judge)
{
    return WIFSIGNALED(judge->test.status) && WTERMSIG(judge->test.status) == SIGALRM &&
           judge->test.has_timeout;
}

static void fail(struct judge *judge, const char *message)
{
    if (has_timed_out(judge) && !(is_killed_by_alarm(judge) && judge->test.awaits_only_alarm))
        return;
    if (is_killed_by_alarm(judge))
        violate(judge, KIND_LOST_WAKEUP, judge->test.last_thread, NULL,
                "the test hangs: every thread sleeps until its alarm kills it");
    else
        violate(judge, KIND_CRASH, judge->test.last_thread, NULL, "%s", message);
}

static void on_exit_of(struct judge *judge, const struct event *event)
{
    g_autofree char *words = exit_text(event->status);

    if (event->process == judge->test.process) {
        judge->test.status = event->status;
        /* An alarm kills whichever thread it finds, and the one that slept last says more. */
        if (!is_killed_by_alarm(judge))
            judge->test.last_thread = event->thread;
    }
    if (event->process > 0)
        return;
    judge->verdict.exit_status = exit_status_in_shell(event->status);
    if (event->status != 0)
        fail(judge, words);
}

static void on_end(struct judge *judge)
{
    if (!test_account(judge)->gone && !judge->test.may_sleep && !judge->verdict.final)
        violate(judge, KIND_LOST_WAKEUP, judge->test.last_thread, NULL,
                "the test hangs: every thread %s",
                judge->test.has_timeout ? "sleeps, and no timeout ends that for good"
                                        : "is asleep for ever");
}

static void observe(struct judge *judge, const struct event *event)
{
    struct creditor *creditor = NULL;

    switch (event->type) {
    case EVENT_OWE:
        creditor = creditor_of(test_account(judge), event->watcher.number);
        creditor->name = event->watcher.name;
        debt_open(judge, test_account(judge), creditor, event->time);
        break;
    case EVENT_ENTER:
        debt_pay(judge, creditor_of(test_account(judge), event->watcher.number), event);
        break;
    case EVENT_IDLE:
        judge->test.may_sleep = event->idle;
        break;
    case EVENT_FAULT:
        fail(judge, event->fault.message);
        break;
    case EVENT_ASLEEP:
        if (event->process >= judge->test.process && !test_account(judge)->gone)
            judge->test.last_thread = event->thread;
        break;
    case EVENT_REST:
        judge->test.has_timeout = event->sleep.until != NEVER;
        judge->test.awaits_only_alarm = event->sleep.until >= judge->test.last_deadline;
        break;
    case EVENT_DEADLINE:
        /* A sleep that ends just as the alarm rings is still something to wait for. */
        judge->test.last_deadline = event->sleep.until == judge->test.last_deadline
                                        ? time_after(event->sleep.until, 1)
                                        : MAX(judge->test.last_deadline, event->sleep.until);
        break;
    case EVENT_TIMER:
        /* It may be one that repeats, so there is no telling what the test still waits for. */
        judge->test.last_deadline = NEVER;
        break;
    case EVENT_HANDLER:
        /* A test framework may catch a bad address, and then exit as for a failed assertion. */
        judge->test.has_no_excuse |=
            judge->departure.stall_flags &&
            (event->handler.signal_number == SIGSEGV || event->handler.signal_number == SIGBUS);
        break;
    case EVENT_STALL:
        judge->test.awaits_only_alarm = false;
        judge->departure.stall_flags |= event->stall.flags;
        break;
    case EVENT_AWAKE:
        judge->test.has_no_excuse |= judge->departure.stall_flags && event->result == -EINVAL;
        break;
    case EVENT_OUTPUT:
        judge->test.has_no_excuse |= judge->departure.stall_flags && reports_damage(event);
        break;
    case EVENT_EXIT:
        on_exit_of(judge, event);
        break;
    case EVENT_END:
        on_end(judge);
        break;
    default:
        break;
    }
}

struct judge *judge_test(int process, bool allows_any_delay)
{
    static const struct rules rules = {observe, {"\"", "\" is owed"}, .may_spin = true};
    struct judge *judge = judge_new(&rules);

    judge->test.process = process;
    judge->test.has_no_excuse = allows_any_delay;
    judge->locks_must_open = true;
    return judge;
}

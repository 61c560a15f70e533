/* An unmodified program's output, calls and exit, turned into debts and payments. */
#include "judge/internal.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

bool judge_awaits_exit(const struct judge *judge)
{
    return judge->reasons || judge->quits;
}

static bool ends_with(const struct judge *judge, int cause, int status)
{
    int ending = judge->expectations->endings[cause];

    if (ending == MAY_EXIT)
        return !WIFSIGNALED(status) || WTERMSIG(status) == cause;
    return ending == judge->verdict.exit_status;
}

static bool may_end_with(const struct judge *judge, int status)
{
    bool proper =
        judge->quits && (ends_with(judge, 0, status) || ends_with(judge, SIGCHLD, status));

    for (int number = 1; number < NSIG; number++)
        proper |= (judge->reasons & signal_bit(number)) && ends_with(judge, number, status);
    /* Virtual time may have run on to the program's natural end. */
    return proper || judge->verdict.overdue;
}

static void owe(struct judge *judge, size_t number, const char *name, int64_t now)
{
    struct account *account = account_of(judge, 0);
    struct creditor *creditor = creditor_of(account, (int64_t)number);

    creditor->name = name;
    debt_open(judge, account, creditor, now);
}

static void on_sent(struct judge *judge, const struct event *event)
{
    bool leaving = judge_awaits_exit(judge);

    if (judge->expectations->endings[event->signal.number] != NEVER_EXITS)
        judge->reasons |= signal_bit(event->signal.number);
    /* A program that is on its way out owes a later signal nothing more. */
    if (leaving)
        return;
    g_string_truncate(judge->output, 0);
    threads_note_progress(judge);
    for (size_t i = 0; i < judge->expectations->count; i++)
        owe(judge, i, judge->expectations->list[i].label, event->time);
}

static bool comes_true(const struct judge *judge, size_t index, const struct event *event)
{
    const struct expectation *expectation = &judge->expectations->list[index];

    switch (expectation->kind) {
    case EXPECT_OUTPUT: {
        /* It must end in what is new, and may begin in what came just before. */
        size_t length = strlen(expectation->text);
        size_t tail = MIN(judge->output->len, event->output.size + length - 1);

        return event->type == EVENT_OUTPUT && memmem(judge->output->str + judge->output->len - tail,
                                                     tail, expectation->text, length);
    }
    case EXPECT_CALL:
        return event->type == EVENT_BREAKPOINT && event->breakpoint.number == (int)index;
    case EXPECT_SYSCALL:
        return event->type == EVENT_SYSCALL && event->syscall.number == expectation->number &&
               (!expectation->text || strstr(event->syscall.strings, expectation->text));
    default:
        return event->type == EVENT_EXIT && event->process == 0 &&
               judge->verdict.exit_status == expectation->number;
    }
}

static bool is_fault_signal(int signal_number)
{
    return signal_number == SIGSEGV || signal_number == SIGBUS || signal_number == SIGILL ||
           signal_number == SIGFPE || signal_number == SIGABRT;
}

static void judge_exit(struct judge *judge, const struct event *event)
{
    const struct expectations *expectations = judge->expectations;
    struct account *account = account_of(judge, 0);
    int status = event->status;
    bool proper = may_end_with(judge, status);

    if (!proper && WIFSIGNALED(status))
        violate(judge, KIND_CRASH, event->thread, NULL, "killed by %s",
                signal_name(WTERMSIG(status)));
    else if (!proper)
        violate(judge, KIND_CRASH, event->thread, NULL, "exits with status %d",
                WEXITSTATUS(status));
    /* One that quits of its own accord owes nothing, unless it slept on the debt first. */
    if (!proper || (judge->quits && !judge->verdict.overdue))
        return;
    for (size_t i = 0; i < expectations->count; i++) {
        if (creditor_of(account, (int64_t)i)->debt.open)
            violate(judge, KIND_LOST_WAKEUP, event->thread, NULL,
                    "exits while it still owes its reaction (%s)", expectations->list[i].label);
    }
}

static size_t child_slot(size_t process)
{
    return EXPECTATION_LIMIT + process % (WATCHER_LIMIT - EXPECTATION_LIMIT);
}

static void follow_children(struct judge *judge, const struct event *event)
{
    int status = event->status;

    if (event->type == EVENT_EXIT && WIFSIGNALED(status) && is_fault_signal(WTERMSIG(status)))
        violate(judge, KIND_CRASH, event->thread, NULL, "a child is killed by %s",
                signal_name(WTERMSIG(status)));
    if (!judge->expectations->reaps)
        return;
    if (event->type == EVENT_EXIT && account_of(judge, event->process)->parent == 0) {
        owe(judge, child_slot(event->process), "reaps its child", event->time);
        judge->quits |= judge->expectations->endings[SIGCHLD] != NEVER_EXITS && !judge->reasons;
    }
    for (size_t i = 1; i < judge->accounts->len && event->type == EVENT_REAPED; i++)
        if (account_of(judge, (int)i)->pid == event->child.pid)
            debt_pay(judge, creditor_of(account_of(judge, 0), (int64_t)child_slot(i)), event);
}

static void observe(struct judge *judge, const struct event *event)
{
    enum {
        OUTPUT_KEPT = 1 << 16
    };
    bool first_exits = event->type == EVENT_EXIT && event->process == 0;
    int status = event->status;

    if (event->type == EVENT_SENT && event->signal.by_harness)
        on_sent(judge, event);
    judge->quits |= event->type == EVENT_INPUT && judge->expectations->endings[0] != NEVER_EXITS;
    if (event->type == EVENT_OUTPUT) {
        if (judge->output->len > 2 * (size_t)OUTPUT_KEPT)
            g_string_erase(judge->output, 0, (gssize)judge->output->len - OUTPUT_KEPT);
        g_string_append_len(judge->output, event->output.bytes, (gssize)event->output.size);
    }
    if (first_exits)
        judge->verdict.exit_status =
            WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    for (size_t i = 0; i < judge->expectations->count; i++) {
        if (comes_true(judge, i, event)) {
            judge->verdict.met |= 1U << i;
            debt_pay(judge, creditor_of(account_of(judge, 0), (int64_t)i), event);
        }
    }
    if (first_exits)
        judge_exit(judge, event);
    else
        follow_children(judge, event);
}

struct judge *judge_expectations(const struct expectations *expectations)
{
    static const struct rules rules = {observe,
                                       .debt_words = {"the program owes its reaction (", ")"}};
    struct judge *judge = judge_new(&rules);

    judge->expectations = expectations;
    judge->allowed_delay = expectations->allowed_delay;
    return judge;
}

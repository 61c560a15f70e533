/* An unmodified program's output, calls and exit, turned into debts and payments. */
#include "judge/ledger.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

bool judge_awaits_exit(const struct judge *judge)
{
    return judge->reasons || judge->quits;
}

static bool ends_with(const struct judge *judge, int cause, int status)
{
    int ending = judge->program->endings[cause];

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
    struct watcher *watcher = watcher_of(account, (int64_t)number);

    watcher->name = name;
    debt_open(judge, account, watcher, now);
}

static void on_sent(struct judge *judge, const struct event *event)
{
    bool leaving = judge_awaits_exit(judge);

    if (judge->program->endings[event->values[0]] != NEVER_EXITS)
        judge->reasons |= signal_bit((int)event->values[0]);
    /* A program that is on its way out owes a later signal nothing more. */
    if (leaving)
        return;
    g_string_truncate(judge->output, 0);
    conduct_note_progress(judge);
    for (size_t i = 0; i < judge->program->expectation_count; i++)
        owe(judge, i, judge->program->expectations[i].label, event->time);
}

static bool comes_true(const struct judge *judge, size_t index, const struct event *event)
{
    const struct expectation *expectation = &judge->program->expectations[index];

    switch (expectation->kind) {
    case EXPECT_OUTPUT: {
        /* It must end in what is new, and may begin in what came just before. */
        size_t length = strlen(expectation->text);
        size_t tail = MIN(judge->output->len, event->size + length - 1);

        return event->type == EVENT_OUTPUT && memmem(judge->output->str + judge->output->len - tail,
                                                     tail, expectation->text, length);
    }
    case EXPECT_CALL:
        return event->type == EVENT_REACHED && event->values[0] == (int64_t)index;
    case EXPECT_SYSCALL:
        return event->type == EVENT_SYSCALL && event->values[0] == expectation->number &&
               (!expectation->text || strstr(event->text, expectation->text));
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
    const struct program *program = judge->program;
    struct account *account = account_of(judge, 0);
    int status = (int)event->values[0];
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
    for (size_t i = 0; i < program->expectation_count; i++) {
        if (watcher_of(account, (int64_t)i)->debt.open)
            violate(judge, KIND_LOST_WAKEUP, event->thread, NULL,
                    "exits while it still owes its reaction (%s)", program->expectations[i].label);
    }
}

static size_t child_slot(size_t process)
{
    return EXPECTATION_LIMIT + process % (MARK_WATCHERS - EXPECTATION_LIMIT);
}

static void follow_children(struct judge *judge, const struct event *event)
{
    int status = (int)event->values[0];

    if (event->type == EVENT_EXIT && WIFSIGNALED(status) && is_fault_signal(WTERMSIG(status)))
        violate(judge, KIND_CRASH, event->thread, NULL, "a child is killed by %s",
                signal_name(WTERMSIG(status)));
    if (!judge->program->reaps)
        return;
    if (event->type == EVENT_EXIT && account_of(judge, event->process)->parent == 0) {
        owe(judge, child_slot(event->process), "reaps its child", event->time);
        judge->quits |= judge->program->endings[SIGCHLD] != NEVER_EXITS && !judge->reasons;
    }
    for (size_t i = 1; i < judge->accounts->len && event->type == EVENT_REAPED; i++)
        if (account_of(judge, (int)i)->pid == event->values[0])
            debt_pay(judge, watcher_of(account_of(judge, 0), (int64_t)child_slot(i)), event);
}

void expectations_observe(struct judge *judge, const struct event *event)
{
    enum {
        OUTPUT_KEPT = 1 << 16
    };
    bool first_exits = event->type == EVENT_EXIT && event->process == 0;
    int status = (int)event->values[0];

    if (event->type == EVENT_SENT && event->values[1])
        on_sent(judge, event);
    judge->quits |= event->type == EVENT_INPUT && judge->program->endings[0] != NEVER_EXITS;
    if (event->type == EVENT_OUTPUT) {
        if (judge->output->len > 2 * (size_t)OUTPUT_KEPT)
            g_string_erase(judge->output, 0, (gssize)judge->output->len - OUTPUT_KEPT);
        g_string_append_len(judge->output, event->text, (gssize)event->size);
    }
    if (first_exits)
        judge->verdict.exit_status =
            WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    for (size_t i = 0; i < judge->program->expectation_count; i++) {
        if (comes_true(judge, i, event)) {
            judge->verdict.met |= 1U << i;
            debt_pay(judge, watcher_of(account_of(judge, 0), (int64_t)i), event);
        }
    }
    if (first_exits)
        judge_exit(judge, event);
    else
        follow_children(judge, event);
}

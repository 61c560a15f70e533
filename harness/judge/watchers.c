/* A scenario's marks, turned into causes and debts. */
#include "judge/internal.h"

#include <string.h>
#include <sys/wait.h>

enum {
    REENTRY_LIMIT = 4
};

static bool takes_signals(const struct creditor *watcher)
{
    return watcher->source == SOURCE_SIGNAL || watcher->source == SOURCE_COUNTED_SIGNAL;
}

static void cause(struct judge *judge, struct account *account, struct creditor *watcher,
                  int64_t due)
{
    watcher->causes++;
    if (watcher->state == WATCH_ACTIVE)
        debt_open(judge, account, watcher, due);
}

static void on_sent(struct judge *judge, const struct event *event)
{
    struct account *account = account_of(judge, event->process);

    account->sent[event->signal.number]++;
    for (size_t i = 0; i < account->creditor_count; i++) {
        struct creditor *watcher = &account->creditors[i];

        if (!takes_signals(watcher) || watcher->subject != event->signal.number)
            continue;
        cause(judge, account, watcher, event->time);
        watcher->uncounted += watcher->state == WATCH_ACTIVE;
    }
}

static void owe_exits(struct judge *judge, struct account *parent, struct creditor *watcher,
                      const struct account *child, int64_t now)
{
    if (watcher->source == SOURCE_CHILD && watcher->subject == child->pid && child->gone)
        cause(judge, parent, watcher, now);
}

static void on_watched(struct judge *judge, struct account *account, struct creditor *watcher,
                       const struct event *event)
{
    watcher->state = WATCH_ACTIVE;
    watcher->subject = event->watcher.subject;
    watcher->uncounted = 0;
    /* An earlier signal may still be pending, and so may cause a callback, though none is owed. */
    if (takes_signals(watcher) && (uint64_t)watcher->subject < G_N_ELEMENTS(account->sent))
        watcher->causes = account->sent[watcher->subject];
    for (size_t i = 1; i < judge->accounts->len; i++)
        owe_exits(judge, account, watcher, account_of(judge, (int)i), event->time);
}

static void on_enter(struct judge *judge, struct creditor *watcher, const struct event *event)
{
    int64_t deliveries = MAX(event->watcher.deliveries, 1);
    bool unknown = watcher->state == WATCH_UNSURE && watcher->subject == 0;

    if (watcher->running++ > 0)
        violate(judge, KIND_REENTERED, event->thread, NULL,
                "the callback for %s starts while it is already running", watcher->name);
    judge->verdict.final |= watcher->running == REENTRY_LIMIT;
    if (watcher->state == WATCH_STOPPED || watcher->state == WATCH_NONE)
        violate(judge, KIND_SPURIOUS, event->thread, NULL,
                "the callback for %s starts after its watcher was stopped", watcher->name);
    else if (watcher->causes < deliveries && watcher->source != SOURCE_LEVEL && !unknown)
        violate(judge, KIND_SPURIOUS, event->thread, NULL,
                watcher->causes > 0 ? "the callback for %s reports more events than were sent"
                                    : "the callback for %s starts with no cause in this process",
                watcher->name);
    if (watcher->causes > 0)
        threads_note_progress(judge);
    watcher->causes = MAX(watcher->causes - deliveries, 0);
    watcher->uncounted -= deliveries;
    watcher->debt.work &= ~event->watcher.work;
    if (watcher->debt.work == 0)
        debt_pay(judge, watcher, event);
}

static void on_fault(struct judge *judge, const struct event *event)
{
    enum kind kind = KIND_CONTRACT;

    /* The scenario may have counted on being quick, so its surprise is not the loop's fault. */
    if (judge->stalled > 0 && strcmp(event->fault.kind, "expectation") == 0) {
        judge->verdict.final = true;
        return;
    }
    for (enum kind candidate = 0; candidate < KIND_COUNT; candidate++)
        if (strcmp(kind_names[candidate], event->fault.kind) == 0)
            kind = candidate;
    violate(judge, kind, event->thread, event->fault.message, "%s%s", event->fault.message,
            event->fault.detail ? event->fault.detail : "");
}

static void on_watcher_mark(struct judge *judge, struct account *account, const struct event *event)
{
    struct creditor *watcher = creditor_of(account, event->watcher.number);
    g_autofree char *name =
        event->type == EVENT_WATCHING ? g_utf8_make_valid(event->watcher.name, -1) : NULL;

    switch (event->type) {
    case EVENT_WATCHING:
        debt_drop(judge, watcher, event);
        *watcher = (struct creditor){.state = WATCH_UNSURE,
                                     .source = event->watcher.source,
                                     .name = g_intern_string(name),
                                     .running = watcher->running};
        break;
    case EVENT_WATCHED:
        on_watched(judge, account, watcher, event);
        break;
    case EVENT_UNWATCHING:
    case EVENT_UNWATCHED:
        watcher->state = event->type == EVENT_UNWATCHING ? WATCH_UNSURE : WATCH_STOPPED;
        debt_drop(judge, watcher, event);
        break;
    case EVENT_OWE:
        cause(judge, account, watcher, event->time);
        watcher->debt.due = MIN(watcher->debt.due, event->time);
        watcher->debt.work |= event->watcher.work;
        break;
    case EVENT_OWE_AT:
        debt_drop(judge, watcher, event);
        /* The loop may have read the clock after a stall, and the scenario before it. */
        if (event->watcher.due != NEVER)
            cause(judge, account, watcher, time_after(event->watcher.due, judge->stalled));
        watcher->debt.tolerance = event->watcher.tolerance;
        break;
    case EVENT_ENTER:
        on_enter(judge, watcher, event);
        break;
    default:
        watcher->running -= watcher->running > 0;
    }
}

static void on_fork(struct judge *judge, const struct event *event)
{
    const struct account *parent = account_of(judge, event->process);
    struct account *child = account_of(judge, event->child.process);

    for (size_t i = 0; i < parent->creditor_count; i++) {
        struct creditor *watcher = creditor_of(child, (int64_t)i);

        *watcher = parent->creditors[i];
        watcher->state = watcher->state == WATCH_ACTIVE ? WATCH_UNSURE : watcher->state;
        watcher->subject = watcher->subject ? watcher->subject : -1;
        watcher->causes = 0;
        watcher->debt.open = false;
    }
}

static void on_exit_of(struct judge *judge, const struct event *event)
{
    const struct account *account = account_of(judge, event->process);
    int status = event->status;

    if (!account->may_exit && WIFSIGNALED(status))
        violate(judge, KIND_CRASH, event->thread, NULL, "killed by %s",
                signal_name(WTERMSIG(status)));
    else if (!account->may_exit && (account->marked || account->parent < 0))
        violate(judge, KIND_CRASH, event->thread, NULL, "exits with status %d before its end",
                WEXITSTATUS(status));
    if (account->parent >= 0) {
        struct account *parent = account_of(judge, account->parent);

        for (size_t i = 0; i < parent->creditor_count; i++)
            owe_exits(judge, parent, &parent->creditors[i], account, event->time);
    }
}

static void check_counts(struct judge *judge)
{
    for (size_t process = 0; process < judge->accounts->len; process++) {
        const struct account *account = account_of(judge, (int)process);

        for (size_t i = 0; i < account->creditor_count && !account->gone; i++) {
            const struct creditor *watcher = &account->creditors[i];

            if (watcher->source == SOURCE_COUNTED_SIGNAL && watcher->state == WATCH_ACTIVE &&
                watcher->uncounted > 0 && !watcher->debt.open)
                violate(judge, KIND_CONTRACT, account->first_thread, "count",
                        "%ld queued %s never counted", watcher->uncounted, watcher->name);
        }
    }
}

static void observe(struct judge *judge, const struct event *event)
{
    struct account *account = account_of(judge, event->process);

    account->marked |= event->type == EVENT_MARK;
    if (event->type == EVENT_SENT)
        on_sent(judge, event);
    else if (event->type == EVENT_FORK)
        on_fork(judge, event);
    else if (event->type == EVENT_EXIT)
        on_exit_of(judge, event);
    else if (event->type == EVENT_END)
        check_counts(judge);
    else if (event->type == EVENT_MAY_EXIT)
        account->may_exit = true;
    else if (event->type == EVENT_FAULT)
        on_fault(judge, event);
    else if (event->type >= EVENT_WATCHING && event->type <= EVENT_LEAVE)
        on_watcher_mark(judge, account, event);
}

struct judge *judge_watchers(void)
{
    static const struct rules rules = {observe, {"", " is owed a callback"}, .has_callbacks = true};

    return judge_new(&rules);
}

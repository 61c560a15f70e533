/* What is owed, and the three ways of not paying: lost, late and starved. */
#include "judge/ledger.h"

enum {
    STARVATION_TURNS = 256,            /* on top of one for each event that was already waiting */
    CALLBACK_WEIGHT = TURN_WEIGHT / 4, /* a loop can turn without ever polling */
    RESCUE_TIMEOUTS = 256, /* timeouts that get the chance to make a loss a mere delay */
};

struct watcher *watcher_of(struct account *account, int64_t number)
{
    size_t index = (uint64_t)number % MARK_WATCHERS;

    while (account->watcher_count <= index)
        account->watchers[account->watcher_count++] = (struct watcher){.name = "a watcher"};
    return &account->watchers[index];
}

void debt_open(struct judge *judge, struct account *account, struct watcher *watcher, int64_t due)
{
    long turns = STARVATION_TURNS;

    conduct_note_progress(judge);
    if (watcher->debt.open)
        return;
    for (size_t i = 0; i < account->watcher_count; i++)
        turns += MAX(account->watchers[i].causes, 0);
    watcher->debt = (struct debt){
        .open = true, .due = due, .slept_since = NEVER, .turns_left = turns * TURN_WEIGHT};
}

char *debt_text(const struct judge *judge, const struct watcher *watcher)
{
    return g_strdup_printf(judge->program ? "the program owes its reaction (%s)"
                                          : "%s is owed a callback",
                           watcher->name);
}

static int64_t allowed_delay(const struct judge *judge)
{
    return judge->program ? judge->program->allowed_delay : 0;
}

void debt_pay(struct judge *judge, struct watcher *watcher, const struct event *event)
{
    struct debt *debt = &watcher->debt;

    if (!debt->open)
        return;
    debt->open = false;
    conduct_note_progress(judge);
    if (debt->timeouts > 0) {
        g_autofree char *owed = debt_text(judge, watcher);
        g_autofree char *delay = duration_text(event->time - debt->slept_since);

        violate(judge, KIND_LATE_WAKEUP, event->thread, NULL,
                "asleep while %s; only a timeout brings it, %s late", owed, delay);
    }
}

void debt_drop(struct judge *judge, struct watcher *watcher, const struct event *event)
{
    if (watcher->debt.open && watcher->debt.timeouts > 0) {
        g_autofree char *owed = debt_text(judge, watcher);

        violate(judge, KIND_LATE_WAKEUP, event->thread, NULL,
                "asleep while %s; only a timeout ends the sleep", owed);
    }
    watcher->debt.open = false;
}

/* A cursor over the debts of live processes that no running callback holds back. */
struct cursor {
    size_t process, index;
    struct account *account;
};

static struct watcher *next_debt(const struct judge *judge, struct cursor *cursor)
{
    for (; cursor->process < judge->accounts->len; cursor->process++, cursor->index = 0) {
        struct account *account = cursor->account = account_of(judge, (int)cursor->process);

        while (!account->gone && cursor->index < account->watcher_count) {
            struct watcher *watcher = &account->watchers[cursor->index++];

            if (watcher->debt.open && !watcher->running)
                return watcher;
        }
    }
    return NULL;
}

struct watcher *debt_find(const struct judge *judge, int64_t now, struct account **account)
{
    struct cursor cursor = {0};
    struct watcher *watcher = NULL;

    do
        watcher = next_debt(judge, &cursor);
    while (watcher && watcher->debt.due > now);
    *account = cursor.account;
    return watcher;
}

bool judge_is_owed(const struct judge *judge, int64_t now)
{
    struct account *account = NULL;

    return debt_find(judge, now, &account);
}

int64_t judge_next_deadline(const struct judge *judge, int64_t now)
{
    struct cursor cursor = {0};
    int64_t next = NEVER;

    for (struct watcher *watcher = NULL; (watcher = next_debt(judge, &cursor));)
        if (watcher->debt.due > now)
            next = MIN(next, watcher->debt.due);
    return next;
}

GPtrArray *judge_owed_names(const struct judge *judge, int64_t now)
{
    GPtrArray *names = g_ptr_array_new();

    for (size_t process = 0; process < judge->accounts->len; process++) {
        const struct account *account = account_of(judge, (int)process);

        for (size_t i = 0; i < account->watcher_count && !account->gone; i++)
            if (account->watchers[i].debt.open && account->watchers[i].debt.due <= now)
                g_ptr_array_add(names, (char *)account->watchers[i].name);
    }
    return names;
}

static void age(struct judge *judge, struct watcher *watcher, const struct event *event)
{
    g_autofree char *owed = NULL;

    watcher->debt.turns_left -= event->type == EVENT_TURN ? event->values[0] : CALLBACK_WEIGHT;
    if (watcher->debt.turns_left > 0)
        return;
    owed = debt_text(judge, watcher);
    violate(judge, KIND_STARVED, event->thread, NULL, "the loop keeps turning while %s", owed);
}

static void sleep_on(struct judge *judge, struct account *account, struct watcher *watcher,
                     const struct event *event)
{
    struct debt *debt = &watcher->debt;
    int64_t timeout = event->values[0];
    g_autofree char *owed = NULL;

    debt->slept_since = MIN(debt->slept_since, event->time);
    if (timeout != NEVER && timeout - debt->slept_since <= allowed_delay(judge))
        return;
    judge->verdict.overdue = true;
    if (timeout != NEVER && ++debt->timeouts <= RESCUE_TIMEOUTS)
        return;
    owed = debt_text(judge, watcher);
    violate(judge, KIND_LOST_WAKEUP, account->first_thread, NULL,
            debt->timeouts ? "asleep while %s, and no timeout brings it"
                           : "asleep for ever while %s",
            owed);
}

/* Drops the debts of processes that are gone or, at the end, of all. */
static void close_books(struct judge *judge, const struct event *event)
{
    for (size_t process = 0; process < judge->accounts->len; process++) {
        struct account *account = account_of(judge, (int)process);

        if (account->gone || event->type == EVENT_END)
            for (size_t i = 0; i < account->watcher_count; i++)
                debt_drop(judge, &account->watchers[i], event);
    }
}

void debts_observe(struct judge *judge, const struct event *event)
{
    bool is_callback = event->type == EVENT_MARK && event->mark == MARK_ENTER;
    struct cursor cursor = {0};

    if (event->type == EVENT_END || event->type == EVENT_EXIT)
        close_books(judge, event);
    if (event->type != EVENT_TURN && event->type != EVENT_REST && !is_callback)
        return;
    for (struct watcher *watcher = NULL; (watcher = next_debt(judge, &cursor));) {
        if (watcher->debt.due > event->time)
            continue;
        if (event->type == EVENT_REST)
            sleep_on(judge, cursor.account, watcher, event);
        else if (cursor.process == (size_t)event->process ||
                 judge_is_circling(judge, event->thread))
            age(judge, watcher, event);
    }
}

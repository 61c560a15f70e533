/* The judge's books, shared by the files of this folder. */
#ifndef WAKECHECK_LEDGER_H
#define WAKECHECK_LEDGER_H

#include "judge/judge.h"
#include "subject/mark.h"

enum watch_state {
    WATCH_NONE,
    WATCH_UNSURE,
    WATCH_ACTIVE,
    WATCH_STOPPED
};

struct debt {
    bool open;
    int64_t due;
    uint64_t work;       /* bits that a callback must see */
    int64_t slept_since; /* NEVER until a sleep begins with it due */
    long turns_left;
    int timeouts; /* slept through beyond the allowed delay */
};

struct watcher {
    enum watch_state state;
    enum mark_source source;
    const char *name;
    int64_t subject; /* a signal or a pid */
    long causes;     /* not yet used by a callback */
    long uncounted;  /* sends while active, less deliveries */
    int running;
    struct debt debt;
};

struct account {
    int first_thread, parent;
    int64_t pid;
    bool may_exit, gone;
    bool marked; /* a child that never is belongs to the loop, not to the scenario */
    long sent[NSIG];
    size_t watcher_count;
    struct watcher watchers[MARK_WATCHERS];
};

struct conduct {
    int process;
    bool asleep, on_lock, spinning, idle;
    int64_t asleep_until;
    long turns;       /* since it last slept or anything was achieved */
    long empty_turns; /* the last so many of those achieved nothing at all */
    int handler_count;
    struct {
        int signal_number;
        uint64_t address;
        bool leaving;
    } handlers[HANDLER_LIMIT];
};

struct judge {
    const struct program *program;
    struct judgement verdict;
    GPtrArray *accounts; /* by process */
    GArray *threads;     /* struct conduct */
    uint64_t reasons;    /* signals that have given a program a reason to exit */
    bool quits;          /* its input or a child's exit has; it then owes no signal anything */
    GString *output;     /* a program's, since it was last signalled */
};

static inline struct account *account_of(const struct judge *judge, int process)
{
    return judge->accounts->pdata[process];
}

static inline struct conduct *conduct_of(const struct judge *judge, int thread)
{
    return &g_array_index(judge->threads, struct conduct, thread);
}

/* `key` may be NULL. A final violation ends the run. */
void violate(struct judge *judge, enum kind kind, int thread, const char *key, const char *format,
             ...) G_GNUC_PRINTF(5, 6);

/* debts.c */
struct watcher *watcher_of(struct account *account, int64_t number);
void debt_open(struct judge *judge, struct account *account, struct watcher *watcher, int64_t due);
void debt_pay(struct judge *judge, struct watcher *watcher, const struct event *event);
/* Lets a debt go unpaid. One that was slept on is a finding all the same. */
void debt_drop(struct judge *judge, struct watcher *watcher, const struct event *event);
struct watcher *debt_find(const struct judge *judge, int64_t now, struct account **account);
void debts_observe(struct judge *judge, const struct event *event);
/* Words for a debt, such as "SIGUSR1 is owed a callback". */
char *debt_text(const struct judge *judge, const struct watcher *watcher);

/* watchers.c: a scenario's debts. */
void watchers_observe(struct judge *judge, const struct event *event);

/* expectations.c: a program's. */
void expectations_observe(struct judge *judge, const struct event *event);

/* conduct.c: handlers, locks and busy loops. */
void conduct_observe(struct judge *judge, const struct event *event);
void conduct_note_progress(struct judge *judge);

#endif

/*
 * wakeloop: one interface to an event loop, as a table of operations.
 *
 * The four full loops fill in the whole table. Another library may fill in part of it: create,
 * destroy, run and stop are enough, and the rest may be NULL. A loop module is a shared object that
 * defines `wakeloop_module`.
 *
 * An int result is 0 or more on success and a negative errno value on failure. A call that fails
 * has changed nothing. Each operation says who may call it:
 *
 *   [loop thread]  the thread that created the loop, in a callback or not, never in a handler
 *   [any thread]   any thread, never in a handler
 *   [handler too]  any thread or signal handler; errno is kept
 *
 * The rule behind all of it: once an event is sent, a callback for it starts after that moment.
 * Events may merge into one callback, but a callback that had already started does not count.
 */
#ifndef WAKELOOP_H
#define WAKELOOP_H

#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAKELOOP_INTERFACE 1 /* changes whenever the table's layout or meaning does */
#define WAKELOOP_VERSION "0.1.0"

/* Times are nanoseconds on CLOCK_MONOTONIC. */
#define WAKELOOP_FOREVER INT64_C(-1)

/* Each loop defines these two as it likes. */
struct wakeloop;
struct wakeloop_watcher;

enum wakeloop_readiness {
    WAKELOOP_READ = 1 << 0,
    WAKELOOP_WRITE = 1 << 1,
    WAKELOOP_HANGUP = 1 << 2, /* reported without being asked for */
    WAKELOOP_ERROR = 1 << 3,  /* likewise */
    WAKELOOP_EDGE = 1 << 4    /* in an interest: report changes only, as EPOLLET does */
};

enum wakeloop_priority {
    WAKELOOP_LOW = -1,
    WAKELOOP_NORMAL = 0,
    WAKELOOP_HIGH = 1
};

/* Valid until the callback returns. Fields that do not apply are 0. */
struct wakeloop_event {
    uint64_t count; /* at least 1: signals delivered, or timer expirations, since the last call */
    int signal;     /* signal watchers: its number */
    unsigned ready; /* descriptor watchers: enum wakeloop_readiness bits */
    int status;     /* child watchers: as from waitpid, or -ECHILD if someone else reaped it */
};

/* Runs on the loop thread, inside a run, and never in a handler. */
typedef void wakeloop_callback(const struct wakeloop_event *event, void *data);

/* Zero means the default. A loop ignores what it has no use for. */
struct wakeloop_options {
    int wake_signal; /* replaces the table's reserved_signal */
};

/* What a library promises beyond the rule above. The full loops make every promise. */
enum wakeloop_promise {
    WAKELOOP_ANY_SIGNAL = 1 << 0,        /* every catchable signal, realtime ones too */
    WAKELOOP_COUNTS_REALTIME = 1 << 1,   /* the counts add up to the realtime signals queued */
    WAKELOOP_SHARES_SIGNALS = 1 << 2,    /* several watchers on one signal are each called */
    WAKELOOP_SEVERAL_LOOPS = 1 << 3,     /* loops coexist, and are destroyed in any order */
    WAKELOOP_EXCLUSIVE_SIGNALS = 1 << 4, /* watching another loop's signal gives -EBUSY */
    WAKELOOP_NESTED_RUN = 1 << 5,        /* a callback may run the loop */
    WAKELOOP_HOLDS_EVENTS = 1 << 6,      /* and its own events then wait until it returns */
    WAKELOOP_EDGE_TRIGGERS = 1 << 7,     /* WAKELOOP_EDGE is honoured */
    WAKELOOP_REPORTS_HANGUP = 1 << 8,    /* WAKELOOP_HANGUP and WAKELOOP_ERROR are reported */
    WAKELOOP_FAIR_PRIORITIES = 1 << 9,   /* a busy high priority does not starve a low one */
    WAKELOOP_COUNTS_EXPIRIES = 1 << 10,  /* interval timers keep their phase and count misses */
    WAKELOOP_SPARES_CHILDREN = 1 << 11,  /* children that nobody watches are not reaped */
    WAKELOOP_EARLY_CHILD = 1 << 12,      /* a child may exit before it is watched */
    WAKELOOP_EARLY_STOP = 1 << 13,       /* a stop that comes before run is remembered */
    WAKELOOP_STOP_IN_THREAD = 1 << 14,   /* stop may be called from any thread */
    WAKELOOP_STOP_IN_HANDLER = 1 << 15,  /* and from a handler */
    WAKELOOP_WAKE_IN_HANDLER = 1 << 16,  /* wake may be called from a handler */
    WAKELOOP_AWAITS_SENDERS = 1 << 17,   /* teardown waits for a wake or stop that it has seen */
    WAKELOOP_DESTROY_WATCHED = 1 << 18,  /* destroy may be called with watchers left */
    WAKELOOP_RESTORES_STATE = 1 << 19,   /* the mask and dispositions are put back as found */
    WAKELOOP_CLOSE_ON_EXEC = 1 << 20,    /* no descriptor or mask of the loop survives exec */
    WAKELOOP_FORK_ISOLATED = 1 << 21,    /* a child never disturbs the parent, after_fork or not */
    WAKELOOP_SURVIVES_FAILURE = 1 << 22, /* a failing call or allocation is retried or reported */
    WAKELOOP_CHECKS_ARGUMENTS = 1 << 23, /* bad arguments give the errors named below */
    WAKELOOP_EVERY_PROMISE = (1 << 24) - 1
};

/*
 * A library that keeps only part of a promise names that part, and not the whole. The whole implies
 * its parts. These are macros because an enumerator has only 31 bits.
 */
#define WAKELOOP_BIT(number) (UINT64_C(1) << (number))
/* Parts of WAKELOOP_HOLDS_EVENTS */
#define WAKELOOP_HOLDS_LEVELS                                                                      \
    WAKELOOP_BIT(24)                          /* a level-triggered descriptor waits, with no spin */
#define WAKELOOP_HOLDS_EDGES WAKELOOP_BIT(25) /* an edge waits */
#define WAKELOOP_HOLDS_WAKES WAKELOOP_BIT(26) /* a wake waits */
#define WAKELOOP_NESTS_FETCHED                                                                     \
    WAKELOOP_BIT(27) /* a nested run delivers what the outer one fetched */
/* Parts of WAKELOOP_AWAITS_SENDERS */
#define WAKELOOP_AWAITS_WAKES WAKELOOP_BIT(28)    /* teardown waits for a wake that it has seen */
#define WAKELOOP_AWAITS_STOPS WAKELOOP_BIT(29)    /* and for a stop */
#define WAKELOOP_AWAITS_HANDLERS WAKELOOP_BIT(30) /* and for its handler on another thread */
/* Parts of WAKELOOP_RESTORES_STATE */
#define WAKELOOP_RESTORES_MASK WAKELOOP_BIT(31)    /* the mask is put back as found */
#define WAKELOOP_RESTORES_ACTIONS WAKELOOP_BIT(32) /* the dispositions are */
#define WAKELOOP_DROPS_PENDING WAKELOOP_BIT(33)    /* a signal pending at teardown does no harm */
#define WAKELOOP_FREES_MEMORY WAKELOOP_BIT(34)     /* destroy frees all that the loop allocated */
/* Parts of WAKELOOP_CLOSE_ON_EXEC */
#define WAKELOOP_EXEC_DESCRIPTORS                                                                  \
    WAKELOOP_BIT(35) /* no descriptor survives exec, but a mask may                                \
                      */
/* Parts of WAKELOOP_FORK_ISOLATED */
#define WAKELOOP_FORK_DESTROY                                                                      \
    WAKELOOP_BIT(36) /* a child may destroy its copy with no after_fork                            \
                      */
#define WAKELOOP_FORK_DURING_WAKE                                                                  \
    WAKELOOP_BIT(37) /* a fork may come while another thread wakes                                 \
                      */
/* Parts of WAKELOOP_SURVIVES_FAILURE */
#define WAKELOOP_REPORTS_LIMIT WAKELOOP_BIT(38) /* out of descriptors, create gives -EMFILE */
/* Parts of WAKELOOP_CHECKS_ARGUMENTS */
#define WAKELOOP_CHECKS_SIGNALS WAKELOOP_BIT(39)     /* watch_signal gives the errors named below */
#define WAKELOOP_CHECKS_DESCRIPTORS WAKELOOP_BIT(40) /* watch_descriptor does */
#define WAKELOOP_CHECKS_CHILDREN WAKELOOP_BIT(41)    /* watch_child does, and so does its status */
#define WAKELOOP_CHECKS_FORK WAKELOOP_BIT(42)        /* run gives -ECHILD before after_fork */

/* In place of WAKELOOP_NESTED_RUN: a run inside a callback gives an error, and changes nothing. */
#define WAKELOOP_REFUSES_NESTING WAKELOOP_BIT(43)

/* What a library asks of its caller. */
enum wakeloop_need {
    WAKELOOP_NEEDS_THREADS_BLOCKED = 1 << 0 /* other threads must block the watched signals */
};

struct wakeloop_ops {
    unsigned interface;  /* WAKELOOP_INTERFACE; the first field in every version */
    const char *name;    /* "pipe", "libev" */
    const char *version; /* the library's own, or NULL */
    uint64_t promises;   /* enum wakeloop_promise bits */
    unsigned needs;      /* enum wakeloop_need bits */
    int reserved_signal; /* the loop wakes itself with it, so watching it gives -EBUSY; or 0 */

    /* [any thread] The caller becomes the loop thread. `options` may be NULL. */
    int (*create)(struct wakeloop **loop, const struct wakeloop_options *options);
    /* [loop thread] Not from one of its callbacks. Unwatches whatever is left. */
    void (*destroy)(struct wakeloop *loop);

    /* [loop thread] Dispatches until stopped. Gives 0, or the signal named to stop_on_signal. */
    int (*run)(struct wakeloop *loop);
    /* [loop thread] The same, but gives -ETIMEDOUT once `timeout` has passed, and never sooner. */
    int (*run_for)(struct wakeloop *loop, int64_t timeout);
    /*
     * [loop thread] One pass: waits for at most `timeout` (0 polls), calls what is ready and gives
     * 0. It may return early having called nothing. It leaves a stop for run to find.
     */
    int (*run_once)(struct wakeloop *loop, int64_t timeout);
    /*
     * [handler too, if promised] Ends the innermost run or run_for after its current pass, or else
     * the next one after one pass that does not sleep. Stops merge until a run has returned.
     */
    void (*stop)(struct wakeloop *loop);
    /* [loop thread] From now until destroy, `signal` stops the loop, and run gives its number. */
    int (*stop_on_signal)(struct wakeloop *loop, int signal);

    /*
     * [loop thread] Each watch_ call stores a new watcher, which lives until unwatch or destroy.
     * -EINVAL: the signal cannot be caught. -EBUSY: it is reserved, or another loop has it.
     */
    int (*watch_signal)(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher);
    /* [loop thread] One watcher per descriptor (-EEXIST, -EBADF). Unwatch before closing it. */
    int (*watch_descriptor)(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher);
    /* [loop thread] Reaps `child` and calls back once. Uses SIGCHLD. -ECHILD: no such child. */
    int (*watch_child)(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher);
    /* [loop thread] A timer, not yet armed. */
    int (*watch_timer)(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher);
    /* [loop thread] A target for wake. */
    int (*watch_wake)(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                      struct wakeloop_watcher **watcher);
    /* [loop thread] Frees any watcher, from any callback. It is never called again. */
    void (*unwatch)(struct wakeloop *loop, struct wakeloop_watcher *watcher);

    /* [loop thread] Within one pass, higher priorities are called first. */
    int (*set_priority)(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority);
    /* [loop thread] Readiness that is no longer of interest is not reported, even if fetched. */
    int (*set_interest)(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest);

    /*
     * [loop thread] Expires `delay` from now, never sooner, and then every `interval` unless that
     * is 0. Replaces the earlier setting and its undelivered expirations. Allocates nothing.
     */
    int (*arm_timer)(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval);
    /* [loop thread] Disarms, and drops undelivered expirations. The timer can be armed again. */
    void (*cancel_timer)(struct wakeloop *loop, struct wakeloop_watcher *timer);
    /* [loop thread] Time to the next expiry: 0 if overdue, WAKELOOP_FOREVER if not armed. */
    int64_t (*timer_remaining)(struct wakeloop *loop, struct wakeloop_watcher *timer);

    /*
     * [handler too, if promised; else any thread] Has the watcher called. Wakes merge. The callback
     * sees whatever the caller published beforehand; a release store is enough.
     */
    void (*wake)(struct wakeloop *loop, struct wakeloop_watcher *watcher);

    /*
     * [the child's only thread] Makes an inherited loop the child's own. Until then the child may
     * only wake, stop, unwatch, destroy and call before_exec; running it gives -ECHILD. Signals,
     * wakes and children of the parent stay with the parent; the child's own signals are kept.
     */
    int (*after_fork)(struct wakeloop *loop);
    /* [the child's only thread] Puts back the mask and dispositions. Async-signal-safe. */
    void (*before_exec)(struct wakeloop *loop);
};

/* The one symbol that a loop module defines. */
extern const struct wakeloop_ops wakeloop_module;

/* libwakeloop defines the rest. */
extern const struct wakeloop_ops wakeloop_signalfd;
extern const struct wakeloop_ops wakeloop_eventfd;
extern const struct wakeloop_ops wakeloop_pipe;
extern const struct wakeloop_ops wakeloop_pwait;

/* Its create tries signalfd, then eventfd, then pipe. If all fail it gives the first error. */
extern const struct wakeloop_ops wakeloop_default;

/* [any thread] The name of the mechanism behind a loop made by one of these five tables. */
const char *wakeloop_mechanism(const struct wakeloop *loop);

#ifdef __cplusplus
}
#endif

#endif

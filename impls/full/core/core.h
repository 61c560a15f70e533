/*
 * What the core and the four mechanisms share.
 *
 * Atomic fields are the only state that handlers and other threads write. Every access to them is
 * sequentially consistent; where the order matters, a comment there says why.
 */
#ifndef WAKELOOP_CORE_H
#define WAKELOOP_CORE_H

#include "core/list.h"
#include "wakeloop.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>

#pragma GCC visibility push(hidden)

#define NEVER INT64_MAX

enum {
    PRIORITIES = WAKELOOP_HIGH - WAKELOOP_LOW + 1,
    EVENTS_PER_PASS = 256
};

/* What ended a wait, apart from the user's descriptors. */
enum found {
    FOUND_CHANNEL = 1 << 0,
    FOUND_SIGNALFD = 1 << 1,
    FOUND_INTERRUPT = 1 << 2
};

/* All that differs between the four loops. */
struct mechanism {
    const char *name;
    void (*handler)(int signal); /* for watched signals, or NULL */
    bool blocks_signals;         /* whether the loop thread blocks them, or else unblocks them */
    int (*open)(struct wakeloop *loop);
    void (*close)(struct wakeloop *loop);          /* harmless when not open; async-signal-safe */
    int (*signals_changed)(struct wakeloop *loop); /* optional */
    void (*rouse)(struct wakeloop *loop);          /* ends the wait, even one about to begin */
    int (*pass)(struct wakeloop *loop, int timeout_ms);
};

enum watcher_kind {
    WATCHER_SIGNAL,
    WATCHER_CHILD,
    WATCHER_DESCRIPTOR,
    WATCHER_TIMER,
    WATCHER_WAKE
};

struct wakeloop_watcher {
    struct link in_queue;
    wakeloop_callback *callback;
    void *data;
    uint64_t count; /* events not yet delivered; if any, it is either queued or running */
    enum watcher_kind kind;
    signed char priority;
    bool running;   /* its callback is on the stack */
    bool unwatched; /* and it is to be freed when that returns */
    union {
        struct {
            struct link in_claim;
            int number;
            pid_t child; /* 0 once there is nothing left to reap */
        } signal;
        struct {
            int number;
            unsigned interest;
            unsigned ready;
            bool muted;
        } descriptor;
        struct {
            int64_t key; /* as in its heap entry, which saves a cache miss; NEVER if it has none */
            int64_t deadline;
            int64_t interval;
            size_t slot;
        } timer;
        struct {
            atomic_bool sent;
            atomic_bool sent_in_child; /* between fork and after_fork */
            struct wakeloop_watcher *_Atomic next;
        } wake;
    };
    struct link in_loop;
};

struct wakeloop {
    const struct mechanism *mechanism;
    atomic_uint generation; /* of the process that the descriptors below belong to */
    pthread_t thread;
    int epoll;
    int channel;                  /* the eventfd, or the pipe's write end */
    int source;                   /* the signalfd, or the pipe's read end */
    int wake_signal;              /* pwait */
    struct wakeloop *next_sharer; /* pwait: see wake_signal.c */
    bool wake_signal_was_blocked;

    atomic_bool asleep; /* or about to be, and nobody has undertaken to rouse it */
    atomic_bool stopping;
    atomic_int senders;                     /* threads midway through a wake or a stop */
    _Atomic uint64_t caught;                /* signals that a handler has recorded */
    struct wakeloop_watcher *_Atomic woken; /* a stack of the wakes sent */

    uint64_t watched; /* signals */
    int stop_signal;
    unsigned runs; /* calls to run that are on the stack */
    size_t queued;
    struct link queues[PRIORITIES]; /* highest first */
    struct link watchers;

    struct wakeloop_watcher **descriptors; /* by number */
    size_t descriptor_capacity;

    struct heap_entry *heap;
    size_t heap_size;
    size_t heap_capacity;
    size_t timers;
};

/* process.c: state that belongs to one process. The kernel zeroes it in the child of a fork. */
struct process {
    atomic_uint generation;
    atomic_bool locked;
    struct {
        atomic_int handlers; /* running now, on any thread */
        _Atomic uint64_t deliveries;
    } signals[NSIG];
};

extern struct process *_Atomic this_process;
int process_join(unsigned *generation);
void process_lock(void);
void process_unlock(void);
void await_zero(atomic_int *count);

/* True in the child of a fork until after_fork: the descriptors are still the parent's. */
static inline bool is_inherited(struct wakeloop *loop)
{
    return atomic_load(&loop->generation) != atomic_load(&atomic_load(&this_process)->generation);
}

/* loop.c */
int loop_create(const struct mechanism *mechanism, const struct wakeloop_options *options,
                struct wakeloop **result);
void loop_destroy(struct wakeloop *loop);
int loop_after_fork(struct wakeloop *loop);
void loop_before_exec(struct wakeloop *loop);
void close_descriptor(int *descriptor);

/* run.c */
int loop_run(struct wakeloop *loop);
int loop_run_for(struct wakeloop *loop, int64_t timeout);
int loop_run_once(struct wakeloop *loop, int64_t timeout);
int loop_stop_on_signal(struct wakeloop *loop, int signal);

/* watcher.c */
int watcher_create(struct wakeloop *loop, enum watcher_kind kind, wakeloop_callback *callback,
                   void *data, struct wakeloop_watcher **result);
void watcher_free(struct wakeloop_watcher *watcher);
void watcher_post(struct wakeloop *loop, struct wakeloop_watcher *watcher, uint64_t count);
void watcher_retract(struct wakeloop *loop, struct wakeloop_watcher *watcher);
void loop_unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher);
int loop_set_priority(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority);
void dispatch(struct wakeloop *loop);

/* wake.c */
int loop_watch_wake(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                    struct wakeloop_watcher **result);
void loop_wake(struct wakeloop *loop, struct wakeloop_watcher *watcher);
void loop_stop(struct wakeloop *loop);
int announce_sleep(struct wakeloop *loop, int timeout_ms);
void rouse(struct wakeloop *loop);
void rouse_if_asleep(struct wakeloop *loop);
void await_senders(struct wakeloop *loop);
void collect_wakes(struct wakeloop *loop);
void accept_wake(struct wakeloop_watcher *watcher);

/* signal.c */
int loop_watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                      struct wakeloop_watcher **result);
void release_signal_watcher(struct wakeloop *loop, struct wakeloop_watcher *watcher);
bool is_child_watched(pid_t child);
void record_signal(int signal, void (*notify)(struct wakeloop *loop));
void post_signal(struct wakeloop *loop, int signal, uint64_t count);
void collect_caught(struct wakeloop *loop);
int reserve_signal(int signal, void (*handler)(int));
void unreserve_signal(int signal);
void reapply_mask(struct wakeloop *loop);
void restore_signals(struct wakeloop *loop);

/* mask.c */
uint64_t signal_bit(int signal);
int take_lowest_signal(uint64_t *signals);
void fill_signal_set(sigset_t *set, uint64_t signals);
bool set_blocked(int signal, bool blocked);
uint64_t take_pending(int signal);

/* child.c */
int loop_watch_child(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                     struct wakeloop_watcher **result);
bool reap_child(struct wakeloop_watcher *watcher, int *status);

/* descriptor.c */
int loop_watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                          wakeloop_callback *callback, void *data,
                          struct wakeloop_watcher **result);
int loop_set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest);
int register_own(struct wakeloop *loop, int descriptor, uint32_t events, enum found tag);
int register_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher);
void unmute_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher);
void release_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher);
int finish_wait(struct wakeloop *loop, const struct epoll_event *events, int count);

/* timer.c */
int loop_watch_timer(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                     struct wakeloop_watcher **result);
int loop_arm_timer(struct wakeloop *loop, struct wakeloop_watcher *watcher, int64_t delay,
                   int64_t interval);
void loop_cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *watcher);
int64_t loop_timer_remaining(struct wakeloop *loop, struct wakeloop_watcher *watcher);
void release_timer(struct wakeloop *loop, struct wakeloop_watcher *watcher);
int64_t next_deadline(struct wakeloop *loop);
void collect_timers(struct wakeloop *loop);
int64_t time_after(int64_t delay);
int64_t time_until(int64_t deadline);

/* bell.c */
int bell_open(struct wakeloop *loop);
void bell_close(struct wakeloop *loop);
void bell_ring(struct wakeloop *loop);

/* wake_signal.c */
int wake_signal_open(struct wakeloop *loop);
void wake_signal_close(struct wakeloop *loop);

#pragma GCC visibility pop

/* The entries that the five tables have in common. */
#define CORE_OPERATIONS                                                                            \
    .interface = WAKELOOP_INTERFACE, .version = WAKELOOP_VERSION,                                  \
    .promises = WAKELOOP_EVERY_PROMISE, .destroy = loop_destroy, .run = loop_run,                  \
    .run_for = loop_run_for, .run_once = loop_run_once, .stop = loop_stop,                         \
    .stop_on_signal = loop_stop_on_signal, .watch_signal = loop_watch_signal,                      \
    .watch_descriptor = loop_watch_descriptor, .watch_child = loop_watch_child,                    \
    .watch_timer = loop_watch_timer, .watch_wake = loop_watch_wake, .unwatch = loop_unwatch,       \
    .set_priority = loop_set_priority, .set_interest = loop_set_interest,                          \
    .arm_timer = loop_arm_timer, .cancel_timer = loop_cancel_timer,                                \
    .timer_remaining = loop_timer_remaining, .wake = loop_wake, .after_fork = loop_after_fork,     \
    .before_exec = loop_before_exec

#endif

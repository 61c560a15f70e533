/* One process does one kind of work on one loop, a round at a time, as bench.py asks. */
#ifndef WAKELOOP_BENCH_H
#define WAKELOOP_BENCH_H

#include "wakeloop.h"

#include <err.h>
#include <stdbool.h>
#include <stddef.h>

struct method {
    void (*prepare)(void); /* optional */
    void (*round)(void);
};

struct work {
    const char *name;
    bool sleeps; /* if so it is timed by the wall clock, and otherwise in its thread's CPU time */
    struct method on_loop;
    struct method floor; /* the same work on the kernel's calls alone */
};

extern const struct work drain_work, self_signal_work, signal_rally_work;
extern const struct work busy_wake_work, wake_rally_work;
extern const struct work restart_work, expire_work, dispatch_work;

extern const struct wakeloop_ops *ops; /* NULL for the floor */
extern struct wakeloop *loop;
extern long size;     /* of the work: live timers or descriptors; or CPUs, for a rally */
extern long wanted;   /* operations in this round */
extern long done;     /* and so far */
extern pid_t partner; /* a second process, if the work has one */

/* A round brackets what is to be measured with these. */
void start_clock(void);
void stop_clock(void);

/* Counts one operation. True if more are wanted; otherwise it stops the loop. */
bool advance(void);
void run_loop(void);
void create_loop(struct wakeloop **created);
/* Pins the calling thread to the `rank`th of the CPUs that the process was given. */
void pin(long rank);
/* Makes this process end with its parent, and lets the driver's strace attach to it. */
void join_driver(void);

/* Tells the driver that this loop or machine cannot do the work, unless `condition` holds. */
void require(bool condition, const char *otherwise);

static inline long must(long result, const char *call)
{
    if (result < 0)
        err(1, "%s gave %ld", call, result);
    return result;
}

#define MUST(call) must(call, #call)

#endif

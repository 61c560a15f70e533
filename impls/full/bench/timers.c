/* Timers, with `size` of them live throughout, each due at a random time an hour or two off. */
#include "bench/bench.h"

#include <stdlib.h>
#include <time.h>

#define HOUR INT64_C(3600000000000)

enum {
    EXPIRIES_PER_PASS = 50,
    RESTARTS_PER_PASS = 1000,
    STRIDE = 7919 /* a prime: a walk in such steps meets each timer in turn, far from the last */
};

static struct wakeloop_watcher **timers;
static long stride;

/* The same sequence for every loop, and too cheap to show in the result. */
static int64_t distant_time(void)
{
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + 1;
    return HOUR + (int64_t)(state >> 22);
}

static struct wakeloop_watcher *next_timer(void)
{
    static long index;
    index += stride;
    index -= index < size ? 0 : size;
    return timers[index];
}

static void arm_again(const struct wakeloop_event *event, void *data)
{
    struct wakeloop_watcher **timer = data;
    MUST(ops->arm_timer(loop, *timer, distant_time(), 0));
    done++;
}

static void prepare(void)
{
    require(ops->cancel_timer && ops->run_once, "has no timers");
    timers = calloc((size_t)size, sizeof *timers);
    require(timers, "out of memory");
    stride = STRIDE % size;
    create_loop(&loop);
    for (long index = 0; index < size; index++) {
        MUST(ops->watch_timer(loop, arm_again, &timers[index], &timers[index]));
        MUST(ops->arm_timer(loop, timers[index], distant_time(), 0));
    }
}

/* The passes make a loop pay for what it has put off until then. */
static void restart(void)
{
    start_clock();
    for (; done < wanted; done += RESTARTS_PER_PASS) {
        for (int turn = 0; turn < RESTARTS_PER_PASS; turn++) {
            struct wakeloop_watcher *timer = next_timer();
            ops->cancel_timer(loop, timer);
            MUST(ops->arm_timer(loop, timer, distant_time(), 0));
        }
        MUST(ops->run_once(loop, 0));
    }
    stop_clock();
}

/* One operation: a timer is made due, expires, and is started again by its callback. */
static void expire(void)
{
    start_clock();
    while (done < wanted) {
        long goal = done + EXPIRIES_PER_PASS;
        for (int turn = 0; turn < EXPIRIES_PER_PASS; turn++)
            MUST(ops->arm_timer(loop, next_timer(), 0, 0));
        while (done < goal)
            MUST(ops->run_once(loop, 0));
    }
    stop_clock();
}

/* A timer that is never early has to read the clock each time it is started. */
static void read_clock(int starts)
{
    struct timespec time;
    start_clock();
    for (; done < wanted; done++)
        for (int start = 0; start < starts; start++)
            clock_gettime(CLOCK_MONOTONIC, &time);
    stop_clock();
}

static void restart_bare(void)
{
    read_clock(1);
}

static void expire_bare(void)
{
    read_clock(2);
}

const struct work restart_work = {"restart", false, {prepare, restart}, {NULL, restart_bare}};
const struct work expire_work = {"expire", false, {prepare, expire}, {NULL, expire_bare}};

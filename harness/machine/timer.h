/* What the files that model timers share. */
#ifndef WAKECHECK_MACHINE_TIMER_H
#define WAKECHECK_MACHINE_TIMER_H

#include "machine/internal.h"

#define SECOND INT64_C(1000000000)

enum {
    MICROSECOND = 1000,
    READING_COST = MICROSECOND
};

struct clock {
    clockid_t id;
    struct process *process; /* whose processor time it counts; NULL for any other clock */
    struct thread *thread;   /* NULL if it counts all the threads */
};

enum timer_kind {
    TIMER_INTERVAL,
    TIMER_POSIX,
    TIMER_DESCRIPTOR,
    TIMER_SLEEP /* ends a sleep on a clock of processor time */
};

struct timer {
    enum timer_kind kind;
    struct process *process;
    uint64_t id; /* the timer's, the pipe's inode, or the sleeper's number */
    struct clock clock;
    int64_t deadline, interval; /* in the terms of clock_elapsed() */
    bool follows_wall;          /* the deadline was given as a reading of the wall clock */
    uint64_t expirations;       /* that the subject has yet to learn of */

    struct sigevent notice;
    int overrun;    /* of the signal that was taken last */
    bool is_unsent; /* its signal waits for another of the same number to be taken */

    int pipe;
    bool is_dormant; /* a timerfd that has expired, and has not been looked at since */
};

/* clock.c */

/* Whether it tells the time of day, and so can be set. */
bool clock_is_wall(clockid_t clock);
/* When its sleep ends, or NEVER. */
int64_t thread_deadline(const struct thread *thread);
/* Gives 0 or a negative errno. */
long clock_find(const struct machine *machine, struct thread *thread, clockid_t id,
                struct clock *clock);

/* usage.c */

/* Virtual time, or the processor time that the clock counts. */
int64_t clock_elapsed(const struct machine *machine, struct clock clock);
/* These two answer times() and getrusage(). */
long usage_times(struct machine *machine, struct thread *thread);
long usage_resources(struct machine *machine, struct thread *thread);
bool usage_counts(struct clock clock, const struct thread *thread);
/* The virtual time at which the threads that spin will have brought the clock to `reading`. */
int64_t usage_deadline(const struct machine *machine, struct clock clock, int64_t reading);

/* timers.c */

static inline struct timer *timer_at(const struct machine *machine, size_t index)
{
    return &g_array_index(machine->timers, struct timer, index);
}

struct timer *timer_add(struct machine *machine, struct timer timer);
struct timer *timer_find(const struct machine *machine, const struct process *process,
                         enum timer_kind kind, uint64_t id);
/* Counts the expirations up to now, and moves the deadline past them. */
void timer_forward(const struct machine *machine, struct timer *timer);
int64_t timer_remaining(const struct machine *machine, const struct timer *timer);

/* timer_signals.c */

/* Whether it can only add to the overrun of a signal that is still queued, which wakes nobody. */
bool timer_is_overrunning(const struct machine *machine, const struct timer *timer);
/* Gives the signal that it has queued, or 0. */
int timer_send(struct machine *machine, struct timer *timer);

/* timerfd.c */

/* Gives NULL, and a negative errno in `error`, if the descriptor is no timerfd. */
struct timer *timerfd_find(const struct machine *machine, const struct thread *thread,
                           uint64_t descriptor, long *error);
/* Makes it readable, with a new edge, or unreadable if it has no expirations. */
void timerfd_publish(struct machine *machine, const struct timer *timer);

#endif

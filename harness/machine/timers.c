/* The timers of a machine, of every kind, and when they expire. */
#include "machine/timer.h"

#include <unistd.h>

static void clear_timer(void *data)
{
    const struct timer *timer = data;

    if (timer->kind == TIMER_DESCRIPTOR)
        close(timer->pipe);
}

GArray *timers_new(void)
{
    GArray *timers = g_array_new(FALSE, FALSE, sizeof(struct timer));

    g_array_set_clear_func(timers, clear_timer);
    return timers;
}

struct timer *timer_add(struct machine *machine, struct timer timer)
{
    timer.deadline = NEVER;
    return timer_at(machine, g_array_append_val(machine->timers, timer)->len - 1);
}

struct timer *timer_find(const struct machine *machine, const struct process *process,
                         enum timer_kind kind, uint64_t id)
{
    for (size_t i = machine->timers->len; i-- > 0;) {
        struct timer *timer = timer_at(machine, i);

        if (timer->kind == kind && timer->id == id &&
            (kind == TIMER_DESCRIPTOR || timer->process == process))
            return timer;
    }
    return NULL;
}

static bool is_running(const struct timer *timer)
{
    return timer->deadline != NEVER &&
           (timer->kind == TIMER_DESCRIPTOR ? !timer->is_dormant
                                            : timer->process->thread_count > 0);
}

/* In virtual time. */
static int64_t expiry_of(const struct machine *machine, const struct timer *timer)
{
    if (!is_running(timer) || timer_is_overrunning(machine, timer))
        return NEVER;
    return timer->clock.process ? usage_deadline(machine, timer->clock, timer->deadline)
                                : timer->deadline;
}

int64_t timers_next(const struct machine *machine, bool of_clients)
{
    int64_t next = NEVER;

    for (size_t i = 0; i < machine->timers->len; i++)
        if (timer_at(machine, i)->process->is_client == of_clients)
            next = MIN(next, expiry_of(machine, timer_at(machine, i)));
    return next;
}

GArray *timers_deadlines(const struct machine *machine)
{
    GArray *deadlines = g_array_new(FALSE, FALSE, sizeof(struct deadline));

    for (size_t i = 0; i < machine->timers->len; i++) {
        const struct timer *timer = timer_at(machine, i);
        struct deadline deadline = {expiry_of(machine, timer), NULL, timer->interval,
                                    scramble(timer->interval) + timer->kind,
                                    timer->process->number};

        if (deadline.time != NEVER && !timer->process->is_client)
            g_array_append_val(deadlines, deadline);
    }
    return deadlines;
}

int64_t timers_usage_left(const struct machine *machine, const struct thread *thread)
{
    int64_t left = NEVER;

    for (size_t i = 0; i < machine->timers->len; i++) {
        const struct timer *timer = timer_at(machine, i);

        if (usage_counts(timer->clock, thread) && is_running(timer))
            left = MIN(left, timer_remaining(machine, timer));
    }
    return left;
}

int64_t timer_remaining(const struct machine *machine, const struct timer *timer)
{
    if (timer->deadline == NEVER)
        return 0;
    return MAX(timer->deadline - clock_elapsed(machine, timer->clock), 1);
}

void timer_forward(const struct machine *machine, struct timer *timer)
{
    int64_t now = clock_elapsed(machine, timer->clock);
    int64_t count = 1;

    timer->is_dormant = false;
    if (timer->deadline > now)
        return;
    if (timer->interval > 0)
        count += (now - timer->deadline) / timer->interval;
    timer->deadline =
        timer->interval > 0 ? time_after(timer->deadline, count * timer->interval) : NEVER;
    timer->expirations += count;
}

/* Gives the signal that it has queued, or 0. */
static int expire(struct machine *machine, struct timer *timer)
{
    timer_forward(machine, timer);
    if (timer->kind == TIMER_DESCRIPTOR) {
        timer->is_dormant = true;
        timerfd_publish(machine, timer);
    } else if (timer->kind == TIMER_SLEEP) {
        struct thread *sleeper = thread_at(machine, timer->id);

        if (sleeper->state == THREAD_ON_TIMER)
            sleeper->sleep.deadline = machine->now;
    } else if (timer->notice.sigev_notify != SIGEV_NONE) {
        return timer_send(machine, timer);
    }
    return 0;
}

void timers_fire(struct machine *machine)
{
    for (size_t i = 0; i < machine->timers->len; i++) {
        struct timer *timer = timer_at(machine, i);

        if (is_running(timer) && timer->deadline <= clock_elapsed(machine, timer->clock))
            machine_emit(machine, machine->current,
                         (struct event){EVENT_TIMER, .signal.number = expire(machine, timer)});
    }
}

void timers_after_exec(struct machine *machine, const struct process *process)
{
    for (size_t i = machine->timers->len; i-- > 0;)
        if (timer_at(machine, i)->kind == TIMER_POSIX && timer_at(machine, i)->process == process)
            g_array_remove_index(machine->timers, i);
}

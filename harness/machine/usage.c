/*
 * Processor time. A thread uses the virtual time that passes while it runs or spins, and none while
 * it sleeps or stalls.
 *
 * Calls and instructions take no virtual time, yet they must bring a timer of processor time
 * nearer. So they are charged for while such a timer is set. Instructions can be counted only by
 * stepping, so the timer itself decides whether they are, and never what the search happens to look
 * at.
 */
#include "machine/timer.h"

#include <sys/resource.h>
#include <sys/times.h>

enum {
    CALL_COST = 10 * MICROSECOND,
    SLICE_COST = 1000 * MICROSECOND,
    TICK = SECOND / 100,
};

bool usage_counts(struct clock clock, const struct thread *thread)
{
    return clock.process == thread->process && (!clock.thread || clock.thread == thread);
}

int64_t clock_elapsed(const struct machine *machine, struct clock clock)
{
    int64_t used = 0;

    if (!clock.process)
        return machine->now;
    for (size_t i = 0; i < machine->threads->len; i++)
        if (usage_counts(clock, thread_at(machine, i)))
            used += thread_at(machine, i)->usage;
    return used;
}

int64_t usage_deadline(const struct machine *machine, struct clock clock, int64_t reading)
{
    int64_t left = reading - clock_elapsed(machine, clock);
    int64_t spinners = 0;

    for (size_t i = 0; i < machine->threads->len; i++)
        spinners += usage_counts(clock, thread_at(machine, i)) &&
                    thread_at(machine, i)->state == THREAD_PARKED;
    return spinners ? time_after(machine->now, (left + spinners - 1) / spinners) : NEVER;
}

void usage_note_call(struct machine *machine, struct thread *thread)
{
    if (timers_usage_left(machine, thread) == NEVER)
        return;
    thread->usage += CALL_COST;
    timers_fire(machine);
}

bool usage_needs_steps(const struct machine *machine, const struct thread *thread)
{
    return timers_usage_left(machine, thread) <
           (int64_t)SLICE_COST * (STRETCH_LIMIT / USAGE_SLICE - 1);
}

bool usage_note_slice(struct machine *machine, struct thread *thread)
{
    bool expires = timers_usage_left(machine, thread) <= SLICE_COST;

    if (!usage_needs_steps(machine, thread))
        return false;
    thread->usage += SLICE_COST;
    timers_fire(machine);
    return expires;
}

/* What its descendants that have ended used. */
static int64_t used_by_children(const struct machine *machine, const struct process *process)
{
    int64_t used = 0;

    for (size_t i = 0; i < machine->threads->len; i++) {
        const struct process *child = thread_at(machine, i)->process;

        while (child->thread_count == 0 && child->parent && child->parent != process)
            child = child->parent;
        if (child->thread_count == 0 && child->parent == process)
            used += thread_at(machine, i)->usage;
    }
    return used;
}

long usage_times(struct machine *machine, struct thread *thread)
{
    uint64_t address = thread->call.arguments[0];
    const struct tms times = {
        .tms_utime = clock_elapsed(machine, (struct clock){.process = thread->process}) / TICK,
        .tms_cutime = used_by_children(machine, thread->process) / TICK,
    };

    if (address && !call_write(machine, thread, address, &times, sizeof times))
        return -EFAULT;
    return (machine->now - clock_from(machine, CLOCK_MONOTONIC, 0)) / TICK;
}

long usage_resources(struct machine *machine, struct thread *thread)
{
    int who = (int)thread->call.arguments[0];
    struct clock clock = {0, thread->process, who == RUSAGE_THREAD ? thread : NULL};
    int64_t used = who == RUSAGE_CHILDREN ? used_by_children(machine, thread->process)
                                          : clock_elapsed(machine, clock);
    const struct rusage usage = {.ru_utime = {used / SECOND, used % SECOND / MICROSECOND}};

    if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN)
        return -EINVAL;
    return call_write(machine, thread, thread->call.arguments[1], &usage, sizeof usage) ? 0
                                                                                        : -EFAULT;
}

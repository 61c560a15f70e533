/* Virtual time. It passes when nothing can move, and by a little at each reading. */
#include "machine/internal.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/times.h>

#define SECOND INT64_C(1000000000)

enum {
    READING_COST = 1000,
    MICROSECOND = 1000,
    COARSE_RESOLUTION = 4000000, /* a kernel built with HZ=250 */
    TICKS_PER_SECOND = 100
};

static int64_t offset_of(clockid_t clock)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
        return 1767225600 * SECOND; /* 2026-01-01 */
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
        return 0;
    default:
        return 1000 * SECOND;
    }
}

static int64_t resolution_of(clockid_t clock)
{
    bool coarse = clock == CLOCK_REALTIME_COARSE || clock == CLOCK_MONOTONIC_COARSE;

    return coarse ? COARSE_RESOLUTION : 1;
}

static int64_t reading_of(const struct machine *machine, clockid_t clock)
{
    return machine->now - machine->now % resolution_of(clock) + offset_of(clock);
}

int64_t clock_from(clockid_t clock, int64_t reading)
{
    return reading == NEVER ? NEVER : reading - offset_of(clock);
}

int64_t time_read(struct machine *machine, struct thread *thread, uint64_t address, int64_t unit)
{
    int64_t parts[2];

    if (!call_read(machine, thread, address, parts, sizeof parts))
        return -EFAULT;
    /* select() carries surplus microseconds over. */
    if (parts[0] < 0 || parts[1] < 0 || parts[1] >= (unit == 1 ? SECOND : INT32_MAX))
        return -EINVAL;
    return parts[0] > NEVER / 2 / SECOND ? NEVER : parts[0] * SECOND + parts[1] * unit;
}

bool time_write(struct machine *machine, struct thread *thread, uint64_t address, int64_t unit,
                int64_t time)
{
    const int64_t parts[2] = {time / SECOND, time % SECOND / unit};

    return call_write(machine, thread, address, parts, sizeof parts);
}

void machine_advance(struct machine *machine, int64_t until)
{
    if (until - machine->now > READING_COST)
        machine_emit(machine, machine->current, (struct event){.type = EVENT_TIME_PASSES});
    machine->now = MAX(machine->now, until);
    timers_fire(machine);
    uring_expire(machine);
}

void model_clock(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    clockid_t clock = (clockid_t)arguments[0];
    int64_t real = reading_of(machine, CLOCK_REALTIME);
    int64_t seconds = real / SECOND;
    const struct tms none = {0};
    long result = 0;
    bool stored = true;

    if (thread->call.number == SYS_clock_gettime) {
        stored = time_write(machine, thread, arguments[1], 1, reading_of(machine, clock));
    } else if (thread->call.number == SYS_clock_getres) {
        stored =
            !arguments[1] || time_write(machine, thread, arguments[1], 1, resolution_of(clock));
    } else if (thread->call.number == SYS_gettimeofday) {
        stored =
            (!arguments[0] || time_write(machine, thread, arguments[0], MICROSECOND, real)) &&
            (!arguments[1] || call_write(machine, thread, arguments[1], &none, 2 * sizeof(int)));
    } else if (thread->call.number == SYS_time) {
        stored =
            !arguments[0] || call_write(machine, thread, arguments[0], &seconds, sizeof seconds);
        result = seconds;
    } else {
        stored = !arguments[0] || call_write(machine, thread, arguments[0], &none, sizeof none);
        result = reading_of(machine, CLOCK_MONOTONIC) / (SECOND / TICKS_PER_SECOND);
    }
    machine_return(machine, thread, stored ? result : -EFAULT);
    machine_advance(machine, machine->now + READING_COST);
}

static bool is_absolute(const struct call *call)
{
    return call->number == SYS_clock_nanosleep && (call->arguments[1] & TIMER_ABSTIME);
}

/* The time asked for, and then the place for what remains of it. */
static const uint64_t *sleep_arguments(const struct call *call)
{
    return call->arguments + (call->number == SYS_clock_nanosleep ? 2 : 0);
}

void model_nanosleep(struct machine *machine, struct thread *thread)
{
    const struct call *call = &thread->call;
    int64_t time = time_read(machine, thread, sleep_arguments(call)[0], 1);
    int64_t deadline = is_absolute(call) ? clock_from((clockid_t)call->arguments[0], time)
                                         : time_after(machine->now, time);

    if (time < 0) {
        machine_return(machine, thread, time);
    } else if (deadline <= machine->now) {
        machine_return(machine, thread, 0);
        sleep_note_turn(machine, thread, 1, true);
    } else {
        sleep_virtually(machine, thread, THREAD_ON_TIMER, deadline);
    }
}

void clock_report_remaining(struct machine *machine, struct thread *thread)
{
    uint64_t address = sleep_arguments(&thread->call)[1];

    if (address && !is_absolute(&thread->call))
        time_write(machine, thread, address, 1, thread->sleep.deadline - machine->now);
}

void model_usage(struct machine *machine, struct thread *thread)
{
    static const struct rusage none;

    machine_return(
        machine, thread,
        call_write(machine, thread, thread->call.arguments[1], &none, sizeof none) ? 0 : -EFAULT);
}

static int64_t deadline_of(const struct thread *thread)
{
    bool sleeps = thread->state == THREAD_IN_KERNEL || thread->state == THREAD_ON_TIMER ||
                  thread->state == THREAD_ON_FUTEX;

    return sleeps && !thread->process->is_stopped ? thread->sleep.deadline : NEVER;
}

int64_t machine_next_deadline(const struct machine *machine)
{
    int64_t next = timers_next(machine);
    int64_t in_rings = uring_next_deadline(machine);

    next = MIN(next, in_rings);
    for (size_t i = 0; i < machine->threads->len; i++)
        next = MIN(next, deadline_of(thread_at(machine, i)));
    return next;
}

GArray *machine_deadlines(const struct machine *machine)
{
    GArray *deadlines = timers_deadlines(machine);

    uring_add_deadlines(machine, deadlines);
    for (size_t i = 0; i < machine->threads->len; i++) {
        struct deadline deadline = {deadline_of(thread_at(machine, i)), thread_at(machine, i), 0};

        if (deadline.time != NEVER)
            g_array_append_val(deadlines, deadline);
    }
    return deadlines;
}

void clock_note_deadline(struct machine *machine, struct thread *thread, int64_t deadline)
{
    if (deadline != NEVER && deadline > machine->now)
        machine_emit(machine, thread, (struct event){EVENT_DEADLINE, .sleep.until = deadline});
}

bool call_reads_clock(long number)
{
    return syscall_row(number)->model == model_clock;
}

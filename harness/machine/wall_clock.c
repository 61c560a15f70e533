/* Setting the wall clock. A deadline given as a time of day moves with it, and a delay does not. */
#include "machine/timer.h"

#include <linux/futex.h>
#include <sys/syscall.h>

static bool sleeps_until_time_of_day(const struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;

    if (thread_deadline(thread) == NEVER)
        return false;
    if (thread->call.number == SYS_clock_nanosleep)
        return (arguments[1] & TIMER_ABSTIME) && clock_is_wall((clockid_t)arguments[0]);
    return thread->call.number == SYS_futex && (arguments[1] & FUTEX_CLOCK_REALTIME);
}

void machine_step_wall_clock(struct machine *machine, int64_t step)
{
    machine->wall_step += step;
    for (size_t i = 0; i < machine->timers->len; i++) {
        struct timer *timer = timer_at(machine, i);

        if (timer->follows_wall && timer->deadline != NEVER)
            timer->deadline -= step;
    }
    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (sleeps_until_time_of_day(thread))
            thread->sleep.deadline = MAX(thread->sleep.deadline - step, machine->now);
    }
    timers_fire(machine);
}

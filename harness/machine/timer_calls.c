/* The calls that make, set and read timers. Each checks its arguments in the kernel's order. */
#include "machine/timer.h"

#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* In memory this is two timespecs, or two timevals. */
struct setting {
    int64_t interval, value;
};

static long read_setting(struct machine *machine, struct thread *thread, uint64_t address,
                         int64_t unit, struct setting *setting)
{
    struct itimerspec given;

    if (!call_read(machine, thread, address, &given, sizeof given))
        return -EFAULT;
    if (MAX(given.it_interval.tv_nsec, given.it_value.tv_nsec) >= SECOND / unit)
        return -EINVAL;
    setting->interval = time_read(machine, thread, address, unit);
    setting->value = time_read(machine, thread, address + sizeof given.it_interval, unit);
    return MIN(MIN(setting->interval, setting->value), 0);
}

static long write_setting(struct machine *machine, struct thread *thread, uint64_t address,
                          const struct timer *timer)
{
    int64_t unit = timer->kind == TIMER_INTERVAL ? MICROSECOND : 1;
    int64_t left = timer_remaining(machine, timer);

    return time_write(machine, thread, address, unit, timer->interval) &&
                   time_write(machine, thread, address + sizeof(struct timespec), unit,
                              left ? MAX(left, unit) : 0)
               ? 0
               : -EFAULT;
}

/* The timer is set even if its old setting cannot be stored. */
static long set(struct machine *machine, struct thread *thread, struct timer *timer,
                struct setting setting, bool absolute, uint64_t old)
{
    bool keeps_interval = setting.value || timer->kind == TIMER_DESCRIPTOR ||
                          (timer->kind == TIMER_INTERVAL && timer->clock.process);
    long result = old ? write_setting(machine, thread, old, timer) : 0;

    timer->interval = keeps_interval ? setting.interval : 0;
    timer->expirations = timer->overrun = 0;
    timer->is_unsent = false;
    timer->follows_wall = absolute && clock_is_wall(timer->clock.id);
    if (setting.value == 0)
        timer->deadline = NEVER;
    else if (absolute)
        timer->deadline = clock_from(machine, timer->clock.id, setting.value);
    else
        timer->deadline = time_after(clock_elapsed(machine, timer->clock), setting.value);
    if (timer->kind == TIMER_DESCRIPTOR)
        timerfd_publish(machine, timer);
    if (!timer->clock.process)
        clock_note_deadline(machine, thread, timer->deadline);
    timers_fire(machine);
    return result;
}

/* NULL if there is no such kind. */
static struct timer *interval_timer(struct machine *machine, const struct thread *thread, int which)
{
    static const int signals[] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    struct process *process = thread->process;
    struct timer *timer = timer_find(machine, process, TIMER_INTERVAL, which);

    if (timer || (size_t)which >= G_N_ELEMENTS(signals))
        return timer;
    return timer_add(machine, (struct timer){TIMER_INTERVAL, process, which,
                                             .clock.process = which == ITIMER_REAL ? NULL : process,
                                             .notice.sigev_signo = signals[which]});
}

static long set_alarm(struct machine *machine, struct thread *thread, unsigned seconds)
{
    struct timer *timer = interval_timer(machine, thread, ITIMER_REAL);
    int64_t left = timer_remaining(machine, timer);

    set(machine, thread, timer, (struct setting){0, seconds * SECOND}, false, 0);
    return left > 0 ? MAX((left + SECOND / 2) / SECOND, 1) : 0;
}

static long answer_interval(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    struct timer *timer = interval_timer(machine, thread, (int)arguments[0]);
    struct setting setting = {0};
    long error = 0;

    if (thread->call.number == SYS_getitimer)
        return timer ? write_setting(machine, thread, arguments[1], timer) : -EINVAL;
    if (arguments[1])
        error = read_setting(machine, thread, arguments[1], MICROSECOND, &setting);
    if (error || !timer)
        return error ? error : -EINVAL;
    return set(machine, thread, timer, setting, false, arguments[2]);
}

/* The kernel says whether it has timers on that clock, by making one for the harness. */
static long try_clock(clockid_t clock)
{
    struct sigevent silent = {.sigev_notify = SIGEV_NONE};
    int id = 0;

    if (syscall(SYS_timer_create, clock, &silent, &id) != 0)
        return -errno;
    return syscall(SYS_timer_delete, id);
}

static bool is_valid_notice(const struct machine *machine, const struct timer *timer)
{
    const struct sigevent *notice = &timer->notice;

    if (notice->sigev_notify == SIGEV_THREAD_ID) {
        const struct thread *target =
            thread_find(machine, identity_resolve(machine, notice->_sigev_un._tid));

        if (!target || target->process != timer->process || target->state == THREAD_GONE)
            return false;
    } else if (notice->sigev_notify != SIGEV_SIGNAL && notice->sigev_notify != SIGEV_THREAD) {
        return notice->sigev_notify == SIGEV_NONE;
    }
    return notice->sigev_signo > 0 && notice->sigev_signo < NSIG;
}

static long create_posix(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    clockid_t clock = (clockid_t)arguments[0];
    int id = thread->process->next_timer;
    struct timer timer = {TIMER_POSIX, thread->process, id,
                          .notice = {.sigev_signo = SIGALRM, .sigev_value.sival_int = id}};
    long error = 0;

    if (arguments[1] &&
        !call_read(machine, thread, arguments[1], &timer.notice, sizeof timer.notice))
        return -EFAULT;
    error = clock < 0 ? 0 : try_clock(clock);
    if (error)
        return error;
    thread->process->next_timer++;
    if (!is_valid_notice(machine, &timer))
        return -EINVAL;
    if (!call_write(machine, thread, arguments[2], &id, sizeof id))
        return -EFAULT;
    error = clock_find(machine, thread, clock, &timer.clock);
    if (!error)
        timer_add(machine, timer);
    return error;
}

static long answer_posix(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    long number = thread->call.number;
    struct timer *timer = timer_find(machine, thread->process, TIMER_POSIX, (uint32_t)arguments[0]);
    struct setting setting = {0};
    long error = 0;

    if (number == SYS_timer_settime)
        error = arguments[2] ? read_setting(machine, thread, arguments[2], 1, &setting) : -EINVAL;
    if (error || !timer)
        return error ? error : -EINVAL;
    if (number == SYS_timer_settime)
        return set(machine, thread, timer, setting, arguments[1] & TIMER_ABSTIME, arguments[3]);
    if (number == SYS_timer_gettime)
        return write_setting(machine, thread, arguments[1], timer);
    if (number == SYS_timer_getoverrun)
        return timer->overrun;
    g_array_remove_index(machine->timers, timer - timer_at(machine, 0));
    return 0;
}

static long answer_descriptor(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    bool sets = thread->call.number == SYS_timerfd_settime;
    struct setting setting = {0};
    long error = sets ? read_setting(machine, thread, arguments[2], 1, &setting) : 0;
    struct timer *timer = NULL;

    if (!error && sets && ((int)arguments[1] & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)))
        return -EINVAL;
    if (!error)
        timer = timerfd_find(machine, thread, arguments[0], &error);
    if (!timer)
        return error;
    if (timer->is_dormant)
        timer_forward(machine, timer);
    return sets ? set(machine, thread, timer, setting, arguments[1] & TFD_TIMER_ABSTIME,
                      arguments[3])
                : write_setting(machine, thread, arguments[1], timer);
}

static long answer(struct machine *machine, struct thread *thread)
{
    switch (thread->call.number) {
    case SYS_alarm:
        return set_alarm(machine, thread, (unsigned)thread->call.arguments[0]);
    case SYS_setitimer:
    case SYS_getitimer:
        return answer_interval(machine, thread);
    case SYS_timerfd_settime:
    case SYS_timerfd_gettime:
        return answer_descriptor(machine, thread);
    case SYS_timer_create:
        return create_posix(machine, thread);
    default:
        return answer_posix(machine, thread);
    }
}

void model_timer(struct machine *machine, struct thread *thread)
{
    machine_return(machine, thread, answer(machine, thread));
}

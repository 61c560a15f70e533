/*
 * Interval timers, POSIX timers and timerfds, on virtual time. A timerfd is really a pipe, into
 * which the harness writes the count of expirations.
 */
#include "machine/internal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum timer_kind {
    TIMER_INTERVAL,
    TIMER_POSIX,
    TIMER_DESCRIPTOR
};

struct timer {
    enum timer_kind kind;
    struct process *process;
    uint64_t id; /* the timer's, or the pipe's inode */
    clockid_t clock;
    int64_t deadline, interval;
    struct sigevent notice;
    int overrun;
    int pipe;
};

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

static struct timer *timer_at(const struct machine *machine, size_t index)
{
    return &g_array_index(machine->timers, struct timer, index);
}

static struct timer *add(struct machine *machine, struct timer timer)
{
    timer.deadline = NEVER;
    return timer_at(machine, g_array_append_val(machine->timers, timer)->len - 1);
}

static struct timer *find(const struct machine *machine, const struct thread *thread,
                          enum timer_kind kind, uint64_t id)
{
    for (size_t i = machine->timers->len; i-- > 0;) {
        struct timer *timer = timer_at(machine, i);

        if (timer->kind == kind && timer->id == id &&
            (kind == TIMER_DESCRIPTOR || timer->process == thread->process))
            return timer;
    }
    return NULL;
}

static bool is_live(const struct timer *timer)
{
    return timer->kind == TIMER_DESCRIPTOR || timer->process->thread_count > 0;
}

int64_t timers_next(const struct machine *machine)
{
    int64_t next = NEVER;

    for (size_t i = 0; i < machine->timers->len; i++)
        if (is_live(timer_at(machine, i)))
            next = MIN(next, timer_at(machine, i)->deadline);
    return next;
}

GArray *timers_deadlines(const struct machine *machine)
{
    GArray *deadlines = g_array_new(FALSE, FALSE, sizeof(struct deadline));

    for (size_t i = 0; i < machine->timers->len; i++) {
        const struct timer *timer = timer_at(machine, i);
        struct deadline deadline = {timer->deadline, NULL, scramble(timer->interval) + timer->kind};

        if (is_live(timer) && timer->deadline != NEVER)
            g_array_append_val(deadlines, deadline);
    }
    return deadlines;
}

static uint64_t take_count(const struct timer *timer)
{
    uint64_t count = 0;

    return read(timer->pipe, &count, sizeof count) == sizeof count ? count : 0;
}

/* A POSIX timer has one signal in the queue at most. */
static bool is_queued(const struct machine *machine, const struct timer *timer)
{
    const struct thread *thread = process_live_thread(machine, timer->process);

    if (timer->notice.sigev_notify == SIGEV_THREAD_ID)
        thread = thread_find(machine, identity_resolve(machine, timer->notice._sigev_un._tid));
    return timer->kind == TIMER_POSIX && thread &&
           tracee_has_timer_signal(&thread->tracee, (int)timer->id);
}

/* Gives the signal that it has queued, or 0. */
static int notify(struct machine *machine, struct timer *timer, uint64_t count)
{
    siginfo_t info = {.si_signo = timer->notice.sigev_signo, .si_code = SI_TIMER};

    if (timer->kind == TIMER_DESCRIPTOR) {
        count += take_count(timer);
        if (write(timer->pipe, &count, sizeof count) < 0)
            machine_give_up(machine, "cannot make a timerfd ready: %s", g_strerror(errno));
        return 0;
    }
    if (timer->notice.sigev_notify == SIGEV_NONE)
        return 0;
    if (is_queued(machine, timer)) {
        timer->overrun = (int)MIN(timer->overrun + count, INT32_MAX);
        return 0;
    }
    timer->overrun = (int)MIN(count - 1, INT32_MAX);
    info.si_timerid = timer->kind == TIMER_POSIX ? (int)timer->id : -1;
    info.si_value = timer->notice.sigev_value;
    if (timer->notice.sigev_notify == SIGEV_THREAD_ID)
        syscall(SYS_rt_tgsigqueueinfo, timer->process->pid,
                identity_resolve(machine, timer->notice._sigev_un._tid), info.si_signo, &info);
    else
        syscall(SYS_rt_sigqueueinfo, timer->process->pid, info.si_signo, &info);
    signals_note(machine, timer->process, info.si_signo, false);
    return info.si_signo;
}

void timers_fire(struct machine *machine)
{
    for (size_t i = 0; i < machine->timers->len; i++) {
        struct timer *timer = timer_at(machine, i);
        int64_t count = 1;

        if (timer->deadline > machine->now || !is_live(timer))
            continue;
        if (timer->interval > 0)
            count += (machine->now - timer->deadline) / timer->interval;
        timer->deadline =
            timer->interval > 0 ? time_after(timer->deadline, count * timer->interval) : NEVER;
        machine_emit(machine, machine->current,
                     (struct event){EVENT_TIMER, .signal.number = notify(machine, timer, count)});
    }
}

void timers_after_exec(struct machine *machine, const struct process *process)
{
    for (size_t i = machine->timers->len; i-- > 0;)
        if (timer_at(machine, i)->kind == TIMER_POSIX && timer_at(machine, i)->process == process)
            g_array_remove_index(machine->timers, i);
}

void timers_report_overrun(const struct machine *machine, struct thread *thread, int id,
                           uint64_t address)
{
    const struct timer *timer = find(machine, thread, TIMER_POSIX, id);

    if (timer)
        memory_write(memory_of(thread), address, &timer->overrun, sizeof timer->overrun);
}

/* Virtual processors use no time, so the timers of these clocks never expire. */
static bool counts_processor_time(clockid_t clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

static int64_t remaining(const struct machine *machine, const struct timer *timer)
{
    return timer->deadline == NEVER ? 0 : MAX(timer->deadline - machine->now, 1);
}

/* Settings are an interval followed by a value, as two timespecs or two timevals. */
static long get(struct machine *machine, struct thread *thread, const struct timer *timer,
                uint64_t address)
{
    int64_t unit = timer->kind == TIMER_INTERVAL ? 1000 : 1;

    return !address || (time_write(machine, thread, address, unit, timer->interval) &&
                        time_write(machine, thread, address + sizeof(struct timespec), unit,
                                   remaining(machine, timer)))
               ? 0
               : -EFAULT;
}

static long set(struct machine *machine, struct thread *thread, struct timer *timer, bool absolute,
                const uint64_t settings[2])
{
    int64_t unit = timer->kind == TIMER_INTERVAL ? 1000 : 1;
    int64_t interval = time_read(machine, thread, settings[0], unit);
    int64_t value = time_read(machine, thread, settings[0] + sizeof(struct timespec), unit);
    long failure = MIN(MIN(interval, value), 0);

    if (!failure)
        failure = get(machine, thread, timer, settings[1]);
    if (failure)
        return failure;
    if (timer->kind == TIMER_DESCRIPTOR)
        take_count(timer);
    timer->interval = interval;
    timer->deadline = absolute ? clock_from(timer->clock, value) : time_after(machine->now, value);
    if (value == 0 || counts_processor_time(timer->clock))
        timer->deadline = NEVER;
    clock_note_deadline(machine, thread, timer->deadline);
    timers_fire(machine);
    return 0;
}

static struct timer *interval_timer(struct machine *machine, const struct thread *thread)
{
    struct timer *timer = find(machine, thread, TIMER_INTERVAL, ITIMER_REAL);

    return timer ? timer
                 : add(machine, (struct timer){TIMER_INTERVAL, thread->process, ITIMER_REAL,
                                               .notice.sigev_signo = SIGALRM});
}

static long set_alarm(struct machine *machine, struct thread *thread, unsigned seconds)
{
    const int64_t second = 1000000000;
    struct timer *timer = interval_timer(machine, thread);
    int64_t left = remaining(machine, timer);

    timer->interval = 0;
    timer->deadline = seconds ? machine->now + seconds * second : NEVER;
    clock_note_deadline(machine, thread, timer->deadline);
    return left > 0 ? MAX((left + second / 2) / second, 1) : 0;
}

static long create_posix(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    int id = 0;
    struct timer timer = {TIMER_POSIX, thread->process, .clock = (clockid_t)arguments[0]};

    while (find(machine, thread, TIMER_POSIX, id))
        id++;
    timer.id = id;
    timer.notice = (struct sigevent){.sigev_signo = SIGALRM, .sigev_value.sival_int = id};
    if ((arguments[1] &&
         !call_read(machine, thread, arguments[1], &timer.notice, sizeof timer.notice)) ||
        !call_write(machine, thread, arguments[2], &id, sizeof id))
        return -EFAULT;
    if (timer.notice.sigev_notify != SIGEV_NONE &&
        (timer.notice.sigev_signo < 1 || timer.notice.sigev_signo >= NSIG))
        return -EINVAL;
    add(machine, timer);
    return 0;
}

static uint64_t inode_of(const struct thread *thread, uint64_t descriptor)
{
    g_autofree char *path = descriptor_path(thread, descriptor);
    struct stat status;

    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

bool timers_own(const struct machine *machine, const struct thread *thread, int descriptor)
{
    return find(machine, thread, TIMER_DESCRIPTOR, inode_of(thread, descriptor));
}

void model_timerfd_create(struct machine *machine, struct thread *thread)
{
    int ends[2] = {0};
    uint64_t scratch = call_scratch(thread, ends, sizeof ends);
    struct call call = {SYS_pipe2, .arguments = {scratch, thread->call.arguments[1]}};
    struct timer timer = {TIMER_DESCRIPTOR, .clock = (clockid_t)thread->call.arguments[0]};
    g_autofree char *path = NULL;

    if (!call_really(machine, thread, &call, false))
        return;
    if (call.result < 0) {
        machine_return(machine, thread, call.result);
        return;
    }
    memory_read(memory_of(thread), scratch, ends, sizeof ends);
    path = descriptor_path(thread, ends[1]);
    timer.id = inode_of(thread, ends[0]);
    timer.pipe = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (timer.pipe < 0)
        machine_give_up(machine, "cannot stand in for a timerfd: %s", g_strerror(errno));
    add(machine, timer);
    call = (struct call){SYS_close, .arguments = {ends[1]}};
    if (call_really(machine, thread, &call, false))
        machine_return(machine, thread, ends[0]);
}

static long answer(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    long number = thread->call.number;
    struct timer *timer = NULL;

    if (number == SYS_timer_create)
        return create_posix(machine, thread);
    if (number == SYS_alarm)
        return set_alarm(machine, thread, (unsigned)arguments[0]);
    if (number == SYS_setitimer || number == SYS_getitimer) {
        struct timer unused = {TIMER_INTERVAL, .clock = CLOCK_PROCESS_CPUTIME_ID,
                               .deadline = NEVER};

        timer = (int)arguments[0] == ITIMER_REAL ? interval_timer(machine, thread) : &unused;
        return number == SYS_getitimer ? get(machine, thread, timer, arguments[1])
                                       : set(machine, thread, timer, false, &arguments[1]);
    }
    timer = number == SYS_timerfd_settime || number == SYS_timerfd_gettime
                ? find(machine, thread, TIMER_DESCRIPTOR, inode_of(thread, arguments[0]))
                : find(machine, thread, TIMER_POSIX, (uint32_t)arguments[0]);
    if (!timer)
        return -EINVAL;
    if (number == SYS_timer_getoverrun)
        return timer->overrun;
    if (number == SYS_timer_delete) {
        g_array_remove_index(machine->timers, timer - timer_at(machine, 0));
        return 0;
    }
    if (number == SYS_timerfd_gettime || number == SYS_timer_gettime)
        return get(machine, thread, timer, arguments[1]);
    return set(machine, thread, timer, arguments[1] & TFD_TIMER_ABSTIME, &arguments[2]);
}

void model_timer(struct machine *machine, struct thread *thread)
{
    machine_return(machine, thread, answer(machine, thread));
}

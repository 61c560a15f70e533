/*
 * The signals of timers. Linux settles what one says when it is taken, and not when it is sent: it
 * counts the overruns then, and drops the signal if its timer has been set again or deleted. So the
 * harness queues a marked signal, and rewrites it on each of the three ways out of the queue: to a
 * handler, to sigtimedwait, and to a signalfd.
 */
#include "machine/timer.h"

#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    MARK = -0x77616b65, /* in place of the overrun */
    NO_ID = -1,         /* of an interval timer */
};

/* Since 6.13, Linux drops the signal of a timer that has been set again or deleted. */
static bool timer_signals_go_stale(void)
{
    struct utsname system;

    return uname(&system) == 0 && strverscmp(system.release, "6.13") >= 0;
}

static struct thread *target_of(const struct machine *machine, const struct timer *timer)
{
    struct thread *thread =
        timer->notice.sigev_notify == SIGEV_THREAD_ID
            ? thread_find(machine, identity_resolve(machine, timer->notice._sigev_un._tid))
            : process_live_thread(machine, timer->process);

    return thread && thread->state != THREAD_GONE ? thread : NULL;
}

bool timer_is_overrunning(const struct machine *machine, const struct timer *timer)
{
    const struct thread *target =
        timer->kind == TIMER_POSIX && timer->expirations > 1 ? target_of(machine, timer) : NULL;

    return target && tracee_has_timer_signal(&target->tracee, (int)timer->id);
}

int timer_send(struct machine *machine, struct timer *timer)
{
    const struct thread *target = target_of(machine, timer);
    bool is_posix = timer->kind == TIMER_POSIX;
    siginfo_t info = {.si_signo = timer->notice.sigev_signo, .si_code = SI_TIMER};

    timer->is_unsent = false;
    /* A POSIX timer has one signal in the queue at most. */
    if (!target || (is_posix && tracee_has_timer_signal(&target->tracee, (int)timer->id)))
        return 0;
    /* ITIMER_REAL is restarted when its signal is taken, and an ignored one never is. */
    if (!is_posix && timer->id == ITIMER_REAL &&
        (timer->process->ignored & ~target->mask & signal_bit(SIGALRM)))
        timer->deadline = NEVER;
    info.si_timerid = is_posix ? (int)timer->id : NO_ID;
    info.si_overrun = MARK;
    info.si_value = timer->notice.sigev_value;
    if (timer->notice.sigev_notify == SIGEV_THREAD_ID)
        syscall(SYS_rt_tgsigqueueinfo, timer->process->pid, target->tracee.cpu.tid, info.si_signo,
                &info);
    else
        syscall(SYS_rt_sigqueueinfo, timer->process->pid, info.si_signo, &info);
    /* Ours merges with a pending signal of its number, as that of a real timer would not. */
    timer->is_unsent = is_posix && !tracee_has_timer_signal(&target->tracee, (int)timer->id);
    timer->process->has_timer_signals = true;
    signals_note(machine, timer->process, info.si_signo, false);
    return info.si_signo;
}

/* False if Linux would have dropped the signal. */
static bool rewrite(const struct machine *machine, const struct process *process, siginfo_t *info)
{
    struct timer *timer = NULL;

    if (info->si_code != SI_TIMER || info->si_overrun != MARK)
        return true;
    if (info->si_timerid == NO_ID) {
        *info = (siginfo_t){.si_signo = info->si_signo, .si_code = SI_KERNEL};
        return true;
    }
    info->si_overrun = 0;
    timer = timer_find(machine, process, TIMER_POSIX, info->si_timerid);
    if (!timer || !timer->expirations)
        return !timer_signals_go_stale();
    info->si_overrun = timer->overrun = (int)MIN(timer->expirations - 1, INT32_MAX);
    timer->expirations = 0;
    return true;
}

static bool take(struct machine *machine, const struct process *process, siginfo_t *info)
{
    bool counts = rewrite(machine, process, info);

    for (size_t i = 0; i < machine->timers->len; i++) {
        struct timer *timer = timer_at(machine, i);

        if (timer->is_unsent && timer->process == process &&
            timer->notice.sigev_signo == info->si_signo)
            timer_send(machine, timer);
    }
    return counts;
}

bool timers_before_delivery(struct machine *machine, struct thread *thread)
{
    siginfo_t info;

    if (!thread->process->has_timer_signals)
        return true;
    info = tracee_signal_info(&thread->tracee);
    if (!take(machine, thread->process, &info))
        return false;
    tracee_set_signal_info(&thread->tracee, &info);
    return true;
}

void timers_before_call(struct thread *thread, struct call *call)
{
    siginfo_t info;

    /* We must see the siginfo, even if the caller cannot. It goes below the scratch copy of the
     * timeout. */
    if (thread->process->has_timer_signals && call->number == SYS_rt_sigtimedwait &&
        !memory_read(memory_of(thread), call->arguments[1], &info, sizeof info))
        call->arguments[1] = cpu_sp(cpu_of(thread)) - CPU_RED_ZONE - 2 * sizeof(siginfo_t);
}

static bool take_awaited(struct machine *machine, struct thread *thread, struct call *call)
{
    uint64_t address = call->arguments[1];
    uint64_t given = thread->call.arguments[1];
    siginfo_t info = {0};
    bool counts = true;

    memory_read(memory_of(thread), address, &info, sizeof info);
    counts = take(machine, thread->process, &info);
    memory_write(memory_of(thread), address, counts ? &info : &(siginfo_t){0}, sizeof info);
    if (given && given != address)
        call->result = -EFAULT;
    return counts;
}

/* Gives the size of the records that are left. */
static long take_records(struct machine *machine, struct thread *thread, uint64_t address,
                         long size)
{
    static const struct signalfd_siginfo blank;
    struct signalfd_siginfo record = {0};
    long kept = 0;

    for (long at = 0; at < size; at += sizeof record) {
        siginfo_t info = {0};

        memory_read(memory_of(thread), address + at, &record, sizeof record);
        memory_write(memory_of(thread), address + at, &blank, sizeof blank);
        info.si_signo = (int)record.ssi_signo;
        info.si_code = record.ssi_code;
        info.si_timerid = (int)record.ssi_tid;
        info.si_overrun = (int)record.ssi_overrun;
        if (!take(machine, thread->process, &info))
            continue;
        record.ssi_code = info.si_code;
        record.ssi_tid = info.si_timerid;
        record.ssi_overrun = info.si_overrun;
        memory_write(memory_of(thread), address + kept, &record, sizeof record);
        kept += sizeof record;
    }
    return kept;
}

/* Later signals take the places of those that were dropped. */
static void take_read(struct machine *machine, struct thread *thread, struct call *call)
{
    long kept = take_records(machine, thread, call->arguments[1], call->result);
    struct call rest = *call;

    rest.arguments[1] += kept;
    rest.arguments[2] -= kept;
    if (kept > 0 && kept < call->result && call_really(machine, thread, &rest, true))
        kept += MAX(rest.result, 0);
    call->result = kept;
}

bool timers_after_call(struct machine *machine, struct thread *thread, struct call *call)
{
    if (!thread->process->has_timer_signals || call->result <= 0)
        return true;
    if (call->number == SYS_rt_sigtimedwait)
        return take_awaited(machine, thread, call);
    if (call->number == SYS_read && call_read_signals(thread, call))
        take_read(machine, thread, call);
    return call->result > 0;
}

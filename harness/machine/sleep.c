/*
 * Calls that may sleep. The kernel is asked, with an interrupt already pending: a call that can
 * finish does, and one that would sleep comes back interrupted. Timeouts are the harness's own.
 */
#include "machine/kernel.h"

#include <sys/syscall.h>
#include <sys/wait.h>

enum timeout_form {
    NO_TIMEOUT,
    MILLISECONDS,
    TIMESPEC,
    TIMEVAL
};

/* Arguments count from 1. */
struct wait {
    long number;
    enum timeout_form form;
    int timeout, mask;
    bool reports_remaining;
};

static const struct wait *wait_of(long number)
{
    static const struct wait waits[] = {
        {SYS_epoll_wait, MILLISECONDS, 4, 0, false},
        {SYS_epoll_pwait, MILLISECONDS, 4, 5, false},
        {SYS_epoll_pwait2, TIMESPEC, 4, 5, false},
        {SYS_poll, MILLISECONDS, 3, 0, false},
        {SYS_ppoll, TIMESPEC, 3, 4, true},
        {SYS_select, TIMEVAL, 5, 0, true},
        {SYS_pselect6, TIMESPEC, 5, 6, true},
        {SYS_rt_sigtimedwait, TIMESPEC, 3, 0, false},
        {SYS_rt_sigsuspend, NO_TIMEOUT, 0, 1, false},
    };
    static const struct wait other;

    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++)
        if (waits[i].number == number)
            return &waits[i];
    return &other;
}

static int64_t unit_of(const struct wait *wait)
{
    return wait->form == TIMEVAL ? 1000 : 1;
}

void sleep_note_turn(struct run *run, struct thread *thread, int weight, bool empty)
{
    enum {
        FAIR_SHARE = 8 * TURN_WEIGHT
    };
    struct judge *judge = run->result.judge;

    if (thread->handler_count && weight < TURN_WEIGHT && thread->call.number == SYS_write)
        return; /* a handler that finds its pipe full is not polling */
    run_emit(run, thread, (struct event){EVENT_TURN, .values = {weight, empty}});
    thread->turns += empty ? 8 * weight : weight;
    if (thread->turns >= FAIR_SHARE) {
        thread->turns = 0;
        run->yielding = true;
    }
    if (!judge_is_circling(judge, thread->number))
        return;
    if (!judge_is_owed(judge, run->now)) {
        thread->state = THREAD_PARKED;
        thread->sleep.epoch = run->activity;
    } else if (run->program) {
        /* A busy program may be waiting for its next tick, and real turns take time. */
        clock_advance(run, run->now +
                               run->program->allowed_delay * weight / (INT64_C(128) * TURN_WEIGHT));
    }
}

static void note_reaping(struct run *run, struct thread *thread)
{
    const struct call *call = &thread->call;
    siginfo_t info = {0};

    if (call->number == SYS_wait4 && call->result > 0)
        info.si_pid = (pid_t)call->result;
    else if (call->number == SYS_waitid && call->result == 0 && !(call->arguments[3] & WNOWAIT))
        memory_read(memory_of(thread), call->arguments[2], &info, sizeof info);
    if (info.si_pid)
        run_emit(run, thread, (struct event){EVENT_REAPED, .values = {info.si_pid}});
}

static void report_remaining(struct run *run, struct thread *thread)
{
    const struct wait *wait = wait_of(thread->call.number);

    if (wait->reports_remaining && thread->sleep.deadline != NEVER)
        time_write(run, thread, thread->call.arguments[wait->timeout - 1], unit_of(wait),
                   MAX(thread->sleep.deadline - run->now, 0));
}

static void complete(struct run *run, struct thread *thread, long result, bool slept)
{
    long number = thread->call.number;
    bool waits = wait_of(number)->form != NO_TIMEOUT;
    bool in_vain = result == 0 || result == -EAGAIN;

    run->epoch += !waits || number == SYS_rt_sigtimedwait; /* which takes a pending signal */
    /* What a program finds ready again, having done nothing about it, is no work. */
    in_vain |= run->program && thread->turn_epoch == run->epoch;
    if (waits && result > 0)
        thread->turn_epoch = run->epoch;
    report_remaining(run, thread);
    call_return(run, thread, streams_after_call(run, thread, result));
    note_reaping(run, thread);
    if (!slept && waits)
        sleep_note_turn(run, thread, TURN_WEIGHT, in_vain);
    else if (!slept && (result == -EAGAIN || (number == SYS_wait4 && result == 0)))
        sleep_note_turn(run, thread, 1, true);
}

/* True if a handler starts or the thread dies; otherwise the signals were ignored. */
static bool interrupt(struct run *run, struct thread *thread, long result)
{
    enum thread_state state = thread->state;
    int handled = 0;

    thread->call.result = result;
    cpu_finish_call(cpu_of(thread), thread->call_pc, &thread->call);
    cpu_allow_restart(cpu_of(thread), &thread->call);
    while (!handled && !run->over && thread->state == state &&
           (signals_pending(run, thread) & ~thread->sleep.mask))
        handled = signals_take(run, thread);
    if (!handled)
        return run->over || thread->state != state;
    if (state == THREAD_AWAITING_REST)
        rest_cancel(run, thread);
    else if (state == THREAD_ON_TIMER)
        clock_report_remaining(run, thread);
    else
        report_remaining(run, thread);
    thread->state = THREAD_RUNNABLE;
    run_emit(run, thread, (struct event){.type = EVENT_AWAKE});
    handler_begin(run, thread, handled);
    return true;
}

static void fall_asleep(struct run *run, struct thread *thread, enum thread_state state)
{
    bool on_lock = state == THREAD_ON_FUTEX && thread->sleep.futex_is_lock;
    bool was_awake = thread->state == THREAD_RUNNABLE;

    thread->state = state;
    thread->sleep.epoch = run->epoch;
    thread->turns = 0;
    cpu_finish_call(cpu_of(thread), thread->call_pc, &thread->call);
    stores_drain(run, thread);
    if (was_awake)
        run_emit(run, thread,
                 (struct event){EVENT_ASLEEP, .values = {thread->sleep.deadline, on_lock}});
}

static bool is_interruption(long result)
{
    return result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
}

/* The kernel never sees a timeout other than none and zero. */
static struct call without_timeout(struct thread *thread, bool expired)
{
    static const struct timespec zero;
    const struct wait *wait = wait_of(thread->call.number);
    struct call call = thread->call;

    if (wait->form == MILLISECONDS)
        call.arguments[wait->timeout - 1] = expired ? 0 : UINT64_MAX;
    else if (wait->form != NO_TIMEOUT)
        call.arguments[wait->timeout - 1] = expired ? call_scratch(thread, &zero, sizeof zero) : 0;
    return call;
}

/* Makes the call, or as much of it as needs no sleep. False if the thread did not come back. */
static bool probe(struct run *run, struct thread *thread, long *result)
{
    bool expired = thread->sleep.deadline <= run->now;
    bool cannot_sleep = expired && wait_of(thread->call.number)->form != NO_TIMEOUT;

    for (;;) {
        struct call call =
            thread->sleep.transferred ? transfer_rest(thread) : without_timeout(thread, expired);

        holdings_exchange(thread, false);
        if (!call_really(run, thread, &call, !cannot_sleep))
            return false;
        holdings_exchange(thread, call.result >= 0);
        /* A sleeper is not woken by a thread that sets O_NONBLOCK. */
        if (call.result == -EAGAIN && thread->state == THREAD_IN_KERNEL && !cannot_sleep)
            call.result = -ERESTARTSYS;
        *result = holdings_report(thread, call.result);
        if (call.result == -EPIPE || call.result == -EFBIG) /* each comes with a signal */
            run->sent_epoch = ++run->epoch;
        if (!transfer_goes_on(run, thread, call.result))
            return !run->over && thread->state != THREAD_GONE;
        thread->sleep.transferred += call.result;
        run->epoch++;
    }
}

/* Bytes that were transferred count for more than whatever stopped the rest. */
static long outcome(const struct thread *thread, long result)
{
    return thread->sleep.transferred ? thread->sleep.transferred + MAX(result, 0) : result;
}

static void attempt(struct run *run, struct thread *thread)
{
    bool slept = thread->state != THREAD_RUNNABLE;
    bool is_socket_timeout =
        thread->sleep.deadline <= run->now && wait_of(thread->call.number)->form == NO_TIMEOUT;
    long result = 0;

    while (probe(run, thread, &result)) {
        bool signalled = false;

        if (!is_interruption(result)) {
            complete(run, thread, outcome(thread, result), slept);
            return;
        }
        signalled = signals_pending(run, thread) & ~thread->sleep.mask;
        if (signalled && interrupt(run, thread, outcome(thread, result)))
            return;
        /* The kernel leaves a call's own mask in force until it has looked for signals. */
        if (thread->sleep.mask != thread->mask)
            tracee_set_mask(&thread->tracee, thread->mask);
        /* An ignored signal ends the call only if it was already pending. */
        if (signalled && (slept || result != -EINTR))
            continue;
        if (signalled) {
            complete(run, thread, outcome(thread, result), slept);
        } else if (is_socket_timeout) {
            complete(run, thread, outcome(thread, -EAGAIN), slept);
        } else {
            if (!slept)
                holdings_take(thread);
            fall_asleep(run, thread, THREAD_IN_KERNEL);
            /* TCP looks for a signal before it looks whether the handshake is over. */
            run->epoch += !slept && thread->call.number == SYS_connect;
        }
        return;
    }
}

static int64_t timeout_of(struct run *run, struct thread *thread, const struct wait *wait)
{
    uint64_t argument = wait->timeout ? thread->call.arguments[wait->timeout - 1] : 0;

    if (wait->form == NO_TIMEOUT)
        return transfer_timeout(run, thread);
    if (wait->form == MILLISECONDS)
        return (int)argument < 0 ? NEVER : (int)argument * INT64_C(1000000);
    return argument ? time_read(run, thread, argument, unit_of(wait)) : NEVER;
}

void sleep_really(struct run *run, struct thread *thread)
{
    const struct wait *wait = wait_of(thread->call.number);
    int64_t timeout = timeout_of(run, thread, wait);
    uint64_t mask = wait->mask ? thread->call.arguments[wait->mask - 1] : 0;

    if (run->over || thread->state == THREAD_GONE)
        return;
    if (timeout < 0) {
        call_return(run, thread, timeout);
        return;
    }
    thread->sleep = (struct sleep){.deadline = time_after(run->now, timeout), .mask = thread->mask};
    g_byte_array_set_size(thread->sets, 0);
    if (mask && wait->number == SYS_pselect6)
        call_read(run, thread, mask, &mask, sizeof mask);
    if (mask)
        call_read(run, thread, mask, &thread->sleep.mask, sizeof mask);
    thread->sleep.signal_set =
        wait->number == SYS_rt_sigtimedwait ? thread->call.arguments[0] : mask;
    if (wait->number == SYS_rt_sigtimedwait)
        call_read(run, thread, thread->sleep.signal_set, &thread->sleep.awaited, sizeof mask);
    thread->sleep.mask &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    attempt(run, thread);
}

void sleep_virtually(struct run *run, struct thread *thread, enum thread_state state,
                     int64_t deadline)
{
    tracee_skip(&thread->tracee);
    thread->sleep.deadline = deadline;
    thread->sleep.mask = thread->mask;
    thread->sleep.order = ++run->order;
    fall_asleep(run, thread, state);
}

void sleep_retry(struct run *run, struct thread *thread)
{
    bool on_futex = thread->state == THREAD_ON_FUTEX;

    if (thread->state == THREAD_IN_KERNEL) {
        attempt(run, thread);
    } else if (thread->sleep.deadline <= run->now) {
        call_return(run, thread, on_futex ? -ETIMEDOUT : 0);
    } else if (!interrupt(run, thread,
                          on_futex && thread->sleep.deadline == NEVER ? -ERESTARTSYS : -EINTR)) {
        fall_asleep(run, thread, thread->state);
    }
}

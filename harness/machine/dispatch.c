/* Sends each syscall to its model, or to the real kernel. */
#include "machine/kernel.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

bool call_read(struct run *run, struct thread *thread, uint64_t address, void *bytes, size_t size)
{
    spans_touch(run, thread, (struct range){address, size}, false);
    return memory_read(memory_of(thread), address, bytes, size);
}

bool call_write(struct run *run, struct thread *thread, uint64_t address, const void *bytes,
                size_t size)
{
    spans_touch(run, thread, (struct range){address, size}, true);
    return memory_write(memory_of(thread), address, bytes, size);
}

uint64_t call_scratch(struct thread *thread, const void *bytes, size_t size)
{
    uint64_t address = (cpu_sp(cpu_of(thread)) - CPU_RED_ZONE - size) & ~UINT64_C(15);

    memory_write(memory_of(thread), address, bytes, size);
    return address;
}

void kernel_unexpected(struct run *run, struct thread *thread, struct stop stop)
{
    int handled = 0;

    if (stop.kind == STOP_GONE) {
        process_died(run, thread, stop.value);
    } else if (stop.kind == STOP_SIGNAL) {
        handled = signals_accept(run, thread, stop.value);
        if (handled)
            handler_begin(run, thread, handled);
    } else {
        run_give_up(run, "%s does not return, and cannot be interrupted",
                    call_name(thread->call.number));
    }
}

static bool enter(struct run *run, struct thread *thread, const struct call *call)
{
    /* A sleeper meets its signal inside the call, not on the way back into it. */
    bool shield = !thread->tracee.entered && (signals_pending(run, thread) & ~thread->mask);
    struct stop stop;

    if (shield)
        tracee_set_mask(&thread->tracee, UINT64_MAX);
    stop = tracee_enter(&thread->tracee, thread->call_pc, call);
    if (shield)
        tracee_set_mask(&thread->tracee, thread->mask);
    if (stop.kind == STOP_ENTRY)
        return true;
    cpu_set_call(cpu_of(thread), &thread->call, false);
    thread->state = THREAD_RUNNABLE;
    kernel_unexpected(run, thread, stop);
    return false;
}

static void forget_buffers(struct run *run, struct thread *thread, const struct call *call)
{
    struct buffers buffers;
    bool known = call_buffers(thread, call, &buffers);

    run->expects_signals |= !known;
    if (!known || run->shares_memory || run->result.touched_world ||
        (call_flags(call->number) & CALL_REMAPS))
        memory_sync();
    for (size_t i = 0; known && buffers.written && i < buffers.count; i++)
        memory_forget(memory_of(thread), buffers.ranges[i]);
}

void call_touch_buffers(struct run *run, struct thread *thread)
{
    struct buffers buffers;

    if (!run->open_spans)
        return;
    if (!call_buffers(thread, &thread->call, &buffers))
        spans_touch_all(run, thread, true);
    for (size_t i = 0; i < buffers.count; i++)
        spans_touch(run, thread, buffers.ranges[i], buffers.written);
}

bool call_really(struct run *run, struct thread *thread, struct call *call, bool probe)
{
    struct stop stop;

    call_touch_buffers(run, thread);
    identity_before_call(run, thread, call);
    if (!enter(run, thread, call))
        return false;
    stop = tracee_proceed(&thread->tracee, probe);
    if (stop.kind == STOP_CLONE || stop.kind == STOP_EXEC) {
        thread->offspring = stop.kind == STOP_CLONE ? stop.value : -1;
        stop = tracee_proceed(&thread->tracee, false);
    }
    call->result = cpu_result(cpu_of(thread));
    forget_buffers(run, thread, call);
    if (stop.kind == STOP_RETURN)
        identity_after_call(run, thread, call);
    else
        kernel_unexpected(run, thread, stop);
    return stop.kind == STOP_RETURN;
}

void call_return(struct run *run, struct thread *thread, long result)
{
    tracee_skip(&thread->tracee);
    thread->call.result = result;
    thread->state = THREAD_RUNNABLE;
    cpu_finish_call(cpu_of(thread), thread->call_pc, &thread->call);
    run_emit(run, thread, (struct event){.type = EVENT_AWAKE});
}

bool call_through(struct run *run, struct thread *thread)
{
    struct call call = thread->call;

    if (!call_really(run, thread, &call, false))
        return false;
    run->epoch += !(call_flags(call.number) & CALL_QUIET);
    call_return(run, thread, call.result);
    return call.result >= 0 || call.result < -4095;
}

static void mapping_call(struct run *run, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    bool maps = thread->call.number == SYS_mmap;

    /* These interrupt the other processors, which empties their store buffers. */
    for (size_t i = 0; i < run->threads->len; i++)
        if (thread_at(run, i)->hidden)
            stores_drain(run, thread_at(run, i));
    if (!call_through(run, thread) || thread->call.number == SYS_membarrier)
        return;
    if (!maps || (arguments[3] & MAP_FIXED)) {
        spans_touch(run, thread, (struct range){arguments[0], arguments[1]}, true);
        if (thread->call.number != SYS_madvise)
            memory_remapped(memory_of(thread));
    }
    if (maps && (arguments[2] & PROT_EXEC))
        thread->process->image = image_new();
    run->shares_memory |= maps && (arguments[3] & MAP_SHARED) && arguments[2] != PROT_READ;
    if (run->shares_memory && thread->call.number != SYS_munmap &&
        (!maps || (int)arguments[4] >= 0) && memory_has_aliases(memory_of(thread)))
        run_give_up(run, "the subject maps one page at two addresses, which is not modelled");
}

/* The calls that have no file of their own. */
static void other_call(struct run *run, struct thread *thread)
{
    static const struct rusage unused;
    const uint64_t *arguments = thread->call.arguments;

    switch (thread->call.number) {
    case SYS_clone3: /* libc does without these, as on an older kernel */
    case SYS_rseq:
    case SYS_pidfd_send_signal:
        call_return(run, thread, -ENOSYS);
        break;
    case SYS_getpid:
    case SYS_gettid:
        call_return(run, thread,
                    identity_of(run, thread->call.number == SYS_getpid ? thread->process->pid
                                                                       : cpu_of(thread)->tid));
        break;
    case SYS_prctl:
        /* A process that cannot be dumped cannot be read by its tracer. */
        if ((int)arguments[0] == PR_SET_DUMPABLE)
            call_return(run, thread, 0);
        else
            call_through(run, thread);
        break;
    case SYS_setsockopt:
        run->has_socket_timeouts |=
            (int)arguments[1] == SOL_SOCKET &&
            ((int)arguments[2] == SO_RCVTIMEO || (int)arguments[2] == SO_SNDTIMEO);
        call_through(run, thread);
        break;
    case SYS_sched_yield:
        call_return(run, thread, 0);
        sleep_note_turn(run, thread, 1, true);
        run->yielding = true;
        break;
    case SYS_getrusage:
        call_return(run, thread,
                    call_write(run, thread, arguments[1], &unused, sizeof unused) ? 0 : -EFAULT);
        break;
    default:
        if (streams_call(run, thread))
            break;
        if (call_flags(thread->call.number) & CALL_INSTANT)
            call_through(run, thread);
        else
            sleep_really(run, thread);
    }
}

static void dispatch(struct run *run, struct thread *thread)
{
    switch (thread->call.number) {
    case SYS_futex:
        futex_call(run, thread);
        break;
    case SYS_clock_gettime:
    case SYS_clock_getres:
    case SYS_gettimeofday:
    case SYS_time:
    case SYS_times:
        clock_call(run, thread);
        break;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        clock_sleep_call(run, thread);
        break;
    case SYS_alarm:
    case SYS_setitimer:
    case SYS_getitimer:
    case SYS_timer_create:
    case SYS_timer_settime:
    case SYS_timer_gettime:
    case SYS_timer_delete:
    case SYS_timer_getoverrun:
    case SYS_timerfd_create:
    case SYS_timerfd_settime:
    case SYS_timerfd_gettime:
        timers_call(run, thread);
        break;
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn:
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
        signals_call(run, thread);
        break;
    case SYS_clone:
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve:
    case SYS_execveat:
    case SYS_exit:
    case SYS_exit_group:
    case SYS_set_tid_address:
    case SYS_set_robust_list:
        process_call(run, thread);
        break;
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_membarrier:
        mapping_call(run, thread);
        break;
    default:
        other_call(run, thread);
    }
}

static void announce(struct run *run, struct thread *thread)
{
    g_autofree char *strings = NULL;

    for (size_t i = 0; i < run->program->expectation_count && !strings; i++) {
        const struct expectation *expectation = &run->program->expectations[i];

        if (expectation->kind == EXPECT_SYSCALL && expectation->number == thread->call.number)
            strings = call_strings(thread);
    }
    if (strings && run->sweeping)
        run_emit(run, thread,
                 (struct event){EVENT_SYSCALL, .values = {thread->call.number}, .text = strings});
    run->result.touched_world |= call_reaches_outside(thread);
}

void kernel_call(struct run *run, struct thread *thread)
{
    long number = thread->call.number;

    if (number == MARK_SYSCALL && !run->program) {
        mark_answer(run, thread);
        return;
    }
    if (run->program) {
        startup_before_call(run, thread);
        announce(run, thread);
    }
    if (call_flags(number) & CALL_UNMODELLED)
        run_give_up(run, "the subject uses %s, which is not modelled", call_name(number));
    if (run->over)
        return;
    /* Outside the harness a clock is read in the vDSO, with no fence. */
    if (number != SYS_clock_gettime && number != SYS_clock_getres && number != SYS_gettimeofday &&
        number != SYS_time)
        stores_drain(run, thread);
    run->calls++;
    if (!holdings_answer(run, thread))
        dispatch(run, thread);
    if (!judge_is_circling(run->result.judge, thread->number))
        run->activity++;
    if (thread->state == THREAD_PARKED)
        thread->sleep.epoch = run->activity;
    if (run->program && !run->over)
        startup_after_call(run);
}

/* Follows a signal handler from its first instruction: its errno, its calls, and how it leaves. */
#include "run/state.h"

/* Runs libc's __errno_location on a copy of the registers. */
static uint64_t errno_address(struct run *run, struct thread *thread)
{
    enum {
        LONGEST = 32
    };
    struct subject *subject = run->subject;
    uint64_t function = symbols_find_errno_location(subject->symbols);
    struct cpu cpu = cpu_copy(cpu_of(thread));
    struct effect effect = {0};

    if (!function || !cpu_thread_pointer(&cpu))
        return 0;
    cpu_jump(&cpu, function);
    for (int i = 0; !(effect.flags & EFFECT_RETURN); i++)
        if (i == LONGEST || cpu_step(&cpu, memory_of(thread), &effect) != CPU_DONE)
            return 0;
    return cpu_result(&cpu);
}

static int read_errno(struct thread *thread, const struct handler *handler)
{
    int value = 0;

    if (handler->errno_address)
        memory_read(memory_of(thread), handler->errno_address, &value, sizeof value);
    return value;
}

/* True if the handler is on its way out. */
static bool judge_callee(struct run *run, struct thread *thread, struct handler *handler)
{
    const char *name = NULL;
    enum callee callee = symbols_callee(run->subject->symbols, cpu_pc(cpu_of(thread)), &name);

    /* What libc then does inside is its own business. */
    if (callee != CALLEE_OWN)
        handler->libc_sp = cpu_sp(cpu_of(thread));
    if (callee == CALLEE_UNSAFE)
        run_emit(run, thread, (struct event){EVENT_UNSAFE_CALL, .text = name});
    if (callee == CALLEE_LONGJMP)
        run_emit(run, thread, (struct event){.type = EVENT_LONGJMP});
    return callee == CALLEE_LONGJMP;
}

void handler_begin(struct run *run, struct thread *thread, int signal_number)
{
    struct handler *handler = &thread->handlers[thread->handler_count];

    if (thread->handler_count == HANDLER_LIMIT) {
        run_give_up(run, "signal handlers nest more than %d deep", HANDLER_LIMIT);
        return;
    }
    thread->handler_count++;
    thread->mask = tracee_mask(&thread->tracee);
    symbols_track(run->subject->symbols, cpu_of(thread)->tid, thread->process->image);
    *handler = (struct handler){
        .frame = cpu_signal_frame(cpu_of(thread), memory_of(thread)),
        .signal_number = signal_number,
        .errno_address = errno_address(run, thread),
        .jump = thread->jump,
    };
    handler->errno_before = read_errno(thread, handler);
    thread->jump = 0;
    run_emit(
        run, thread,
        (struct event){EVENT_HANDLER, .values = {signal_number, (int64_t)cpu_pc(cpu_of(thread))}});
    judge_callee(run, thread, handler);
}

void handler_return(struct run *run, struct thread *thread)
{
    const struct handler *handler = NULL;

    if (thread->handler_count == 0)
        return;
    handler = &thread->handlers[thread->handler_count - 1];
    run_emit(run, thread,
             (struct event){EVENT_HANDLER_END,
                            .values = {handler->errno_before, read_errno(thread, handler)}});
    thread->jump = handler->jump;
    thread->handler_count--;
}

static bool has_left(struct thread *thread)
{
    const struct signal_frame *frame = &thread->handlers[thread->handler_count - 1].frame;
    uint64_t sp = cpu_sp(cpu_of(thread));

    return sp > frame->highest_sp || sp < frame->lowest_sp;
}

bool handler_watch(struct run *run, struct thread *thread, const struct effect *effect)
{
    struct handler *handler = &thread->handlers[thread->handler_count - 1];

    if (has_left(thread)) {
        while (thread->handler_count > 0 && has_left(thread)) {
            run_emit(run, thread, (struct event){EVENT_HANDLER_END, .values = {0, 0, true}});
            thread->handler_count--;
        }
        spans_abandon(run, thread);
        return true;
    }
    if (effect->write.size > 0 && effect->write.address == handler->errno_address)
        run_blame(run, thread);
    if (cpu_sp(cpu_of(thread)) > handler->libc_sp)
        handler->libc_sp = 0;
    return (effect->flags & EFFECT_TRANSFER) && !handler->libc_sp &&
           judge_callee(run, thread, handler);
}

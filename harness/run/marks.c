/* Answers a scenario's marks. Those that only make promises go straight to the judge. */
#include "machine/kernel.h"

static void emit_mark(struct run *run, struct thread *thread, enum mark mark,
                      const uint64_t *values)
{
    struct event event = {EVENT_MARK, .mark = mark,
                          .values = {(int64_t)values[0], (int64_t)values[1], (int64_t)values[2]}};
    g_autofree char *first = NULL;
    g_autofree char *text = NULL;

    if (mark == MARK_WATCHING) {
        text = memory_string(memory_of(thread), values[2]);
    } else if (mark == MARK_FAULT) {
        first = memory_string(memory_of(thread), values[0]);
        event.subject = first;
        text = memory_string(memory_of(thread), values[1]);
    } else if (mark == MARK_OWE_AT) {
        event.values[1] = values[1] ? clock_from(CLOCK_MONOTONIC, (int64_t)values[1]) : NEVER;
    }
    event.text = text;
    run_emit(run, thread, event);
}

static void end_boot(struct run *run, struct thread *thread, enum mark mark, const uint64_t *values)
{
    if (mark == MARK_SKIP)
        run->subject->skip_reason = memory_string(memory_of(thread), values[0]);
    else
        run->subject->least_depth = (int)MIN(values[0], DEPTH_LIMIT);
    run->subject->origin = thread;
    run->over = true;
}

static uint64_t bit_of(uint64_t signal_number)
{
    return signal_number >= 1 && signal_number < NSIG ? signal_bit((int)signal_number) : 0;
}

void mark_answer(struct run *run, struct thread *thread)
{
    enum mark mark = (enum mark)thread->call.arguments[0];
    const uint64_t *values = &thread->call.arguments[1];
    struct process *process = thread->process;

    if (!process->marker.end)
        process->marker = memory_mapping(memory_of(thread), thread->call_pc);
    if (thread->call_pc < process->marker.start || thread->call_pc >= process->marker.end) {
        call_return(run, thread, -ENOSYS);
        return;
    }
    if (run->purpose == PURPOSE_BOOT && (mark == MARK_BEGIN || mark == MARK_SKIP)) {
        end_boot(run, thread, mark, values);
        return;
    }
    emit_mark(run, thread, mark, values);
    if (mark == MARK_END && process->number == 0) {
        run_emit(run, thread, (struct event){.type = EVENT_END});
        run->over = true;
    } else if (mark == MARK_SWEEP) {
        run->sweeping = values[0];
    } else if (mark == MARK_OFFER) {
        process->offers =
            values[1] ? process->offers | bit_of(values[0]) : process->offers & ~bit_of(values[0]);
    } else if (mark == MARK_FAILURES) {
        thread->may_fail = values[0];
    } else if (mark == MARK_SIGNAL_AT_REST && bit_of(values[0])) {
        rest_queue(run, (struct errand){ERRAND_SIGNAL, thread, (int)values[0],
                                        .delay = (int64_t)values[1]});
    } else if (mark == MARK_PASS_TIME) {
        clock_advance(run, run->now + (int64_t)values[0]);
    } else if (mark == MARK_AWAIT_REST) {
        rest_queue(run, (struct errand){ERRAND_RELEASE, thread, .delay = (int64_t)values[0]});
        sleep_virtually(run, thread, THREAD_AWAITING_REST, NEVER);
        return;
    }
    call_return(run, thread, 0);
}

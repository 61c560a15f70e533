/* The scheduler of a run: one thread moves at a time, until nothing can. */
#include "machine/kernel.h"

#include <signal.h>
#include <string.h>

enum {
    STRETCH_LIMIT = 500000,
    PATIENCE = 8, /* yields: a loop may poll a few times on its way to sleep */
};

const char budget_spent[] = "the budget is spent";

GArray *run_stack(struct run *run, struct thread *thread)
{
    symbols_track(run->subject->symbols, cpu_of(thread)->tid, thread->process->image);
    return symbols_stack(run->subject->symbols, cpu_of(thread), memory_of(thread), thread->jump);
}

void run_blame(struct run *run, struct thread *thread)
{
    if (!run->plan->describe)
        return;
    g_clear_pointer(&thread->blame, g_array_unref);
    thread->blame = run_stack(run, thread);
}

static void describe_violation(struct run *run, const struct violation *violation)
{
    struct thread *thread = thread_at(run, violation->thread);
    bool past = violation->kind == KIND_ERRNO_CLOBBERED || thread->state == THREAD_GONE;
    GArray *kept = violation->kind == KIND_LATE_WAKEUP && thread->slept ? thread->slept
                   : past                                               ? thread->blame
                                                                        : NULL;
    GArray *stack = kept || past ? (kept ? g_array_ref(kept) : NULL) : run_stack(run, thread);

    g_ptr_array_add(run->result.stacks, stack ? stack : stack_new());
    timeline_add(run, thread, "fault", "%s", violation->message);
}

void run_emit(struct run *run, struct thread *thread, struct event event)
{
    const struct judgement *verdict = judge_verdict(run->result.judge);
    size_t known = verdict->violations->len;

    event.thread = thread->number;
    event.process = thread->process->number;
    event.time = run->now;
    if (run->over)
        return;
    judge_observe(run->result.judge, &event);
    if (run->timeline)
        timeline_observe(run, thread, &event);
    while (run->timeline && known < verdict->violations->len)
        describe_violation(run, verdict->violations->pdata[known++]);
    run->over |= verdict->final;
}

void run_give_up(struct run *run, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!run->result.problem)
        run->result.problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    run->over = true;
}

bool run_can_move(struct run *run, struct thread *thread)
{
    switch (thread->state) {
    case THREAD_RUNNABLE:
        return true;
    case THREAD_GONE:
    case THREAD_IN_VFORK:
        return false;
    case THREAD_PARKED:
        return thread->sleep.epoch != run->activity;
    case THREAD_IN_KERNEL:
        return thread->sleep.epoch != run->epoch || thread->sleep.deadline <= run->now;
    default:
        return thread->sleep.deadline <= run->now || (signals_pending(run, thread) & ~thread->mask);
    }
}

/*
 * A thread runs until it sleeps or gives way; then comes the next in order of creation. One that
 * was switched away from is held until no other can move, or the others keep giving way.
 */
static struct thread *choose(struct run *run)
{
    size_t count = run->threads->len;
    size_t start = run->next ? run->next->number : run->current->number + run->yielding;
    struct thread *held = NULL;

    if (run->next)
        g_steal_pointer(&run->next)->held = 0;
    for (size_t i = 0; i < count; i++) {
        struct thread *thread = thread_at(run, (start + i) % count);

        if (!run_can_move(run, thread))
            continue;
        if (!thread->held || (run->yielding && run->yields >= PATIENCE))
            return thread;
        if (!held || thread->held > held->held)
            held = thread;
    }
    return held;
}

static void move(struct run *run, struct thread *thread)
{
    /* Two processes may share a page, and each has its own cache of it. */
    if (thread->process != run->current->process)
        memory_sync();
    if (thread != run->current || thread->hidden) {
        if (!run->current->hidden)
            stores_drain(run, run->current);
        stores_drain(run, thread);
    }
    run->current = thread;
    run->yields = thread->held ? 0 : run->yields + run->yielding;
    run->yielding = false;
    thread->held = 0;
    if (thread->state == THREAD_PARKED)
        thread->state = THREAD_RUNNABLE;
    if (thread->state != THREAD_RUNNABLE)
        sleep_retry(run, thread);
    else if (!signals_deliver(run, thread))
        stretch_run(run, thread);
}

void run_to_end(struct run *run)
{
    for (long moves = 1; !run->over; moves++) {
        struct thread *thread = choose(run);

        if (thread)
            move(run, thread);
        else
            rest(run);
        if (moves == STRETCH_LIMIT)
            run_give_up(run, "a run makes more than %d system calls", STRETCH_LIMIT);
        if (run->plan->give_up_at && g_get_monotonic_time() > run->plan->give_up_at)
            run_give_up(run, "%s", budget_spent);
    }
}

void run_begin(struct run *run, struct subject *subject, const struct plan *plan,
               enum purpose purpose)
{
    *run = (struct run){
        .subject = subject,
        .program = subject->job->program,
        .plan = plan,
        .purpose = purpose,
        .result.judge = judge_new(subject->job->program),
        .threads = g_ptr_array_new_with_free_func(thread_free),
        .processes = g_ptr_array_new_with_free_func(process_free),
        .timers = timers_new(),
        .sockets = g_ptr_array_new_with_free_func(streams_remove_socket),
        .landmarks = g_array_new(FALSE, FALSE, sizeof(struct landmark)),
        .epoch = 1,
        .calls = subject->calls,
        .now = subject->now,
    };
    if (plan->describe) {
        run->timeline = narrator_new();
        run->result.stacks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        run->result.probes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    }
}

void run_finish(struct run *run)
{
    const struct schedule *schedule = &run->plan->schedule;

    if (run->fired < schedule->count)
        run_give_up(run,
                    "the subject did not repeat itself: it came to an end before timed event %d",
                    run->fired + 1);
    memory_sync();
    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        if (process->thread_count > 0)
            kill(process->pid, SIGKILL);
    }
    for (size_t i = 0; i < run->processes->len; i++)
        process_reap(run, run->processes->pdata[i]);
    tracee_reap_strays();
    if (run->timeline)
        run->result.timeline = timeline_finish(run->timeline);
    g_queue_clear_full(&run->errands, g_free);
    g_array_unref(run->timers);
    g_ptr_array_unref(run->sockets);
    g_array_unref(run->landmarks);
    g_ptr_array_unref(run->threads);
    g_ptr_array_unref(run->processes);
}

void run_result_clear(struct run_result *result)
{
    judge_free(result->judge);
    g_free(result->problem);
    g_free(result->event);
    g_clear_pointer(&result->timeline, g_array_unref);
    g_clear_pointer(&result->stacks, g_ptr_array_unref);
    g_clear_pointer(&result->probes, g_ptr_array_unref);
}

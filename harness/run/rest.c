/* What happens when no thread can move: a timed event, a verdict, an errand, or time passing. */
#include "machine/kernel.h"

#include <string.h>
#include <unistd.h>

enum {
    IDLE_CALLS = 10000,     /* after which a program has been left to itself for long enough */
    STARTUP_TIMEOUTS = 256, /* that a program may sleep through before it takes charge */
};

void rest_queue(struct run *run, struct errand errand)
{
    errand.due = NEVER;
    g_queue_push_tail(&run->errands, g_memdup2(&errand, sizeof errand));
}

void rest_cancel(struct run *run, const struct thread *thread)
{
    for (GList *link = run->errands.head; link; link = link->next) {
        struct errand *errand = link->data;

        if (errand->kind == ERRAND_RELEASE && errand->thread == thread) {
            g_queue_delete_link(&run->errands, link);
            g_free(errand);
            return;
        }
    }
}

static void give_input(struct run *run)
{
    g_autofree char *line = g_strconcat(run->program->input, "\n", NULL);

    if (write(run->subject->input[1], line, strlen(line)) < 0)
        run_give_up(run, "cannot write the program's input");
    timeline_add(run, NULL, "step", "a line arrives on stdin");
    run_emit(run, run->current, (struct event){.type = EVENT_INPUT});
    run->epoch++;
    run->activity++;
}

/* One child at each rest, oldest first. A program that replaces its children would never finish. */
static void end_a_child(struct run *run, struct errand errand)
{
    for (size_t i = 1; i < run->processes->len; i++) {
        const struct process *child = run->processes->pdata[i];
        struct thread *thread = process_live_thread(run, child);

        if (thread && child->parent == errand.thread->process) {
            process_end(run, thread);
            return;
        }
    }
}

/* True if it leaves a signal pending. */
static bool do_errand(struct run *run)
{
    g_autofree struct errand *errand = g_queue_pop_head(&run->errands);
    struct thread *thread = process_live_thread(run, errand->thread->process);

    if (!thread)
        return false;
    if (errand->kind == ERRAND_SIGNAL) {
        signals_send(run, thread->process, errand->signal_number);
        timeline_highlight(run);
        timeline_add(run, NULL, "step", "%s arrives", signal_name(errand->signal_number));
        run->next = thread; /* as the kernel would, ask the first thread first */
    } else if (errand->kind == ERRAND_RELEASE && errand->thread->state == THREAD_AWAITING_REST) {
        call_return(run, errand->thread, 0);
    } else if (errand->kind == ERRAND_INPUT) {
        give_input(run);
    } else if (errand->kind == ERRAND_CHILD_EXITS) {
        end_a_child(run, *errand);
    }
    return !run->over && (errand->kind == ERRAND_SIGNAL || errand->kind == ERRAND_CHILD_EXITS);
}

static int64_t next_timeout(const struct run *run)
{
    int64_t next = timers_next(run);

    for (size_t i = 0; i < run->threads->len; i++) {
        const struct thread *thread = thread_at(run, i);

        if (thread->state == THREAD_IN_KERNEL || thread->state == THREAD_ON_TIMER ||
            thread->state == THREAD_ON_FUTEX)
            next = MIN(next, thread->sleep.deadline);
    }
    return next;
}

/* How many timeouts may pass with nothing owed before the run is over. */
static int idle_allowance(const struct run *run, bool starting)
{
    /* A nap in a scenario or in a handler is on the way to something else. */
    for (size_t i = 0; i < run->threads->len; i++)
        if (thread_at(run, i)->state == THREAD_ON_TIMER &&
            (!run->program || thread_at(run, i)->handler_count))
            return STARTUP_TIMEOUTS;
    if (starting)
        return STARTUP_TIMEOUTS;
    return run->calls - run->subject->ready_call < IDLE_CALLS ? run->plan->idle_timeouts : 0;
}

static bool try_timed_event(struct run *run)
{
    static const struct effect nothing;
    struct thread *thread = run->current;
    struct cursor cursor;
    bool fired = false;

    points_open(run, thread, &cursor, true);
    fired = cursor.seeks && points_arrive(run, thread, &cursor);
    if (cursor.records)
        points_record(run, cpu_pc(cpu_of(thread)), &nothing, POINT_BARRIER | POINT_FENCE);
    points_close(run, thread, &cursor, -1);
    return fired || run->over;
}

static void pass_time(struct run *run, int64_t until)
{
    g_autofree char *length = run->timeline ? duration_text(until - run->now) : NULL;

    if (until > run->now)
        timeline_add(run, NULL, "step", "%s pass", length);
    clock_advance(run, until);
}

void rest(struct run *run)
{
    struct judge *judge = run->result.judge;
    bool starting = run->program && !startup_is_done(run);
    struct errand *errand = starting ? NULL : g_queue_peek_head(&run->errands);
    int64_t timeout = next_timeout(run);
    int64_t next_debt = judge_next_deadline(judge, run->now);
    int64_t next = MIN(timeout, next_debt);

    if (try_timed_event(run))
        return;
    run_emit(run, run->current, (struct event){EVENT_REST, .values = {timeout}});
    if (run->over)
        return;
    for (size_t i = 0; i < run->threads->len && run->timeline && judge_verdict(judge)->overdue; i++)
        if (!thread_at(run, i)->slept && thread_at(run, i)->state != THREAD_GONE)
            thread_at(run, i)->slept = run_stack(run, thread_at(run, i));
    if (judge_is_owed(judge, run->now) || (next_debt != NEVER && !errand)) {
        pass_time(run, next);
    } else if (errand) {
        errand->due = MIN(errand->due, errand->kind == ERRAND_TIMEOUT && timeout != NEVER
                                           ? timeout
                                           : run->now + errand->delay);
        pass_time(run, MAX(MIN(errand->due, next), run->now));
        /* A second event may come before the sleeper has woken for the first. */
        if (errand->due <= run->now && do_errand(run))
            try_timed_event(run);
    } else if (timeout != NEVER && run->idle_timeouts < idle_allowance(run, starting)) {
        run->idle_timeouts++;
        pass_time(run, timeout);
    } else {
        run->result.has_timeout = timeout != NEVER;
        run_emit(run, run->current, (struct event){.type = EVENT_END});
        run->over = true;
    }
}

/* What happens when no thread can move: a timed event, a verdict, a stimulus, or time passing. */
#include "run/internal.h"

#include <string.h>
#include <unistd.h>

void run_queue(struct run *run, struct stimulus stimulus)
{
    stimulus.due = NEVER;
    g_queue_push_tail(&run->stimuli, g_memdup2(&stimulus, sizeof stimulus));
}

void rest_cancel(struct run *run, const struct thread *thread)
{
    for (GList *link = run->stimuli.head; link; link = link->next) {
        struct stimulus *stimulus = link->data;

        if (stimulus->kind == STIMULUS_RELEASE && stimulus->thread == thread) {
            g_queue_delete_link(&run->stimuli, link);
            g_free(stimulus);
            return;
        }
    }
}

static void give_input(struct run *run, const char *text)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    if (write(run->subject->input[1], line, strlen(line)) < 0)
        machine_give_up(&run->machine, "cannot write the program's input");
    narrate(run, NULL, ROLE_STEP, "a line arrives on stdin");
    machine_emit(&run->machine, run->machine.current, (struct event){.type = EVENT_INPUT});
}

/* True if it leaves a signal pending. */
static bool stimulate(struct run *run)
{
    g_autofree struct stimulus *stimulus = g_queue_pop_head(&run->stimuli);
    struct thread *thread = process_live_thread(&run->machine, stimulus->thread->process);

    stalls_note_awaited(run, NEVER);
    run->round++;
    if (!thread)
        return false;
    judge_note_stimulus(run->result.judge);
    if (stimulus->kind == STIMULUS_SIGNAL) {
        machine_send(&run->machine, thread->process, stimulus->signal_number);
        if (!run->paused)
            narrator_highlight(run);
        narrate(run, NULL, ROLE_STEP, "%s arrives", signal_name(stimulus->signal_number));
        run->scheduler.next = thread; /* as the kernel would, ask the first thread first */
    } else if (stimulus->kind == STIMULUS_RELEASE && stimulus->thread->state == THREAD_SUSPENDED) {
        machine_return(&run->machine, stimulus->thread, 0);
    } else if (stimulus->kind == STIMULUS_INPUT) {
        give_input(run, stimulus->line);
    } else if (stimulus->kind == STIMULUS_CHILD_EXIT) {
        machine_end_process(&run->machine, thread);
    }
    return !run->machine.halted &&
           (stimulus->kind == STIMULUS_SIGNAL || stimulus->kind == STIMULUS_CHILD_EXIT);
}

static bool try_timed_event(struct run *run)
{
    struct thread *thread = run->machine.current;
    const struct cursor *cursor = &run->points.cursor;
    bool fired = false;

    points_open(run, thread, true);
    fired = cursor->seeks && points_arrive(run, thread);
    points_record(run, &(struct effect){.pc = point_pc(thread)}, 1, POINT_BARRIER | POINT_FENCE);
    points_close(run, thread, -1);
    return fired || run->machine.halted;
}

static void pass_time(struct run *run, int64_t until)
{
    stalls_note_awaited(run, until);
    if (until > run->machine.now)
        narrate_time(run, until - run->machine.now);
    machine_advance(&run->machine, until);
}

void rest(struct run *run)
{
    struct judge *judge = run->result.judge;

    struct stimulus *stimulus = g_queue_peek_head(&run->stimuli);
    int64_t timeout = machine_next_deadline(&run->machine);
    int64_t next_debt = judge_next_deadline(judge, run->machine.now);
    int64_t next = MIN(timeout, next_debt);

    if (try_timed_event(run))
        return;
    if (machine_continue_job(&run->machine)) {
        narrate(run, NULL, ROLE_STEP, "its user sends SIGCONT");
        return;
    }
    machine_emit(&run->machine, run->machine.current,
                 (struct event){EVENT_REST, .sleep.until = timeout});
    if (run->machine.halted)
        return;

    if (judge_is_owed(judge, run->machine.now) || (next_debt != NEVER && !stimulus)) {
        pass_time(run, next);
    } else if (!stimulus && driver_of(run)->at_rest(run)) {
        run->idle_timeouts++;
        pass_time(run, timeout);
    } else if ((stimulus = g_queue_peek_head(&run->stimuli))) {
        stimulus->due = MIN(stimulus->due, stimulus->kind == STIMULUS_TIMEOUT && timeout != NEVER
                                               ? timeout
                                               : run->machine.now + stimulus->delay);
        pass_time(run, MAX(MIN(stimulus->due, next), run->machine.now));
        /* A second event may come before the sleeper has woken for the first. */
        if (stimulus->due <= run->machine.now && stimulate(run))
            try_timed_event(run);
    } else {
        stalls_note_awaited(run, NEVER);
        machine_emit(&run->machine, run->machine.current, (struct event){.type = EVENT_END});
        run->machine.halted = true;
    }
}

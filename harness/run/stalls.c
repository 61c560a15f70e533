/*
 * Time as a timed event. On a real machine a thread can be preempted at any instruction, and for
 * any length of time. What matters is whether a deadline passes meanwhile, so a stall lasts until
 * one has. There are three ways to choose it:
 *
 * - the next deadline that is already set, after which the thread goes on at once. If a timer
 *   repeats, its second expiry is tried too, since two that are seen together are easily counted as
 * one;
 * - the same, but the other threads run before and after it;
 * - the deadline that the thread is about to ask for. Only a reading of the clock can show that it
 *   has passed, so this stall is offered on the way to each reading. It is tried twice: up to the
 *   deadline, which leaves a timeout of zero, and as far again, which leaves a negative one.
 *
 * The last needs a look ahead, so stalls are added to a recording when its run is over.
 */
#include "run/internal.h"

struct request {
    uint32_t stretch; /* the first that comes after it */
    int thread, round;
    int64_t time, deadline;
};

void stalls_begin(struct run *run)
{
    run->stalls.requests = g_array_new(FALSE, FALSE, sizeof(struct request));
    run->stalls.awaited = g_hash_table_new(NULL, NULL);
}

int64_t stalls_next_overrun(const struct run *run)
{
    g_autoptr(GArray) deadlines = machine_deadlines(&run->machine);
    int64_t next = NEVER;

    for (size_t i = 0; i < deadlines->len; i++) {
        const struct deadline *deadline = &g_array_index(deadlines, struct deadline, i);

        if (deadline->interval > 0)
            next = MIN(next, time_after(deadline->time, deadline->interval));
    }
    return next;
}

void stalls_note_request(struct run *run, const struct event *event)
{
    struct request request = {run->points.next, event->thread, run->round, event->time,
                              event->sleep.until};

    if (run->plan->recording && run->points.counting &&
        !process_at(&run->machine, event->process)->is_client)
        g_array_append_val(run->stalls.requests, request);
}

void stalls_note_awaited(struct run *run, int64_t until)
{
    g_autoptr(GArray) deadlines = run->plan->recording ? machine_deadlines(&run->machine) : NULL;

    for (size_t i = 0; deadlines && i < deadlines->len; i++)
        if (g_array_index(deadlines, struct deadline, i).time <= until)
            g_hash_table_add(run->stalls.awaited,
                             GSIZE_TO_POINTER(g_array_index(deadlines, struct deadline, i).time));
}

/*
 * Suppose that this run neither reached the deadline nor came to rest waiting for it. Then it is a
 * timeout on something that finished first, and a subject that stalls past it may give up.
 */
static int flags_for(const struct run *run, int64_t deadline)
{
    return g_hash_table_contains(run->stalls.awaited, GSIZE_TO_POINTER(deadline)) ? 0
                                                                                  : STALL_TIMES_OUT;
}

/* The next request in the stretch's round: by its own thread, or by another. */
static const struct request *next_request(const struct run *run, size_t from,
                                          const struct stretch *stretch, bool own)
{
    const GArray *requests = run->stalls.requests;

    for (size_t i = from; i < requests->len; i++) {
        const struct request *request = &g_array_index(requests, struct request, i);

        if (request->round != stretch->round)
            break;
        if ((request->thread == stretch->thread) == own)
            return request;
    }
    return NULL;
}

static void offer(GArray *actions, const struct stretch *stretch, int flags, int64_t until)
{
    struct action action = {ACTION_STALL, stretch->thread, flags, until};

    if (until != NEVER)
        g_array_append_val(actions, action);
}

static void offer_stalls(const struct run *run, size_t from, const struct stretch *stretch,
                         GArray *actions)
{
    const struct request *own =
        call_reads_clock(stretch->call) ? next_request(run, from, stretch, true) : NULL;
    const struct request *others =
        stretch->has_company ? next_request(run, from, stretch, false) : NULL;
    int64_t first = MIN(stretch->deadline, others ? others->deadline : NEVER);

    offer(actions, stretch, flags_for(run, stretch->deadline), stretch->deadline);
    offer(actions, stretch, flags_for(run, stretch->deadline), stretch->overrun);
    if (stretch->has_company && !stretch->at_rest)
        offer(actions, stretch, flags_for(run, first) | STALL_YIELDS, first);
    if (!own)
        return;
    if (own->deadline != stretch->deadline)
        offer(actions, stretch, flags_for(run, own->deadline) | STALL_AHEAD, own->deadline);
    offer(actions, stretch, flags_for(run, own->deadline) | STALL_AHEAD,
          time_after(own->deadline, own->deadline - own->time));
}

static void add_stalls(const struct run *run, struct recording *recording)
{
    const GArray *requests = run->stalls.requests;
    g_autoptr(GArray) others = recording->actions;
    size_t from = 0;

    recording->actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    for (size_t i = 0; i < recording->stretches->len; i++) {
        struct stretch *stretch = recording_stretch(recording, i);
        uint32_t first = recording->actions->len;

        while (from < requests->len &&
               g_array_index(requests, struct request, from).stretch <= stretch->number)
            from++;
        g_array_append_vals(recording->actions,
                            &g_array_index(others, struct action, stretch->first_action),
                            stretch->action_count);
        offer_stalls(run, from, stretch, recording->actions);
        stretch->first_action = first;
        stretch->action_count = recording->actions->len - first;
    }
}

void stalls_end(struct run *run)
{
    if (run->plan->recording)
        add_stalls(run, run->plan->recording);
    g_array_unref(run->stalls.requests);
    g_hash_table_unref(run->stalls.awaited);
}

static void pass(struct run *run, struct thread *thread, int flags, int64_t until)
{
    struct machine *machine = &run->machine;

    if (until == NEVER || until <= machine->now)
        return;
    machine_emit(machine, thread,
                 (struct event){EVENT_STALL, .stall = {until - machine->now, flags}});
    machine_stall(machine, until);
}

void stall_begin(struct run *run, struct thread *thread, struct action action)
{
    if (action.value & STALL_YIELDS) {
        scheduler_preempt(run, thread, NULL);
        run->stalls.thread = thread;
        run->stalls.action = action;
    } else {
        pass(run, thread, action.value, action.until);
    }
}

/*
 * The others may have set a later deadline than the one that was foreseen, because they are waiting
 * for the stalled thread. That is a timeout which would not have run out.
 */
bool stall_finish(struct run *run, struct thread *thread)
{
    const int64_t drift = 1000000; /* that a few more readings of the clock could explain */
    const struct action *action = &run->stalls.action;
    int64_t until = 0;

    if (thread != run->stalls.thread)
        return false;
    run->stalls.thread = NULL;
    until = machine_next_deadline(&run->machine);
    pass(run, thread, action->value | (until - drift > action->until ? STALL_TIMES_OUT : 0), until);
    return true;
}

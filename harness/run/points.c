/* Numbers the stretches, lists their points, and finds the one where a timed event lands. */
#include "run/internal.h"

static const struct timed_event *next_event(const struct run *run)
{
    const struct schedule *schedule = &run->plan->schedule;

    return run->fired < schedule->count ? &schedule->events[run->fired] : NULL;
}

static void diverge(struct run *run, struct thread *thread, const char *how)
{
    g_autoptr(GArray) stack = run_stack(run, thread);
    struct place place = stack_innermost(stack);
    g_autofree char *where = stack->len > 0 ? place_text(&place) : g_strdup("its end");

    machine_give_up(&run->machine, "the program did not repeat itself: at %s it %s", where, how);
}

/* The stretch that the parent run had here, as long as this run should still be the same. */
static const struct stretch *reference_stretch(struct run *run, uint32_t number)
{
    const struct recording *reference = run->plan->reference;

    if (!reference || (run->fired > 0 && !next_event(run) && !run->plan->refill) ||
        run->points.reference_at == reference->stretches->len ||
        recording_stretch(reference, run->points.reference_at)->number != number)
        return NULL;
    return recording_stretch(reference, run->points.reference_at++);
}

static void begin_record(struct run *run, struct thread *thread, struct cursor *cursor,
                         bool at_rest)
{
    struct recording *recording = run->plan->recording;
    struct stretch stretch = {
        .number = cursor->number,
        .first = recording->points->len,
        .first_action = recording->actions->len,
        .thread = thread->number,
        .process = thread->process->number,
        .round = run->round,
        .overrun = stalls_next_overrun(run),
        .deadline = machine_next_deadline(&run->machine),
        .may_fail = run->may_fail[thread->number],
        .has_company = scheduler_has_company(run, thread),
        .at_rest = at_rest,
        .has_siblings = machine_has_peers(&run->machine, thread),
        .interrupts = run->fired > 0 && run->interruptions[run->fired - 1].thread,
        .resumes = run->resumed,
    };

    actions_offer(run, thread, at_rest, recording->actions);
    cursor->records = true;
    g_array_append_val(recording->stretches, stretch);
    if (thread->state != THREAD_GONE)
        machine_symbols(&run->machine, thread);
}

/* While a reaction is overdue the run has failed already, and is not worth a sweep. */
static bool is_swept(struct run *run)
{
    return run->sweeping && !judge_is_overdue(run->result.judge) && !run->paused;
}

void points_open(struct run *run, struct thread *thread, bool at_rest)
{
    struct cursor *cursor = &run->points.cursor;
    const struct plan *plan = run->plan;
    const struct timed_event *event = next_event(run);

    calls_end(run);
    *cursor = (struct cursor){.number = UINT32_MAX};
    run->points.counting |= run->sweeping;
    if (!run->points.counting)
        return;
    cursor->number = run->points.next++;
    cursor->reference = reference_stretch(run, cursor->number);
    cursor->seeks =
        (event && event->position.stretch == cursor->number) || (plan->verify && cursor->reference);
    cursor->refills = plan->refill && cursor->reference &&
                      cursor->reference->first + cursor->reference->count > plan->refill_from;
    for (size_t i = 0; i < plan->probe_count; i++)
        cursor->seeks |= plan->probes[i].stretch == cursor->number;
    if (plan->recording && !event && is_swept(run) && !thread->process->is_client &&
        !pace_of(run, thread)->in_long_slice)
        begin_record(run, thread, cursor, at_rest);
    run->resumed = false;
    if (plan->debug && plan->schedule.count == 0)
        debugger_take_over(run, thread, NULL);
}

static bool is_at(const struct position *position, const struct cursor *cursor, uint64_t pc,
                  uint32_t *visits)
{
    return position->stretch == cursor->number && position->offset == pc % MEMORY_PAGE &&
           (*visits)++ == position->visits;
}

/* In a folded chunk, another path shows only at the end. */
static inline bool follows_reference(struct run *run, struct cursor *cursor, uint64_t pc)
{
    size_t point = cursor->reference->first + cursor->passed;
    const struct chunk *chunk = NULL;

    if (cursor->passed++ >= cursor->reference->count)
        return false;
    chunk = chunk_of(run->plan->reference->points, point);
    if (!chunk->summary)
        return (chunk_point(chunk, point % CHUNK_POINTS).pc - pc) % MEMORY_PAGE == 0;
    run->points.path = path_extend(point % CHUNK_POINTS ? run->points.path : 0, pc);
    return (point + 1) % CHUNK_POINTS || run->points.path == chunk->summary->path;
}

bool points_arrive(struct run *run, struct thread *thread)
{
    struct cursor *cursor = &run->points.cursor;
    const struct plan *plan = run->plan;
    const struct timed_event *event = next_event(run);
    uint64_t pc = point_pc(thread);

    if (plan->verify && cursor->reference && !follows_reference(run, cursor, pc)) {
        diverge(run, thread, "took another path");
        return true;
    }
    for (size_t i = 0; i < plan->probe_count; i++)
        if (is_at(&plan->probes[i], cursor, pc, &cursor->visits[1 + i]))
            g_ptr_array_add(run->result.probes, run_stack(run, thread));
    if (!event || !is_at(&event->position, cursor, pc, &cursor->visits[0]))
        return false;
    cursor->reference = NULL;
    if (event->elements > 0)
        machine_tear_string(&run->machine, thread, event->elements);
    if (plan->debug && run->fired + 1 == plan->schedule.count)
        debugger_take_over(run, thread, &event->action);
    else
        action_fire(run, thread, event);
    return true;
}

/* The positions that the cursor counts visits to: the next event's, and then the probes'. */
static const struct position *sought(const struct run *run, size_t index)
{
    const struct timed_event *event = next_event(run);
    const struct position *position = index > 0 ? &run->plan->probes[index - 1]
                                      : event   ? &event->position
                                                : NULL;

    return position && position->stretch == run->points.cursor.number ? position : NULL;
}

void points_add_stops(const struct run *run, struct stops *stops)
{
    for (size_t i = 0; i <= run->plan->probe_count; i++) {
        const struct position *position = sought(run, i);

        if (position && position->visits - run->points.cursor.visits[i] < BATCH_LIMIT)
            stops_add(stops, position->offset);
    }
}

void points_pass(struct run *run, const struct effect *effects, size_t count)
{
    struct cursor *cursor = &run->points.cursor;

    for (size_t i = 0; i <= run->plan->probe_count; i++) {
        const struct position *position = sought(run, i);
        uint32_t visits = 0;

        for (size_t j = 0; position && j < count; j++)
            visits += effects[j].pc % MEMORY_PAGE == position->offset;
        cursor->visits[i] += visits;
    }
    for (size_t i = 0; run->plan->verify && cursor->reference && i < count; i++) {
        if (!follows_reference(run, cursor, effects[i].pc)) {
            diverge(run, run->machine.current, "took another path");
            return;
        }
    }
}

/* The summary has the flags. The run ends as soon as the chunk is full. */
static void refill(struct run *run, const struct effect *effects, size_t count)
{
    struct cursor *cursor = &run->points.cursor;
    struct chunks *chunks = run->plan->refill;
    size_t first = cursor->reference->first + cursor->passed;
    size_t early = MIN(count, run->plan->refill_from - MIN(first, run->plan->refill_from));

    cursor->passed += count;
    chunks_add(chunks, effects + early, MIN(count - early, CHUNK_POINTS - chunks->len), 0);
    run->machine.halted |= chunks->len == CHUNK_POINTS;
}

void points_record(struct run *run, const struct effect *effects, size_t count, unsigned flags)
{
    struct recording *recording = run->plan->recording;
    size_t limit = run->fired ? POINT_LIMIT : UNDISTURBED_POINT_LIMIT;

    if (run->points.cursor.refills)
        refill(run, effects, count);
    if (!run->points.cursor.records)
        return;
    recording_add(recording, effects, count, flags);
    if (recording->points->len >= limit)
        machine_meet_limit(&run->machine, "a run has more than %zu points", limit);
    else if (recording->points->summary_size >= POINT_LIMIT)
        machine_meet_limit(&run->machine, "a run touches memory in more than %d places",
                           POINT_LIMIT);
}

static const char *name_of(const struct run *run, long call)
{
    return call_is_observers(&run->machine, call) ? "a mark" : call_name(call);
}

static void end_record(struct run *run, struct thread *thread, long call)
{
    struct recording *recording = run->plan->recording;
    struct stretch *stretch = recording_stretch(recording, recording->stretches->len - 1);

    if (call >= 0)
        actions_offer_failures(run, thread, recording->actions);
    stretch->call = call;
    stretch->spun = run->machine.spun && !stretch->at_rest;
    stretch->calls_kernel = call >= 0 && !call_is_observers(&run->machine, call);
    stretch->count = recording->points->len - stretch->first;
    stretch->action_count = recording->actions->len - stretch->first_action;
    if (stretch->count == 0 || progress_repeats(run, thread, stretch)) {
        recording->spins |= stretch->spun;
        chunks_truncate(recording->points, stretch->first);
        g_array_set_size(recording->stretches, recording->stretches->len - 1);
    } else if (stretch->calls_kernel) {
        calls_begin(run);
    }
}

void points_close(struct run *run, struct thread *thread, long call)
{
    struct cursor *cursor = &run->points.cursor;
    const struct timed_event *event = next_event(run);
    const struct stretch *expected = cursor->reference;

    if (cursor->records)
        end_record(run, thread, call);
    else if (run->plan->recording && !thread->process->is_client)
        run->plan->recording->spins |= run->machine.spun;
    if (run->machine.halted)
        return;
    if (expected && (expected->call != call || expected->thread != thread->number)) {
        g_autofree char *how = g_strdup_printf("made %s where it had made %s", name_of(run, call),
                                               name_of(run, expected->call));

        diverge(run, thread, how);
    } else if (event && event->position.stretch == cursor->number) {
        diverge(run, thread, "never came to the instruction where the event was to land");
    }
}

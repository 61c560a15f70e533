/* Answers a scenario's marks. Some steer the run, and the others become events for the judge. */
#include "drivers/scenario.h"

#include "run/driver.h"
#include "run/origins.h"
#include "subject/mark.h"

#include <errno.h>

enum {
    SPIN_LIMIT = 1 << 22, /* a loop that computes for this many instructions is spinning */
    NAP_LIMIT = 256,
};

_Static_assert((int)MARK_WATCHERS == (int)WATCHER_LIMIT, "the judge must know every watcher");

/* The `state` of a scenario's subject. */
struct scenario_state {
    /* Only the code that sent a process's first mark may send more. These are its mappings. */
    struct mapping snapshot_marker, markers[THREAD_LIMIT];
    bool is_untimed;
    unsigned marks; /* a bit for each kind that this run has sent, other than to turn it off */
};

static struct scenario_state *state_of(const struct run *run)
{
    return run->subject->state;
}

static struct mapping *marker_of(const struct run *run, int process)
{
    return &state_of(run)->markers[process];
}

static bool may_mark(const struct run *run, struct thread *thread)
{
    struct mapping *marker = marker_of(run, thread->process->number);

    if (!marker->end)
        *marker = memory_mapping(memory_of(thread), thread->call_pc);
    return thread->call_pc >= marker->start && thread->call_pc < marker->end;
}

static void tell_of_watcher(struct machine *machine, struct thread *thread, enum mark mark,
                            const uint64_t *values)
{
    static const enum event_type types[] = {
        [MARK_WATCHING] = EVENT_WATCHING,
        [MARK_WATCHED] = EVENT_WATCHED,
        [MARK_UNWATCHING] = EVENT_UNWATCHING,
        [MARK_UNWATCHED] = EVENT_UNWATCHED,
        [MARK_OWE] = EVENT_OWE,
        [MARK_OWE_AT] = EVENT_OWE_AT,
        [MARK_ENTER] = EVENT_ENTER,
        [MARK_LEAVE] = EVENT_LEAVE,
    };
    static const enum source sources[] = {
        [MARK_SOURCE_SIGNAL] = SOURCE_SIGNAL, [MARK_SOURCE_COUNTED_SIGNAL] = SOURCE_COUNTED_SIGNAL,
        [MARK_SOURCE_CHILD] = SOURCE_CHILD,   [MARK_SOURCE_EVENT] = SOURCE_EVENT,
        [MARK_SOURCE_LEVEL] = SOURCE_LEVEL,
    };
    struct event event = {types[mark], .watcher.number = (int)(values[0] % MARK_WATCHERS)};
    g_autofree char *name = NULL;

    if (mark == MARK_WATCHING) {
        event.watcher.source = values[1] <= MARK_SOURCE_LEVEL ? sources[values[1]] : SOURCE_EVENT;
        name = memory_string(memory_of(thread), values[2]);
        event.watcher.name = name;
    } else if (mark == MARK_WATCHED) {
        event.watcher.subject = (int64_t)values[1];
    } else if (mark == MARK_OWE) {
        event.watcher.work = values[1];
    } else if (mark == MARK_OWE_AT) {
        int64_t deadline = clock_from(machine, CLOCK_MONOTONIC, (int64_t)values[1]);

        event.watcher.tolerance = (int64_t)values[2];
        /* The clock never gets as far as a deadline that is centuries away. */
        event.watcher.due = values[1] && deadline <= NEVER / 2
                                ? time_after(deadline, event.watcher.tolerance)
                                : NEVER;
    } else if (mark == MARK_ENTER) {
        event.watcher.deliveries = (int64_t)values[1];
        event.watcher.work = values[2];
    }
    machine_emit(machine, thread, event);
}

static void tell_of_fault(struct run *run, struct thread *thread, const uint64_t *values)
{
    g_autofree char *kind = memory_string(memory_of(thread), values[0]);
    g_autofree char *message = memory_string(memory_of(thread), values[1]);
    int descriptor = (int)values[2];
    g_autofree char *detail = origins_text(run, thread, descriptor);

    machine_emit(&run->machine, thread,
                 (struct event){EVENT_FAULT, .fault = {kind, message, detail, descriptor}});
}

static uint64_t bit_of(uint64_t signal_number)
{
    return signal_number >= 1 && signal_number < NSIG ? signal_bit((int)signal_number) : 0;
}

static void obey(struct run *run, struct thread *thread, enum mark mark, const uint64_t *values)
{
    struct machine *machine = &run->machine;
    uint64_t *offers = &run->offers[thread->process->number];

    switch (mark) {
    case MARK_END:
        machine_emit(machine, thread, (struct event){.type = EVENT_MAY_EXIT});
        if (thread->process->number == 0) {
            machine_emit(machine, thread, (struct event){.type = EVENT_END});
            machine->halted = true;
        }
        break;
    case MARK_FAULT:
        tell_of_fault(run, thread, values);
        break;
    case MARK_IDLE:
        machine_emit(machine, thread, (struct event){EVENT_IDLE, .idle = values[0]});
        break;
    case MARK_SWEEP:
        run->sweeping = values[0];
        break;
    case MARK_OFFER:
        *offers = values[1] ? *offers | bit_of(values[0]) : *offers & ~bit_of(values[0]);
        break;
    case MARK_FAILURES:
        run->may_fail[thread->number] = values[0];
        break;
    case MARK_SIGNAL_AT_REST:
        if (bit_of(values[0]))
            run_queue(run, (struct stimulus){STIMULUS_SIGNAL, thread, (int)values[0],
                                             .delay = (int64_t)values[1]});
        break;
    case MARK_AWAIT_REST:
        run_queue(run, (struct stimulus){STIMULUS_RELEASE, thread, .delay = (int64_t)values[0]});
        machine_suspend(machine, thread);
        return;
    case MARK_PASS_TIME:
        machine_advance(machine, machine->now + (int64_t)values[0]);
        break;
    case MARK_STEP_WALL_CLOCK:
        machine_step_wall_clock(machine, (int64_t)values[0]);
        break;
    default:
        if (mark >= MARK_WATCHING && mark <= MARK_LEAVE)
            tell_of_watcher(machine, thread, mark, values);
    }
    machine_return(machine, thread, 0);
}

static void end_boot(struct run *run, struct thread *thread, enum mark mark, const uint64_t *values)
{
    struct subject_facts *facts = &run->subject->facts;

    if (mark == MARK_SKIP)
        facts->skip_reason = memory_string(memory_of(thread), values[0]);
    else
        facts->least_depth = CLAMP((int)values[0], 0, DEPTH_LIMIT);
    state_of(run)->is_untimed = (int)values[0] < 0 || run->subject->job->may_be_untimed;
    state_of(run)->snapshot_marker = *marker_of(run, 0);
    run_take_snapshot(run);
}

static bool answer_mark(struct run *run, struct thread *thread)
{
    enum mark mark = (enum mark)thread->call.arguments[0];
    const uint64_t *values = &thread->call.arguments[1];

    if (thread->call.number != MARK_SYSCALL)
        return false;
    if (!may_mark(run, thread)) {
        machine_return(&run->machine, thread, -ENOSYS);
    } else if (run->booting && (mark == MARK_BEGIN || mark == MARK_SKIP)) {
        end_boot(run, thread, mark, values);
    } else {
        machine_emit(&run->machine, thread, (struct event){.type = EVENT_MARK});
        state_of(run)->marks |=
            mark <= MARK_LEAVE && (values[0] || mark >= MARK_WATCHING) ? 1U << mark : 0;
        obey(run, thread, mark, values);
    }
    return true;
}

static bool is_allocation(const struct call *call)
{
    return call->number == MARK_SYSCALL && call->arguments[0] == MARK_ALLOCATE;
}

static void begin(struct run *run)
{
    state_of(run)->marks = 0;
    origins_begin(run);
    *marker_of(run, 0) = state_of(run)->snapshot_marker;
}

static void observe(struct run *run, const struct event *event)
{
    if (event->type == EVENT_FORK)
        *marker_of(run, event->child.process) = *marker_of(run, event->process);
    else if (event->type == EVENT_EXEC)
        marker_of(run, event->process)->end = 0;
}

/* A scenario that naps is on its way to something else. A loop's own timeout leads nowhere. */
static bool naps(struct run *run)
{
    for (size_t i = 0; i < run->machine.threads->len; i++)
        if (thread_at(&run->machine, i)->state == THREAD_ON_TIMER)
            return run->idle_timeouts < NAP_LIMIT && machine_next_deadline(&run->machine) != NEVER;
    return false;
}

/* A timer brings stalls, and whether a call can fail is up to the loop. */
static const char *why_empty(const struct run *run)
{
    unsigned marks = state_of(run)->marks;

    if (!(marks & 1U << MARK_SWEEP))
        return "never calls sweep(true), so no timed event is tried";
    if (!(marks & (1U << MARK_IDLE | 1U << MARK_UNWATCHED | 1U << MARK_FAILURES)))
        return "never runs its loop, so no callback can be missed";
    if (run->plan->recording->actions->len == 0 &&
        !(marks & (1U << MARK_OWE_AT | 1U << MARK_FAILURES)))
        return "has no offer, second thread or timer while it sweeps, so no timed event is tried";
    return NULL;
}

/* A pass with nothing tried would look like any other. */
static void end(struct run *run)
{
    const char *why = NULL;

    if (run->plan->recording && run->plan->schedule.count == 0 && !state_of(run)->is_untimed &&
        !run->machine.problem && judge_verdict(run->result.judge)->violations->len == 0)
        why = why_empty(run);
    if (why && !run->subject->facts.refusal)
        run->subject->facts.refusal =
            g_strdup_printf("the scenario %s. If that is meant, give it .depth = UNTIMED", why);
}

static bool open_scenario(struct subject *subject, GError **error)
{
    subject->state = g_new0(struct scenario_state, 1);
    subject->options.spin_limit = SPIN_LIMIT;
    subject->options.observers_call = MARK_SYSCALL;
    return subject_boot(subject, error);
}

static struct judge *new_judge(const struct subject *subject)
{
    (void)subject;
    return judge_watchers();
}

const struct driver scenario_driver = {
    .always_stepped = SHORT_STRETCH, /* most of its calls are marks, which then cost no stop */
    .open = open_scenario,
    .new_judge = new_judge,
    .begin = begin,
    .before_call = answer_mark,
    .observe = observe,
    .at_rest = naps,
    .end = end,
    .is_allocation = is_allocation,
};

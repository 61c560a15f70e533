/*
 * Takes a thread to its next syscall. Where the instructions matter they are stepped, in the
 * harness; a long stretch that nobody is looking at runs at full speed in the subject.
 */
#include "machine/kernel.h"

enum {
    SHORT_STRETCH = 2000,     /* is cheaper to step than to hand over */
    TIME_SLICE = 1 << 20,     /* instructions, after which another thread gets a turn */
    SCENARIO_LIMIT = 1 << 22, /* a loop that computes for longer than this is spinning */
    LONG_SLICE = 100,         /* watchdog ticks: the same for a spin that counts, at full speed */
    SECOND_LOOK = 1 << 17,    /* stepped when the watchdog has paused a program */
};

/* Brent's cycle finder, over the registers and a running hash of what memory has changed. */
struct orbit {
    uint64_t memory;
    size_t renew_at;
    uint64_t seen_pc, seen_memory, seen_registers;
};

enum ending {
    GOES_ON,
    AT_SYSCALL,
    CUT_SHORT
};

static bool closes_orbit(struct orbit *orbit, const struct cpu *cpu, const struct effect *effect,
                         size_t steps)
{
    const struct range *write = &effect->write;

    if (write->size > CPU_WIDEST_STORE)
        orbit->memory++;
    for (size_t i = 0; i < write->size && write->size <= CPU_WIDEST_STORE; i++)
        if (effect->before[i] != effect->after[i])
            orbit->memory += scramble((write->address + i) << 8 | effect->after[i]) -
                             scramble((write->address + i) << 8 | effect->before[i]);
    if (steps == orbit->renew_at) {
        *orbit = (struct orbit){orbit->memory, steps * 2, cpu_pc(cpu), orbit->memory,
                                cpu_fingerprint(cpu)};
        return false;
    }
    return cpu_pc(cpu) == orbit->seen_pc && orbit->memory == orbit->seen_memory &&
           cpu_fingerprint(cpu) == orbit->seen_registers;
}

static bool another_can_move(struct run *run, const struct thread *thread)
{
    for (size_t i = 0; i < run->threads->len; i++)
        if (thread_at(run, i) != thread && run_can_move(run, thread_at(run, i)))
            return true;
    return false;
}

/* A scenario's calls are mostly marks, which cost nothing when stepped; and threads may spin. */
static size_t worth_stepping(const struct run *run)
{
    return !run->program || (run->counting && run->current->process->thread_count > 1)
               ? SHORT_STRETCH
               : 0;
}

static enum ending give_way(struct run *run, size_t steps)
{
    run->yielding = true;
    if (run->plan->recording && steps >= worth_stepping(run))
        run->plan->recording->spins = true;
    return CUT_SHORT;
}

static enum ending park(struct run *run, struct thread *thread, size_t steps)
{
    thread->state = THREAD_PARKED;
    run_emit(run, thread, (struct event){.type = EVENT_SPIN});
    return give_way(run, steps);
}

static bool reach_landmarks(struct run *run, struct thread *thread)
{
    bool reached = false;

    for (size_t i = 0; i < run->landmarks->len; i++) {
        const struct landmark *landmark = &g_array_index(run->landmarks, struct landmark, i);

        if (landmark->address != cpu_pc(cpu_of(thread)))
            continue;
        run_emit(run, thread, (struct event){EVENT_REACHED, .values = {landmark->expectation}});
        reached = true;
    }
    return reached;
}

/* For what the harness does not execute itself. */
static enum ending single_step(struct run *run, struct thread *thread, struct effect *effect)
{
    struct stop stop = tracee_step(&thread->tracee, thread->mask);

    if (effect->flags & EFFECT_OPAQUE)
        spans_touch_all(run, thread, true);
    spans_touch(run, thread, effect->read, effect->write.size > 0);
    effect->write.size = CPU_WIDEST_STORE + 1; /* it may have changed state that we do not see */
    stores_drain(run, thread);
    if (stop.kind == STOP_PAUSED)
        return GOES_ON;
    kernel_unexpected(run, thread, stop);
    return CUT_SHORT;
}

static void observe(struct run *run, struct thread *thread, uint64_t pc,
                    const struct effect *effect)
{
    if (run->open_spans) {
        spans_touch(run, thread, effect->read, false);
        spans_touch(run, thread, effect->write, true);
    }
    if (thread->process->thread_count > 1)
        stores_keep(run, thread, pc, effect);
    if (run->plan->describe && !symbols_is_plumbing(run->subject->symbols, pc))
        thread->jump = effect->flags & EFFECT_TRANSFER ? pc : 0;
}

static enum ending step(struct run *run, struct thread *thread, struct cursor *cursor,
                        struct effect *effect)
{
    uint64_t pc = cpu_pc(cpu_of(thread));
    unsigned flags = 0;
    enum step_outcome outcome = CPU_DONE;

    if (cursor->seeks && points_arrive(run, thread, cursor))
        return CUT_SHORT;
    if (run->landmarks->len && reach_landmarks(run, thread))
        flags = POINT_BARRIER;
    outcome = cpu_step(cpu_of(thread), thread->process->memory, effect);
    if (outcome == CPU_DONE) {
        observe(run, thread, pc, effect);
        if (thread->handler_count && handler_watch(run, thread, effect))
            flags = POINT_BARRIER;
    } else {
        flags = POINT_BARRIER;
    }
    if (cursor->records)
        points_record(run, pc, effect, flags);
    if (outcome == CPU_FOREIGN)
        run_give_up(run, "the subject makes a 32-bit system call, which is not modelled");
    if (outcome == CPU_DECLINED)
        return single_step(run, thread, effect);
    return outcome == CPU_AT_SYSCALL ? AT_SYSCALL : GOES_ON;
}

static bool must_step(struct run *run, struct thread *thread, const struct cursor *cursor)
{
    const struct plan *plan = run->plan;

    return cursor->records || cursor->seeks || thread->handler_count || spans_watch(run, thread) ||
           (run->counting && run->fired < plan->schedule.count &&
            cursor->number >= plan->step_from) ||
           (run->sweeping && plan->describe) ||
           (run->landmarks->len &&
            (plan->unprovoked || judge_is_owed(run->result.judge, run->now)));
}

/* Steps until the stretch ends, or `budget` instructions are done and nobody needs more. */
static enum ending step_on(struct run *run, struct thread *thread, struct cursor *cursor,
                           size_t budget)
{
    struct orbit orbit = {.renew_at = 16};
    struct effect effect;
    enum ending ending = GOES_ON;

    memory_of(thread); /* aims the cache at this thread, once and not at every step */
    if (run->plan->describe)
        symbols_track(run->subject->symbols, cpu_of(thread)->tid, thread->process->image);
    for (size_t steps = 1; ending == GOES_ON && !run->over; steps++) {
        if (steps % 64 == 1 && steps > budget && !must_step(run, thread, cursor))
            break;
        ending = step(run, thread, cursor, &effect);
        if (ending != GOES_ON)
            break;
        if (closes_orbit(&orbit, cpu_of(thread), &effect, steps) ||
            (!run->program && steps == SCENARIO_LIMIT))
            ending = park(run, thread, steps);
        else if ((effect.flags & EFFECT_PAUSE || steps % TIME_SLICE == 0) &&
                 another_can_move(run, thread))
            ending = give_way(run, steps);
        else if (steps == POINT_LIMIT)
            run_give_up(run, "more than %d instructions pass without a system call", POINT_LIMIT);
    }
    if (orbit.memory && !judge_is_circling(run->result.judge, thread->number))
        run->activity++;
    thread->sleep.epoch = run->activity;
    return run->over ? CUT_SHORT : ending;
}

static enum ending run_freely(struct run *run, struct thread *thread, struct cursor *cursor)
{
    for (int ticks = 0; ticks < WATCHDOG_PATIENCE; ticks += 2) {
        struct stop stop;
        enum ending ending = GOES_ON;

        stores_drain(run, thread);
        stop = tracee_run(&thread->tracee);
        run->activity++;
        if (stop.kind == STOP_ENTRY)
            return AT_SYSCALL;
        if (stop.kind != STOP_PAUSED) {
            kernel_unexpected(run, thread, stop);
            return CUT_SHORT;
        }
        /* The watchdog decides nothing: it only has us look at whether the thread is spinning. */
        if (ticks >= LONG_SLICE && another_can_move(run, thread))
            return give_way(run, SHORT_STRETCH);
        ending = step_on(run, thread, cursor, run->program ? SECOND_LOOK : SCENARIO_LIMIT);
        if (ending != GOES_ON)
            return ending;
        if (run->plan->give_up_at && g_get_monotonic_time() > run->plan->give_up_at)
            return CUT_SHORT;
    }
    run_give_up(run, "the subject computes for more than %d s without a system call",
                WATCHDOG_PATIENCE * WATCHDOG_TICK_MS / 1000);
    return CUT_SHORT;
}

void stretch_run(struct run *run, struct thread *thread)
{
    struct cursor cursor;
    enum ending ending = GOES_ON;

    spans_resume(run, thread);
    points_open(run, thread, &cursor, false);
    ending = step_on(run, thread, &cursor, worth_stepping(run));
    if (ending == GOES_ON)
        ending = run_freely(run, thread, &cursor);
    if (ending == AT_SYSCALL) {
        bool entered = thread->tracee.entered;

        thread->call = cpu_call(cpu_of(thread), entered);
        thread->call_pc = entered ? cpu_call_pc(cpu_of(thread)) : cpu_pc(cpu_of(thread));
    }
    points_close(run, thread, &cursor, ending == AT_SYSCALL ? thread->call.number : -1);
    if (ending == AT_SYSCALL && !run->over)
        kernel_call(run, thread);
}

/*
 * A thread may compute for ever beside a loop that sleeps. Time passes, and debts are judged, only
 * when no thread can move, so such a thread has to count as being at rest.
 *
 * An undisturbed run finds out which computations do not end. From then on each gets a short slice
 * whenever something has changed, and is parked. It might still be on its way to the reaction, so
 * it gets one long slice before a debt can be found lost or late.
 */
#include "run/internal.h"

#include <sys/syscall.h>

/* In instructions. */
enum {
    TRIAL_BEGINS = 1 << 20,
    ENDLESS = 1 << 24, /* stepped ones; far more pass at full speed in between */
    FIRST_SLICE = 1 << 15,
    SHORT_SLICE = 256,
    LONG_SLICE = 1 << 24,
    READING = 1 << 11, /* what a reading of the clock counts as */
};

/* What can be learnt of a computation, added to its name. */
enum fact {
    IS_ENDLESS,
    IS_FINITE,
    NEVER_REACTS
};

bool computing_is_harmless(const struct run *run, const struct thread *thread)
{
    return driver_of(run)->hides_progress && !thread->handler_count &&
           scheduler_has_company(run, thread);
}

void computing_begin(struct run *run, const struct thread *thread, struct pace *pace,
                     uint64_t place)
{
    pace->computation = scramble(place + thread->number);
    pace->computed = 0;
    pace->slice_end = progress_knows(run, pace->computation + IS_ENDLESS) ? FIRST_SLICE : 0;
    pace->on_trial = pace->in_long_slice = false;
    pace->had_long_slice = pace->slice_end && progress_knows(run, pace->computation + NEVER_REACTS);
}

/* Time that such a thread uses up must not bring the timeout that hides a late wakeup. */
static void spend_time(struct machine *machine, struct pace *pace)
{
    const int64_t margin = 1000000;
    int64_t room = machine_next_deadline(machine) - machine->now - margin;

    if (room <= 0)
        pace->slice_end = pace->computed;
    else if (pace->in_long_slice)
        machine_advance(machine, machine->now + MIN(room, margin));
}

static void check_for_endless(struct run *run, struct thread *thread, const struct pace *pace)
{
    if (pace->computed >= ENDLESS && computing_is_on_trial(run, thread))
        progress_learn(run, pace->computation + IS_ENDLESS);
}

void computing_after_call(struct run *run, struct thread *thread, bool reads_clock)
{
    struct pace *pace = pace_of(run, thread);

    if (thread->handler_count || thread->call.number == SYS_rt_sigreturn)
        return;
    if (!reads_clock) {
        if (pace->on_trial)
            progress_learn(run, pace->computation + IS_FINITE);
        computing_begin(run, thread, pace, progress_place(thread));
        return;
    }
    pace->computed += READING;
    if (pace->slice_end)
        spend_time(&run->machine, pace);
    else
        check_for_endless(run, thread, pace);
}

bool computing_is_on_trial(struct run *run, struct thread *thread)
{
    struct pace *pace = pace_of(run, thread);

    if (!pace->on_trial && pace->computed >= TRIAL_BEGINS && !pace->slice_end)
        pace->on_trial = !run->subject->is_settled && !run->progress.owed &&
                         computing_is_harmless(run, thread) &&
                         !progress_knows(run, pace->computation + IS_FINITE);
    return pace->on_trial;
}

static void end_long_slice(struct run *run, struct pace *pace)
{
    pace->in_long_slice = false;
    if (!run->progress.owed)
        return;
    /* A thread that has reacted before may only be slow, and no slice can show that it is not. */
    if (pace->has_reacted)
        machine_meet_limit(
            &run->machine,
            "a thread computes for more than %d instructions while a reaction is owed", LONG_SLICE);
    else /* If an undisturbed run fails in spite of it, the other runs can do without it. */
        progress_learn(run, pace->computation + NEVER_REACTS);
}

bool computing_slice_is_over(struct run *run, struct thread *thread)
{
    struct pace *pace = pace_of(run, thread);

    if (thread->handler_count)
        return false;
    if (!pace->slice_end) {
        check_for_endless(run, thread, pace);
        return run->progress.has_learnt;
    }
    if (pace->computed < pace->slice_end)
        return false;
    if (pace->in_long_slice)
        end_long_slice(run, pace);
    pace->slice_end = pace->computed + SHORT_SLICE;
    machine_park(&run->machine, thread);
    run->machine.yielded = true;
    return true;
}

bool computing_allows_batch(struct run *run, struct thread *thread)
{
    const struct pace *pace = pace_of(run, thread);

    if (pace->slice_end)
        return pace->computed + BATCH_LIMIT <= pace->slice_end;
    return !run->progress.has_learnt &&
           (pace->computed + BATCH_LIMIT <= ENDLESS || !computing_is_on_trial(run, thread));
}

bool computing_is_background(struct run *run, const struct thread *thread)
{
    const struct pace *pace = pace_of(run, thread);

    return pace->slice_end && pace->computed >= FIRST_SLICE && !pace->in_long_slice &&
           !thread->handler_count;
}

/* Whether a rest would now be a finding, because of a debt or of a thread that spins. */
static bool rest_would_fail(struct run *run)
{
    const struct machine *machine = &run->machine;

    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->state == THREAD_PARKED &&
            judge_is_spinning(run->result.judge, (int)i))
            return true;
    return run->progress.owed && machine_next_deadline(machine) - run->progress.owed_since >
                                     judge_allowed_delay(run->result.judge);
}

struct thread *computing_last_chance(struct run *run)
{
    for (size_t i = 0; i < run->machine.threads->len; i++) {
        struct thread *thread = thread_at(&run->machine, i);
        struct pace *pace = pace_of(run, thread);

        if (thread->state == THREAD_PARKED && !thread->process->is_stopped && pace->slice_end &&
            !pace->had_long_slice && rest_would_fail(run)) {
            pace->in_long_slice = pace->had_long_slice = true;
            pace->slice_end = pace->computed + LONG_SLICE;
            return thread;
        }
    }
    return NULL;
}

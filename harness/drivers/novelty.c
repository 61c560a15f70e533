/*
 * Which rounds are worth a sweep. A control applies a cause again and again, and keeps each round
 * that takes a new branch in the program's own code, ends in a new sleep, or fails in a new way.
 */
#include "drivers/internal.h"

enum {
    ROUND_LIMIT = 8192,
    SAME_ROUNDS =
        64, /* that store just what an earlier one did, so that nothing is counting them */
    LEAST_PATIENCE = 8, /* rounds, however long they take */
    /* Work that may show nothing new, in instructions. A call counts for as many as it costs. */
    WORK_LIMIT = 1 << 22,
    CALL_WORK = 128,
};

/* Only the rounds of the script's own cause can be swept, so only they make code familiar. */
static struct round *current_round(const struct run *run)
{
    const struct program_state *state = state_of(run);
    const struct script *script = &state->control->script;
    struct round *round =
        state->position.next > 0 ? round_at(script, state->position.next - 1) : NULL;

    return round && round->cause != NO_CAUSE && round->cause == script->cause ? round : NULL;
}

static bool is_new(struct control *control, uint64_t feature)
{
    uint64_t *recent = &control->recent[feature % G_N_ELEMENTS(control->recent)];

    if (feature && *recent == feature)
        return false;
    *recent = feature;
    return g_hash_table_add(control->covered, GSIZE_TO_POINTER(feature));
}

/* An allocator takes a new branch every few rounds, as its caches fill, whether libc's or not. */
static bool is_own_code(struct symbols *symbols, uint64_t pc)
{
    return !symbols_is_plumbing(symbols, pc) && !symbols_is_allocator(symbols, pc);
}

/* A pair of instructions, and not one alone, since a round may differ only by what it skips. */
void novelty_step(struct run *run, struct thread *thread, uint64_t pc, const struct effect *effect)
{
    struct control *control = state_of(run)->control;
    uint64_t from = control->last_pc[thread->number];

    control->quiet_work++;
    for (size_t i = 0; i < MIN(effect->write.size, CPU_WIDEST_STORE); i++)
        control->stores = control->stores * 31 + effect->after[i];
    control->last_pc[thread->number] = pc;
    if (current_round(run) && is_new(control, scramble(from) ^ pc) && !control->is_new) {
        struct symbols *symbols = machine_symbols(&run->machine, thread);

        /* libc sets much up on first use, so only a second round shows how it usually goes. */
        control->is_new = state_of(run)->position.next <= 2 ||
                          (is_own_code(symbols, pc) && is_own_code(symbols, from));
    }
}

/* A program that reads the clock at each tick can count by it, with no store of its own. */
void novelty_note_reading(struct run *run)
{
    struct control *control = state_of(run)->control;

    if (control->script.cause == CAUSE_TIMEOUT)
        control->stores += run->machine.now;
}

/* Each worker that start-up has left gets a round. Those that replace them may never end. */
void novelty_note_worker(struct run *run, const struct process *worker)
{
    struct control *control = state_of(run)->control;

    if (state_of(run)->position.next == 1)
        control->first_workers = (int)run->machine.processes->len;
    if (current_round(run) && worker->number < control->first_workers)
        control->is_new |= is_new(control, scramble(worker->number));
}

static void note_sleeps(struct run *run, struct control *control)
{
    for (size_t i = 0; i < run->machine.threads->len; i++) {
        struct thread *thread = thread_at(&run->machine, i);
        /* A timeout that has grown past the allowed delay can no longer hide a lost signal. */
        bool is_long =
            thread->sleep.deadline - run->machine.now > program_of(run)->owed.allowed_delay;
        uint64_t manner =
            scramble(thread->sleep.mask) + (thread->sleep.deadline == NEVER) + is_long;

        if (thread->state == THREAD_GONE || thread->process->is_client)
            continue;
        control->stores += cpu_fingerprint(cpu_of(thread)); /* a count may live in a register */
        control->rested_on_lock |=
            thread->state == THREAD_ON_FUTEX && thread->sleep.futex_is_lock && !run->machine.halted;
        if (current_round(run))
            control->is_new |= is_new(control, scramble(scramble(manner) ^ thread->call_pc));
    }
}

void novelty_end_round(struct run *run)
{
    struct control *control = state_of(run)->control;
    struct round *round = current_round(run);
    unsigned kinds = judge_verdict(run->result.judge)->kinds;

    note_sleeps(run, control);
    control->played = state_of(run)->position.next;
    control->quiet_work += CALL_WORK * (run->machine.calls - control->calls);
    control->calls = run->machine.calls;
    /* Each step of a story was asked for. */
    control->is_new |= round && round->cause == CAUSE_STEP && program_of(run)->owed.step_count > 1;
    if (round && (control->is_new || kinds != control->kinds ||
                  judge_verdict(run->result.judge)->exit_status != NEVER_EXITS)) {
        round->swept = true;
        control->quiet_rounds = 0;
        control->quiet_work = 0;
    }
    control->same_rounds =
        is_new(control, scramble(control->stores)) ? 0 : control->same_rounds + 1;
    control->stores = 0;
    control->kinds = kinds;
    control->is_new = false;
    run->driver_steps = run->driver_batches = control->pattern_length > 0;
}

void novelty_extend(struct run *run)
{
    struct control *control = state_of(run)->control;
    struct round round = {0};

    /* A program that forks in each round must stay well within the limit on processes. */
    if (control->pattern_length == 0 || control->quiet_rounds >= control->patience ||
        (control->quiet_rounds >= LEAST_PATIENCE && control->quiet_work > WORK_LIMIT) ||
        control->script.rounds->len >= ROUND_LIMIT ||
        (control->pattern_length == 1 && control->same_rounds >= SAME_ROUNDS) ||
        (control->pattern_at > 0 && run->machine.threads->len > THREAD_LIMIT / 2))
        return;
    control->quiet_rounds++;
    round.cause = control->pattern[control->pattern_at++ % control->pattern_length];
    g_array_append_val(control->script.rounds, round);
}

/* The runs before any search of a program, which show that its expectations mean something. */
#include "drivers/internal.h"

#include <signal.h>
#include <string.h>

enum {
    IDLE_TIMEOUTS = 256,
    SHOWN_TIMEOUTS = 3
};

static char *counted_words(const struct program *program)
{
    GString *words = g_string_new(NULL);

    for (size_t i = 0; i < program->owed.count; i++)
        g_string_append_printf(words, "%s%s", i ? " and " : "", program->owed.list[i].label);
    if (program->owed.reaps)
        g_string_append_printf(words, "%sreaps each child", words->len ? " and " : "");
    if (program->owed.allowed_delay > 0) {
        g_autofree char *delay = duration_text(program->owed.allowed_delay);

        g_string_append_printf(words, ", within %s", delay);
    }
    return g_string_free(words, FALSE);
}

static char *check_start_up(const struct program *program, const struct start_up *start_up)
{
    if (start_up->exit_status != NEVER_EXITS && !start_up->slept)
        return g_strdup_printf(
            "the program exits with status %d before it ever sleeps, so it has no "
            "reaction to check; a daemon must stay in the foreground",
            start_up->exit_status);
    for (int number = 1; number < NSIG; number++)
        if (program->signals & ~start_up->charged & signal_bit(number))
            return g_strdup_printf(
                "the program never takes charge of %s: it goes to sleep with no handler for it, "
                "and without blocking it in its first thread%s",
                signal_name(number),
                start_up->has_children
                    ? ". Only the first process is signalled, so a wrapper must exec the program"
                    : "");
    if (program->owed.reaps && !start_up->has_children)
        return g_strdup("the program starts no child, so there is none to reap");
    for (size_t i = 0; i < program->owed.count; i++)
        if (program->owed.list[i].kind == EXPECT_CALL && !(start_up->found >> i & 1))
            return g_strdup_printf("the program has no function named %s. Is it stripped? A name "
                                   "in C++ or Rust needs debug information, and one that libc "
                                   "resolves at start-up, such as memcpy, cannot be followed",
                                   program->owed.list[i].text);
    return NULL;
}

static struct run_result run_control(struct subject *subject, struct job *job, bool unprovoked,
                                     int idle_timeouts)
{
    const struct program *program = job->settings;
    struct program_state *state = subject->state;
    struct run_result result;

    state->unprovoked = unprovoked;
    state->idle_timeouts = idle_timeouts;
    result = run_subject(
        subject, &(struct plan){.step_from = UINT32_MAX, .give_up_at = program->give_up_at});
    job->runs_alone |= result.touched_outside;
    if (!job->problem && !unprovoked)
        job->problem = g_strdup(result.problem);
    return result;
}

static char *check_silence(struct subject *subject, struct job *job)
{
    struct program *program = job->settings;
    struct run_result result = run_control(subject, job, true, IDLE_TIMEOUTS);
    int met = g_bit_nth_lsf(judge_verdict(result.judge)->met, -1);

    run_result_clear(&result);
    return met < 0
               ? NULL
               : g_strdup_printf("the program %s with no signal at all, so that shows no reaction",
                                 program->owed.list[met].label);
}

/* Any other failure of the calm run is a finding, which the search will report. */
static char *check_calm(struct subject *subject, struct job *job)
{
    struct program *program = job->settings;
    struct run_result result = run_control(subject, job, false, 0);
    const struct judgement *verdict = judge_verdict(result.judge);
    bool exits_wrongly =
        (verdict->kinds & 1U << KIND_CRASH) && verdict->exit_status >= 0 &&
        (verdict->exit_status < 128 || verdict->exit_status == 128 + program->signal_number);
    int *ending = &program->owed.endings[program->signal_number];
    char *refusal = NULL;

    if (program->owed.count > 0 && program->stimulus == STIMULUS_SIGNAL && !result.problem &&
        ((verdict->kinds & 1U << KIND_LOST_WAKEUP) || exits_wrongly)) {
        const struct violation *last = verdict->violations->pdata[verdict->violations->len - 1];

        refusal =
            g_strdup_printf("even a calm %s, sent while the program sleeps, does not meet the "
                            "expectation: %s. Leave out --expect to see what it does",
                            signal_name(program->signal_number), last->message);
    }
    if (*ending == MAY_EXIT)
        *ending = verdict->kinds & 1U << KIND_CRASH ? NEVER_EXITS : verdict->exit_status;
    /* A timeout that ends the program is no tick. */
    program->has_timeout &= program->stimulus != STIMULUS_TIMEOUT ||
                            (verdict->exit_status == NEVER_EXITS && !result.problem);
    run_result_clear(&result);
    return refusal;
}

static char *run_controls(struct subject *subject, struct job *job)
{
    struct program *program = job->settings;
    const struct program_state *state = subject->state;
    char *refusal = check_start_up(program, &state->start_up);

    if (!refusal && program->owed.count > 0)
        refusal = check_silence(subject, job);
    return refusal ? refusal : check_calm(subject, job);
}

static bool prepare(struct job *job, GError **error)
{
    struct program *program = job->settings;
    const struct program_state *state = NULL;
    struct subject *subject = NULL;

    program->statistics = g_hash_table_new(g_str_hash, g_str_equal);
    job->counted = counted_words(program);
    job->runs_alone = program->before;
    subject = subject_open(job, error);
    if (!subject)
        return false;
    state = subject->state;
    job->problem = g_strdup(subject->facts.problem);
    program->has_timeout = state->start_up.has_timeout;
    if (!job->problem)
        job->refusal = run_controls(subject, job);
    /* A program that writes files may read them as it starts, so each run must start afresh. */
    if (!job->runs_alone)
        program->snapshot_call = state->start_up.snapshot_call;
    subject_close(subject);
    return true;
}

static struct program *program_at(const GArray *jobs, size_t index)
{
    return g_array_index(jobs, struct job, index).settings;
}

bool programs_prepare(GArray *jobs, GError **error)
{
    const struct job *first = &g_array_index(jobs, struct job, 0);
    size_t last = jobs->len - 1;

    for (size_t i = 0; i < jobs->len; i++)
        if ((i < last ||
             (program_at(jobs, 0)->has_timeout && !first->refusal && !first->problem)) &&
            !prepare(&g_array_index(jobs, struct job, i), error))
            return false;
    if (!program_at(jobs, last)->has_timeout)
        g_array_set_size(jobs, last);
    /* Any job may send any of the events. */
    for (size_t i = 0; i < last; i++) {
        int cause = program_at(jobs, i)->signal_number;

        for (size_t j = 0; j < jobs->len; j++)
            program_at(jobs, j)->owed.endings[cause] = program_at(jobs, i)->owed.endings[cause];
    }
    return true;
}

GArray *program_calm_timeline(const struct job *job, GError **error)
{
    const struct program *program = job->settings;
    struct subject *subject = subject_open(job, error);
    struct run_result result;
    GArray *timeline = NULL;

    if (!subject)
        return NULL;
    ((struct program_state *)subject->state)->idle_timeouts = SHOWN_TIMEOUTS;
    result =
        run_subject(subject, &(struct plan){.describe = true, .give_up_at = program->give_up_at});
    timeline = g_steal_pointer(&result.timeline);
    run_result_clear(&result);
    subject_close(subject);
    return timeline;
}

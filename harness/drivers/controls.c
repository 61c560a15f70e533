/* The runs before any search of a program, which show that its expectations mean something. */
#include "drivers/controls.h"
#include "run/run.h"

#include <signal.h>
#include <string.h>

enum {
    IDLE_TIMEOUTS = 256,
    SHOWN_TIMEOUTS = 3
};

char *program_counted(const struct program *program)
{
    GString *words = g_string_new(NULL);

    for (size_t i = 0; i < program->expectation_count; i++)
        g_string_append_printf(words, "%s%s", i ? " and " : "", program->expectations[i].label);
    if (program->reaps)
        g_string_append_printf(words, "%sreaps each child", words->len ? " and " : "");
    if (program->allowed_delay > 0) {
        g_autofree char *delay = duration_text(program->allowed_delay);

        g_string_append_printf(words, ", within %s", delay);
    }
    return g_string_free(words, FALSE);
}

static char *check_scouting(const struct program *program, const struct scouting *scouting)
{
    if (scouting->exit_status != NEVER_EXITS && !scouting->slept)
        return g_strdup_printf(
            "the program exits with status %d before it ever sleeps, so it has no "
            "reaction to check; a daemon must stay in the foreground",
            scouting->exit_status);
    for (int number = 1; number < NSIG; number++)
        if (program->signals & ~scouting->charged & signal_bit(number))
            return g_strdup_printf(
                "the program never takes charge of %s: it goes to sleep with no handler for it, "
                "and without blocking it in its first thread%s",
                signal_name(number),
                scouting->has_children
                    ? ". Only the first process is signalled, so a wrapper must exec the program"
                    : "");
    if (program->reaps && !scouting->has_children)
        return g_strdup("the program starts no child, so there is none to reap");
    for (size_t i = 0; i < program->expectation_count; i++)
        if (program->expectations[i].kind == EXPECT_CALL && !(scouting->found >> i & 1))
            return g_strdup_printf("the program has no function named %s. Is it stripped? A name "
                                   "in C++ or Rust needs debug information, and one that libc "
                                   "resolves at start-up, such as memcpy, cannot be followed",
                                   program->expectations[i].text);
    return NULL;
}

static struct run_result run_control(struct subject *subject, struct program *program,
                                     struct plan plan)
{
    struct run_result result;

    plan.step_from = UINT32_MAX;
    plan.give_up_at = program->give_up_at;
    result = run_subject(subject, &plan);
    program->touches_world |= result.touched_world;
    if (!program->problem && !plan.unprovoked)
        program->problem = g_strdup(result.problem);
    return result;
}

static char *check_silence(struct subject *subject, struct program *program)
{
    struct run_result result = run_control(
        subject, program, (struct plan){.unprovoked = true, .idle_timeouts = IDLE_TIMEOUTS});
    int met = g_bit_nth_lsf(judge_verdict(result.judge)->met, -1);

    run_result_clear(&result);
    return met < 0
               ? NULL
               : g_strdup_printf("the program %s with no signal at all, so that shows no reaction",
                                 program->expectations[met].label);
}

/* Any other failure of the calm run is a finding, which the search will report. */
static char *check_calm(struct subject *subject, struct program *program)
{
    struct run_result result = run_control(subject, program, (struct plan){0});
    const struct judgement *verdict = judge_verdict(result.judge);
    bool exits_wrongly =
        (verdict->kinds & 1U << KIND_CRASH) && verdict->exit_status >= 0 &&
        (verdict->exit_status < 128 || verdict->exit_status == 128 + program->signal_number);
    int *ending = &program->endings[program->signal_number];
    char *refusal = NULL;

    if (program->expectation_count > 0 && program->stimulus == STIMULUS_SIGNAL && !result.problem &&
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

static char *run_controls(struct subject *subject, struct program *program)
{
    char *refusal = check_scouting(program, subject_scouting(subject));

    if (!refusal && program->expectation_count > 0)
        refusal = check_silence(subject, program);
    return refusal ? refusal : check_calm(subject, program);
}

static bool prepare(const struct job *job, GError **error)
{
    struct program *program = job->program;
    struct subject *subject = NULL;

    program->statistics = g_hash_table_new(g_str_hash, g_str_equal);
    subject = subject_open(job, error);
    if (!subject)
        return false;
    program->problem = g_strdup(subject_scouting(subject)->problem);
    program->has_timeout = subject_scouting(subject)->has_timeout;
    if (!program->problem)
        program->refusal = run_controls(subject, program);
    /* A program that writes files may read them as it starts, so each run must start afresh. */
    if (!program->touches_world && !program->before)
        program->snapshot_call = subject_scouting(subject)->snapshot_call;
    subject_close(subject);
    return true;
}

static struct program *program_at(const GArray *jobs, size_t index)
{
    return g_array_index(jobs, struct job, index).program;
}

bool programs_prepare(GArray *jobs, GError **error)
{
    const struct program *first = program_at(jobs, 0);
    size_t last = jobs->len - 1;

    for (size_t i = 0; i < jobs->len; i++)
        if ((i < last || (first->has_timeout && !first->refusal && !first->problem)) &&
            !prepare(&g_array_index(jobs, struct job, i), error))
            return false;
    if (!program_at(jobs, last)->has_timeout)
        g_array_set_size(jobs, last);
    /* Any job may send any of the events. */
    for (size_t i = 0; i < last; i++) {
        int cause = program_at(jobs, i)->signal_number;

        for (size_t j = 0; j < jobs->len; j++)
            program_at(jobs, j)->endings[cause] = program_at(jobs, i)->endings[cause];
    }
    return true;
}

GArray *program_calm_timeline(const struct job *job, GError **error)
{
    struct subject *subject = subject_open(job, error);
    struct run_result result;
    GArray *timeline = NULL;

    if (!subject)
        return NULL;
    result = run_control(subject, job->program,
                         (struct plan){.describe = true, .idle_timeouts = SHOWN_TIMEOUTS});
    timeline = g_steal_pointer(&result.timeline);
    run_result_clear(&result);
    subject_close(subject);
    return timeline;
}

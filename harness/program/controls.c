/* The runs that come before any search of a program, to see that its expectations mean something.
 */
#include "program/controls.h"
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
    g_autofree char *end = scouting->exit_status == NEVER_EXITS
                               ? g_strdup("goes to sleep")
                               : g_strdup_printf("exits with status %d", scouting->exit_status);

    if (scouting->exit_status != NEVER_EXITS)
        return g_strdup_printf("the program %s before it ever sleeps, so it has no reaction to "
                               "check; a daemon must stay in the foreground",
                               end);
    for (int number = 1; number < NSIG; number++)
        if ((program->signals & ~scouting->charged) >> (number - 1) & 1)
            return g_strdup_printf(
                "the program never takes charge of %s: it %s with no handler for "
                "it, and without blocking it",
                signal_name(number), end);
    if (program->reaps && !scouting->has_children)
        return g_strdup("the program starts no child, so there is none to reap");
    for (size_t i = 0; i < program->expectation_count; i++)
        if (program->expectations[i].kind == EXPECT_CALL && !(scouting->found >> i & 1))
            return g_strdup_printf("the program has no function named %s; is it stripped?",
                                   program->expectations[i].text);
    return NULL;
}

static struct result run_control(struct subject *subject, struct program *program, struct plan plan)
{
    struct result result;

    plan.step_from = UINT32_MAX;
    result = run_subject(subject, &plan);
    program->touches_world |= result.touched_world;
    return result;
}

static char *check_silence(struct subject *subject, struct program *program)
{
    struct result result = run_control(
        subject, program, (struct plan){.unprovoked = true, .idle_timeouts = IDLE_TIMEOUTS});
    int met = g_bit_nth_lsf(judge_verdict(result.judge)->met, -1);

    result_clear(&result);
    return met < 0
               ? NULL
               : g_strdup_printf("the program %s with no signal at all, so that shows no reaction",
                                 program->expectations[met].label);
}

/* Any other failure of the calm run is a finding, which the search will report. */
static char *check_calm(struct subject *subject, struct program *program)
{
    struct result result = run_control(subject, program, (struct plan){0});
    const struct judgement *verdict = judge_verdict(result.judge);
    bool exits_wrongly =
        (verdict->kinds & 1U << KIND_CRASH) && verdict->exit_status >= 0 &&
        (verdict->exit_status < 128 || verdict->exit_status == 128 + program->signal_number);
    char *refusal = NULL;

    if (program->expectation_count > 0 &&
        ((verdict->kinds & 1U << KIND_LOST_WAKEUP) || exits_wrongly)) {
        const struct violation *last = verdict->violations->pdata[verdict->violations->len - 1];

        refusal =
            g_strdup_printf("even a calm %s, sent while the program sleeps, does not meet the "
                            "expectation: %s. Leave out --expect to see what it does",
                            signal_name(program->signal_number), last->message);
    }
    if (program->exit_status == MAY_EXIT)
        program->exit_status =
            verdict->kinds & 1U << KIND_CRASH ? NEVER_EXITS : verdict->exit_status;
    result_clear(&result);
    return refusal;
}

static char *run_controls(struct subject *subject, struct program *program)
{
    enum stimulus stimulus = program->stimulus;
    char *refusal = check_scouting(program, subject_scouting(subject));

    if (!refusal && program->expectation_count > 0)
        refusal = check_silence(subject, program);
    if (stimulus == STIMULUS_INPUT)
        program->stimulus = program->signals ? STIMULUS_SIGNAL : STIMULUS_CHILD_EXIT;
    if (!refusal)
        refusal = check_calm(subject, program);
    program->stimulus = stimulus;
    return refusal;
}

bool program_prepare(const struct job *job, GError **error)
{
    struct program *program = job->program;
    struct subject *subject = NULL;

    program->statistics = g_hash_table_new(g_str_hash, g_str_equal);
    subject = subject_open(job, error);
    if (!subject)
        return false;
    /* What could not be modelled the search will meet again, and report as incomplete. */
    if (!subject_scouting(subject)->problem)
        program->refusal = run_controls(subject, program);
    /* A program that writes files may read them as it starts, so each run must start afresh. */
    if (!program->touches_world && !program->before)
        program->snapshot_call = subject_scouting(subject)->snapshot_call;
    subject_close(subject);
    return true;
}

json_t *program_calm_timeline(const struct job *job, GError **error)
{
    struct subject *subject = subject_open(job, error);
    struct result result;
    json_t *timeline = NULL;

    if (!subject)
        return NULL;
    result = run_control(subject, job->program,
                         (struct plan){.describe = true, .idle_timeouts = SHOWN_TIMEOUTS});
    timeline = json_incref(result.timeline);
    result_clear(&result);
    subject_close(subject);
    return timeline;
}

/* Finishes the jobs of one command, by what its controls have shown. */
#include "drivers/internal.h"

/* A program that naps as it starts may react differently then, so each signal is sent there too. */
static void add_early_jobs(GArray *jobs)
{
    for (size_t i = 0, count = jobs->len; i < count; i++) {
        struct job job = g_array_index(jobs, struct job, i);
        struct script script = *(struct script *)job.settings;

        if (script.cause >= NSIG || job.doubt)
            continue;
        script.sweeps_start_up = false;
        script.is_early = true;
        script.burst = 0;
        script.rounds = g_array_new(FALSE, FALSE, sizeof(struct round));
        g_array_append_val(script.rounds, ((struct round){script.cause, true}));
        job.settings = g_memdup2(&script, sizeof script);
        job.scenario = g_strconcat(job.scenario, "-in-start-up", NULL);
        job.words = g_strdupv(job.words);
        g_free(job.words[1]);
        job.words[1] = g_strdup(job.scenario);
        g_array_append_val(jobs, job);
    }
}

/* Nobody has asked for timeouts, nor for the exits of children that only a dialogue starts. */
static void drop_idle_jobs(GArray *jobs, bool is_refused)
{
    for (size_t i = jobs->len; i-- > 0;) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        const struct script *script = job->settings;
        bool is_optional = script->cause == CAUSE_TIMEOUT ||
                           (script->cause == CAUSE_CHILD_EXIT && script->program->owed.step_count);

        if (is_optional && jobs->len > 1 &&
            (is_refused || (!job->problem && script->rounds->len == 0)))
            g_array_remove_index(jobs, i);
    }
    ((struct script *)g_array_index(jobs, struct job, 0).settings)->sweeps_start_up = true;
}

bool program_prepare(GArray *jobs, GError **error)
{
    struct job *first = &g_array_index(jobs, struct job, 0);
    struct program *program = ((struct script *)first->settings)->program;
    struct lessons lessons = {0};
    struct subject *subject = NULL;

    program->statistics = g_hash_table_new(g_str_hash, g_str_equal);
    program->ticks = g_hash_table_new(NULL, NULL);
    program->alert_waits = g_hash_table_new(NULL, NULL);
    subject = subject_open(first, error);
    if (!subject)
        return false;
    if (!subject->facts.problem)
        lessons = controls_run(subject, jobs);
    lessons.touches_outside |= program->before != NULL;
    /* A program that leaves files changed may read them as it starts, so it must start afresh. */
    if (!lessons.touches_outside)
        program->snapshot_call = ((struct program_state *)subject->state)->start_up.snapshot_call;

    drop_idle_jobs(jobs, lessons.refusal);
    for (size_t i = 0; i < jobs->len; i++) {
        struct job *job = &g_array_index(jobs, struct job, i);

        naming_apply(&((struct program_state *)subject->state)->start_up, job);
        job->counted = program_counted(program);
        job->refusal = lessons.refusal;
        if (subject->facts.problem)
            job->problem = g_strdup(subject->facts.problem);
        job->runs_alone = program->before ||
                          (lessons.touches_outside && program->isolation != ISOLATION_NAMESPACES);
        job->endless = g_hash_table_ref(subject->endless);
    }
    if (lessons.naps_in_start_up && !lessons.refusal)
        add_early_jobs(jobs);
    only_narrow(&g_array_index(jobs, struct job, 0));
    if (!lessons.refusal && !subject->facts.problem && !program->is_trial)
        coverage_gather(subject, jobs);
    subject_close(subject);
    return true;
}

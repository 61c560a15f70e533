/* A trial of some options makes only those controls that could refuse them. */
#include "drivers/internal.h"

/* Later rounds can refuse only by meeting a signal's expectation with no signal. */
bool trial_is_brief(const struct script *script)
{
    const struct expectations *owed = &script->program->owed;

    for (size_t i = 0; i < owed->count && script->cause >= NSIG; i++)
        if (owed->list[i].kind != EXPECT_EXIT && !owed->list[i].step)
            return false;
    return script->program->is_trial;
}

bool trial_has_failed(const GArray *jobs)
{
    for (size_t i = 0; i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);

        if (job->doubt)
            return ((const struct script *)job->settings)->program->is_trial;
    }
    return false;
}

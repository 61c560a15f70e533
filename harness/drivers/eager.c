/*
 * A test is searched in the scheduler's usual order, and once more for each thread with that one
 * eager. So one switch reaches a race between a check and a sleep, whichever thread checks.
 */
#include "drivers/test.h"

/* Of many threads, most are workers that are all alike. So many at each end get an order. */
enum {
    OUTER_THREADS = 4
};

bool test_make_eager(struct job *job, int eager, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *option = g_strdup_printf("--eager=%d", eager);

    g_strv_builder_add_many(words, job->words[0], job->words[1], option, NULL);
    g_strv_builder_addv(words, (const char **)job->words + 2);
    job->words = g_strv_builder_end(words);
    job->settings = g_memdup2(job->settings, sizeof(struct test));
    job->eager = eager;
    job->endless = NULL;
    return test_prepare(job, error);
}

/* The points of an order are numbered after those of the one before, in every shard alike. */
static bool number_after(struct job *job, const struct job *before, GError **error)
{
    const struct test *test = before->settings;
    struct subject *subject = subject_open(before, error);
    struct plan plan = {.step_from = UINT32_MAX, .give_up_at = test->give_up_at};
    struct run_result result;

    if (!subject)
        return false;
    plan.recording = recording_new();
    result = run_subject(subject, &plan);
    job->first_point = before->first_point + (int64_t)plan.recording->points->len;
    recording_free(plan.recording);
    run_result_clear(&result);
    subject_close(subject);
    return true;
}

bool test_add_orders(GArray *jobs, const struct job *job, GError **error)
{
    const struct test *test = job->settings;

    g_array_append_vals(jobs, job, 1);
    for (int i = 0; test->thread_count > 1 && i < test->thread_count; i++) {
        struct job other = *job;

        if (i >= OUTER_THREADS && i < test->thread_count - OUTER_THREADS)
            continue;
        if (!test_make_eager(&other, test->first_thread + i + 1, error))
            return false;
        if (((const struct test *)other.settings)->has_overtaken) {
            if (!number_after(&other, &g_array_index(jobs, struct job, jobs->len - 1), error))
                return false;
            g_array_append_val(jobs, other);
        } else {
            g_strfreev(other.words);
            g_free(other.settings);
            g_hash_table_unref(other.endless);
        }
    }
    return true;
}

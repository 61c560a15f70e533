/* Opens a subject for searching, and judges its undisturbed run. */
#include "search/explorer.h"

void explorer_note_problem(struct explorer *explorer, const char *problem)
{
    if (problem && !explorer->problem)
        explorer->problem = g_strdup(problem);
}

bool explorer_open(struct explorer *explorer, const struct job *job, GError **error)
{
    *explorer = (struct explorer){.job = job, .reduce = true, .root.step_from = UINT32_MAX};
    if (job->refusal) {
        g_set_error_literal(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, job->refusal);
        return false;
    }
    if (job->problem) {
        g_set_error_literal(error, WAKECHECK_ERROR, STATUS_INCOMPLETE, job->problem);
        return false;
    }
    explorer->subject = subject_open(job, error);
    if (!explorer->subject)
        return false;
    for (size_t i = 0; i < DEPTH_LIMIT; i++) {
        footprint_init(&explorer->footprints[i]);
        explorer->resumed[i] = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    }
    explorer->failing = g_array_new(FALSE, FALSE, sizeof(struct point_range));
    explorer->findings = findings_new();
    explorer->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    explorer_note_problem(explorer, subject_facts(explorer->subject)->problem);
    return true;
}

void explorer_close(struct explorer *explorer)
{
    subject_close(explorer->subject);
    for (size_t i = 0; i < DEPTH_LIMIT; i++) {
        footprint_clear(&explorer->footprints[i]);
        g_array_unref(explorer->resumed[i]);
    }
    g_clear_pointer(&explorer->root.recording, recording_free);
    g_array_unref(explorer->failing);
    g_array_unref(explorer->findings);
    g_hash_table_unref(explorer->seen);
    g_free(explorer->problem);
}

void explorer_record(struct explorer *explorer, struct node *node)
{
    struct plan plan = {.schedule = node->schedule,
                        .recording = recording_new(),
                        .step_from = node->step_from,
                        .give_up_at = explorer->give_up_at};
    struct run_result result;

    node->recording = plan.recording;
    if (explorer->problem)
        return;
    result = run_subject(explorer->subject, &plan);
    node->kinds = judge_verdict(result.judge)->kinds;
    explorer->met |= judge_verdict(result.judge)->met;
    explorer_note_problem(explorer, result.problem);
    run_result_clear(&result);
}

void explorer_check_root(struct explorer *explorer)
{
    struct plan plan = {.reference = explorer->root.recording,
                        .verify = true,
                        .step_from = UINT32_MAX,
                        .give_up_at = explorer->give_up_at};
    struct run_result result = run_subject(explorer->subject, &plan);
    const struct judgement *verdict = judge_verdict(result.judge);

    explorer->unit = 0;
    explorer_note_problem(explorer, result.problem);
    if (verdict->kinds != explorer->root.kinds)
        explorer_note_problem(explorer, "the subject did not repeat itself: two undisturbed runs "
                                        "come to different verdicts");
    findings_add_placed(explorer, &plan.schedule, verdict, verdict->kinds);
    run_result_clear(&result);
}

bool search_answers(const struct job *job, int64_t give_up_at)
{
    enum {
        RUN_LIMIT = 2000
    }; /* a mistyped expectation should be refused soon */
    struct explorer explorer;
    unsigned calm = 0;
    bool answers = false;

    if (!explorer_open(&explorer, job, NULL))
        return false;
    explorer.give_up_at = give_up_at;
    explorer.seeks_answer = true;
    explorer_record(&explorer, &explorer.root);
    calm = explorer.met;
    /* The reaction comes last, and is the likelier place. */
    for (size_t unit = explorer.root.recording->stretches->len;
         unit > 0 && !answers && explorer.runs < RUN_LIMIT; unit--) {
        explorer_sweep(&explorer, unit, 1);
        answers = explorer.met != calm;
    }
    explorer_close(&explorer);
    return answers;
}

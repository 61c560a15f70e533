/* The one schedule of a token. */
#include "search/explorer.h"

/* A search starts with an undisturbed run, and what the subject learns there shapes the others. */
static void rehearse(struct explorer *explorer)
{
    struct node undisturbed = {.step_from = UINT32_MAX};

    explorer_record(explorer, &undisturbed);
    recording_free(undisturbed.recording);
}

static void revisit(struct explorer *explorer, const struct schedule *schedule)
{
    struct node *parent = &explorer->root;

    if (schedule->count > 1)
        rehearse(explorer);
    parent->schedule = *schedule;
    parent->schedule.count -= schedule->count > 0;
    parent->step_from = 0;
    explorer_record(explorer, parent);
    if (explorer->problem)
        return;
    if (schedule->count == 0)
        explorer_check_root(explorer);
    else
        explorer_revisit(explorer, parent, &schedule->events[schedule->count - 1]);
}

struct document *search_replay(const struct job *job, const char *token, GError **error)
{
    struct schedule schedule;
    struct explorer explorer;
    GArray *timeline = NULL;
    struct result *result = NULL;
    struct document *document = NULL;

    if (!token_schedule(token, job, &schedule, error) || !explorer_open(&explorer, job, error))
        return NULL;
    if (!subject_facts(explorer.subject)->skip_reason) {
        revisit(&explorer, &schedule);
        timeline = findings_timeline(&explorer, &schedule);
    }
    g_array_set_size(explorer.failing, 0);
    explorer.points = schedule.count > 0;
    explorer.schedules = explorer.runs = 1;
    result = result_of(&explorer);
    explorer_close(&explorer);
    result->depth = schedule.count;
    result->timeline = timeline;
    result_conclude(result);
    document = document_new();
    g_ptr_array_add(document->results, result);
    return document;
}

bool search_debug(const struct job *job, const char *token, GError **error)
{
    struct plan plan = {.debug = true};
    struct explorer explorer;
    struct run_result result;
    bool debugged = false;

    if (!token_schedule(token, job, &plan.schedule, error) || !explorer_open(&explorer, job, error))
        return false;
    rehearse(&explorer);
    result = run_subject(explorer.subject, &plan);
    debugged = !result.problem;
    if (!debugged)
        g_set_error_literal(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, result.problem);
    run_result_clear(&result);
    explorer_close(&explorer);
    return debugged;
}

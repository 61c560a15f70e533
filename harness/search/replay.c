/* The one schedule of a token. */
#include "search/explorer.h"

static void revisit(struct explorer *explorer, const struct schedule *schedule)
{
    struct node *parent = &explorer->root;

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

json_t *search_replay(const struct job *job, const char *token, GError **error)
{
    struct schedule schedule;
    struct explorer explorer;
    json_t *timeline = NULL;
    json_t *result = NULL;

    if (!token_schedule(token, job, &schedule, error) || !explorer_open(&explorer, job, error))
        return NULL;
    if (!subject_skip_reason(explorer.subject)) {
        revisit(&explorer, &schedule);
        timeline = findings_timeline(&explorer, &schedule);
    }
    json_array_clear(explorer.failing);
    explorer.points = schedule.count > 0;
    explorer.schedules = explorer.runs = 1;
    result = result_of(&explorer);
    explorer_close(&explorer);
    json_object_set_new(result, "depth", json_integer(schedule.count));
    json_object_set_new(result, "timeline", timeline);
    result_conclude(result);
    return json_pack("{si s[o]}", "format", DOCUMENT_FORMAT, "results", result);
}

bool search_debug(const struct job *job, const char *token, GError **error)
{
    struct plan plan = {.debug = true};
    struct explorer explorer;
    struct run_result result;
    bool debugged = false;

    if (!token_schedule(token, job, &plan.schedule, error) || !explorer_open(&explorer, job, error))
        return false;
    result = run_subject(explorer.subject, &plan);
    debugged = !result.problem;
    if (!debugged)
        g_set_error_literal(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, result.problem);
    run_result_clear(&result);
    explorer_close(&explorer);
    return debugged;
}

/* Adds up the parts of a result, whether workers or shards made them. The order does not matter. */
#include "search/explorer.h"

#include <string.h>

struct result *result_for_job(const struct job *job)
{
    struct result *result = result_new(job->loop, job->scenario);

    if (job->counted) {
        result->origin = ORIGIN_EXEC;
        result->wrapper = intern_text(g_str_equal(job->loop, job->argv[0]) ? "" : job->argv[0]);
        result->stimulus = intern_text(job->stimulus);
        result->counted = intern_text(job->counted);
        result->covered = covered_ref(job->covered);
    }
    if (job->problem)
        result_set_reason(result, VERDICT_INCOMPLETE, job->problem);
    return result;
}

/* The index of the finding with this key, or the array's length. */
static size_t find_key(const GArray *findings, const char *key)
{
    size_t index = 0;

    while (index < findings->len && strcmp(finding_at(findings, index)->key, key) != 0)
        index++;
    return index;
}

/* Fewer timed events make a shorter story, and a longer window is easier to hit. */
bool findings_want(const GArray *findings, const struct finding *finding)
{
    size_t index = find_key(findings, finding->key);

    if (index == findings->len)
        return true;

    const struct finding *known = finding_at(findings, index);
    if (finding->events != known->events)
        return finding->events < known->events;
    if (finding->window.points != known->window.points)
        return finding->window.points > known->window.points;
    return finding->unit < known->unit;
}

void findings_offer(GArray *findings, const struct finding *finding)
{
    size_t index = find_key(findings, finding->key);

    if (!findings_want(findings, finding))
        return;
    if (index < findings->len)
        g_array_remove_index(findings, index);
    findings_append(findings, finding);
}

struct result *result_of(const struct explorer *explorer)
{
    struct result *result = result_for_job(explorer->job);

    result->points = (int64_t)explorer->points;
    result->schedules = (int64_t)explorer->schedules;
    result->runs = (int64_t)explorer->runs;
    g_array_append_vals(result->failing, explorer->failing->data, explorer->failing->len);
    for (size_t i = 0; i < explorer->findings->len; i++)
        findings_append(result->findings, finding_at(explorer->findings, i));
    if (subject_facts(explorer->subject)->skip_reason)
        result_set_reason(result, VERDICT_SKIP, subject_facts(explorer->subject)->skip_reason);
    else if (subject_facts(explorer->subject)->refusal)
        result_set_reason(result, VERDICT_ERROR, subject_facts(explorer->subject)->refusal);
    else if (explorer->problem)
        result_set_reason(result, VERDICT_INCOMPLETE, explorer->problem);
    return result;
}

static bool did_not_run(const struct result *result)
{
    return result->verdict == VERDICT_SKIP || result->verdict == VERDICT_ERROR;
}

void result_add(struct result *result, const struct result *part)
{
    add_capped(&result->points, part->points);
    add_capped(&result->schedules, part->schedules);
    add_capped(&result->runs, part->runs);
    g_array_append_vals(result->failing, part->failing->data, part->failing->len);
    for (size_t i = 0; i < part->findings->len; i++)
        findings_offer(result->findings, finding_at(part->findings, i));
    if (part->timeline) {
        g_clear_pointer(&result->timeline, g_array_unref);
        result->timeline = g_array_ref(part->timeline);
    }
    if (did_not_run(part) || (!*result->reason && !did_not_run(result)))
        result_set_reason(result, part->verdict, part->reason);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct point_range *one = left;
    const struct point_range *other = right;

    return (one->first > other->first) - (one->first < other->first);
}

static void join_ranges(GArray *failing)
{
    struct point_range *ranges = (void *)failing->data;
    size_t kept = 0;

    g_array_sort(failing, compare_ranges);
    for (size_t i = 0; i < failing->len; i++) {
        if (kept > 0 && ranges[i].first <= ranges[kept - 1].last + 1)
            ranges[kept - 1].last = MAX(ranges[kept - 1].last, ranges[i].last);
        else
            ranges[kept++] = ranges[i];
    }
    g_array_set_size(failing, kept);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *one = left;
    const struct finding *other = right;

    if (one->events != other->events)
        return one->events < other->events ? -1 : 1;
    if (one->unit != other->unit)
        return one->unit < other->unit ? -1 : 1;
    return strcmp(one->key, other->key);
}

void result_conclude(struct result *result)
{
    g_array_sort(result->findings, compare_findings);
    join_ranges(result->failing);
    if (did_not_run(result))
        return;
    if (result->findings->len > 0)
        result->verdict = VERDICT_FAIL;
    else
        result->verdict = *result->reason ? VERDICT_INCOMPLETE : VERDICT_PASS;
}

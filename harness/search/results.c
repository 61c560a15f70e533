/* Adds up the parts of a result, whether workers or shards made them. The order does not matter. */
#include "search/explorer.h"

#include <string.h>

json_t *result_new(const struct job *job)
{
    json_t *result =
        json_pack("{so so ss ss si si si si s[] s[]}", "loop", text_to_json(job->loop), "scenario",
                  text_to_json(job->scenario), "verdict", "pass", "reason", "", "depth", 0,
                  "points", 0, "schedules", 0, "runs", 0, "failing", "findings");

    if (job->program) {
        g_autofree char *counted = program_counted(job->program);

        json_object_set_new(result, "counted", text_to_json(counted));
    }
    return result;
}

void result_set_reason(json_t *result, const char *verdict, const char *reason)
{
    json_object_set_new(result, "verdict", json_string(verdict));
    json_object_set_new(result, "reason", text_to_json(reason));
}

json_t *result_of(const struct explorer *explorer)
{
    json_t *result = result_new(explorer->job);
    const char *key = NULL;
    json_t *finding = NULL;

    json_object_update_new(result,
                           json_pack("{sI sI sI sO}", "points", (json_int_t)explorer->points,
                                     "schedules", (json_int_t)explorer->schedules, "runs",
                                     (json_int_t)explorer->runs, "failing", explorer->failing));
    json_object_foreach(explorer->findings, key, finding)
        json_array_append(json_object_get(result, "findings"), finding);
    if (subject_skip_reason(explorer->subject))
        result_set_reason(result, "skip", subject_skip_reason(explorer->subject));
    else if (explorer->problem)
        result_set_reason(result, "incomplete", explorer->problem);
    return result;
}

static void add_finding(json_t *findings, json_t *finding)
{
    size_t index = 0;
    json_t *known = NULL;

    json_array_foreach(findings, index, known) {
        if (strcmp(field_text(known, "key"), field_text(finding, "key")) != 0)
            continue;
        if (finding_is_better(finding, known))
            json_array_set(findings, index, finding);
        return;
    }
    json_array_append(findings, finding);
}

static bool did_not_run(const json_t *result)
{
    return strcmp(field_text(result, "verdict"), "skip") == 0 ||
           strcmp(field_text(result, "verdict"), "error") == 0;
}

void result_add(json_t *result, json_t *part)
{
    static const char *const counts[] = {"points", "schedules", "runs"};
    size_t index = 0;
    json_t *finding = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        json_int_t sum = field_number(result, counts[i]);

        add_capped(&sum, field_number(part, counts[i]));
        json_object_set_new(result, counts[i], json_integer(sum));
    }
    json_array_extend(json_object_get(result, "failing"), json_object_get(part, "failing"));
    json_array_foreach(json_object_get(part, "findings"), index, finding)
        add_finding(json_object_get(result, "findings"), finding);
    if (json_object_get(part, "timeline"))
        json_object_set(result, "timeline", json_object_get(part, "timeline"));
    if (did_not_run(part) || (!field_text(result, "reason")[0] && !did_not_run(result)))
        result_set_reason(result, field_text(part, "verdict"), field_text(part, "reason"));
}

static GPtrArray *sorted(json_t *array, GCompareFunc compare)
{
    GPtrArray *items = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    size_t index = 0;
    json_t *item = NULL;

    json_array_foreach(array, index, item)
        g_ptr_array_add(items, json_incref(item));
    g_ptr_array_sort(items, compare);
    json_array_clear(array);
    return items;
}

static json_int_t end_of(const json_t *range, size_t side)
{
    return json_integer_value(json_array_get(range, side));
}

static int compare_ranges(const void *one, const void *other)
{
    json_int_t difference = end_of(*(json_t *const *)one, 0) - end_of(*(json_t *const *)other, 0);

    return (difference > 0) - (difference < 0);
}

static void join_ranges(json_t *failing)
{
    g_autoptr(GPtrArray) ranges = sorted(failing, compare_ranges);
    json_t *open = NULL;

    for (size_t i = 0; i < ranges->len; i++) {
        json_t *range = ranges->pdata[i];

        if (open && end_of(range, 0) <= end_of(open, 1) + 1)
            json_array_set_new(open, 1, json_integer(MAX(end_of(open, 1), end_of(range, 1))));
        else
            json_array_append_new(failing, open = json_copy(range));
    }
}

static int compare_findings(const void *left, const void *right)
{
    static const char *const keys[] = {"events", "unit"};
    const json_t *one = *(json_t *const *)left;
    const json_t *other = *(json_t *const *)right;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (field_number(one, keys[i]) != field_number(other, keys[i]))
            return field_number(one, keys[i]) < field_number(other, keys[i]) ? -1 : 1;
    return strcmp(field_text(one, "key"), field_text(other, "key"));
}

void result_conclude(json_t *result)
{
    json_t *findings = json_object_get(result, "findings");
    g_autoptr(GPtrArray) ordered = sorted(findings, compare_findings);
    const char *verdict = field_text(result, "reason")[0] ? "incomplete" : "pass";

    for (size_t i = 0; i < ordered->len; i++)
        json_array_append(findings, ordered->pdata[i]);
    join_ranges(json_object_get(result, "failing"));
    if (!did_not_run(result))
        json_object_set_new(result, "verdict", json_string(ordered->len > 0 ? "fail" : verdict));
}

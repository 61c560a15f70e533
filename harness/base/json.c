#include "base/json.h"
#include "base/signals.h"

static json_t *text_to_json(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);

    return json_string(valid);
}

static json_t *signals_to_json(uint64_t set)
{
    json_t *names = json_array();

    for (int number = 1; number < NSIG; number++)
        if (set & signal_bit(number))
            json_array_append_new(names, json_string(signal_name(number)));
    return names;
}

json_t *row_to_json(const struct row *row)
{
    json_t *owed = json_array();

    for (char **name = row->owed; name && *name; name++)
        json_array_append_new(owed, text_to_json(*name));
    return json_pack("{ss so ss so so so}", "lane", row->lane, "text", text_to_json(row->text),
                     "role", role_names[row->role], "mask", signals_to_json(row->mask), "pending",
                     signals_to_json(row->pending), "owed", owed);
}

static json_t *timeline_to_json(const GArray *timeline)
{
    json_t *rows = timeline ? json_array() : NULL;

    for (size_t i = 0; timeline && i < timeline->len; i++)
        json_array_append_new(rows, row_to_json(&g_array_index(timeline, struct row, i)));
    return rows;
}

static json_t *place_to_json(const struct place *place)
{
    return json_pack("{ss si ss ss sI ss}", "file", place->file, "line", place->line, "function",
                     place->function, "module", place->module, "offset", (json_int_t)place->offset,
                     "source", place->source);
}

static json_t *side_to_json(const struct window_side *side)
{
    json_t *json = place_to_json(&side->place);

    if (side->has_inner)
        json_object_set_new(json, "inner", place_to_json(&side->inner));
    json_object_set_new(json, "syscall", json_string(side->syscall));
    return json;
}

static json_t *window_to_json(const struct finding_window *window)
{
    return json_pack("{sI so so ss}", "points", (json_int_t)window->points, "after",
                     side_to_json(&window->after), "before", side_to_json(&window->before), "event",
                     window->event);
}

static json_t *calls_to_json(const GArray *calls)
{
    json_t *json = json_array();

    for (size_t i = 0; i < calls->len; i++) {
        const struct unsafe_call *call = &g_array_index(calls, struct unsafe_call, i);
        json_t *each = json_pack("{ss}", "name", call->name);

        json_object_update_new(each, place_to_json(&call->place));
        json_array_append_new(json, each);
    }
    return json;
}

static json_t *finding_to_json(const struct finding *finding, enum origin origin)
{
    /* Nothing is traced under stress, so its findings have no place and cannot be replayed. */
    if (origin == ORIGIN_STRESS)
        return json_pack("{ss ss ss si ss ss}", "kind", finding->kind, "message", finding->message,
                         "file", "", "line", 0, "function", "", "replay", "");

    json_t *json =
        json_pack("{ss ss sI sI so*}", "kind", finding->kind, "key", finding->key, "events",
                  (json_int_t)finding->events, "unit", (json_int_t)finding->unit, "window",
                  finding->has_window ? window_to_json(&finding->window) : NULL);
    json_object_update_new(json, place_to_json(&finding->place));
    json_object_update_new(json, json_pack("{ss ss so* ss*}", "message", finding->message, "replay",
                                           finding->replay, "timeline",
                                           timeline_to_json(finding->timeline), "reason",
                                           *finding->reason ? finding->reason : NULL));
    if (finding->calls)
        json_object_set_new(json, "calls", calls_to_json(finding->calls));
    return json;
}

static json_t *findings_to_json(const GArray *findings, enum origin origin)
{
    json_t *json = json_array();

    for (size_t i = 0; i < findings->len; i++)
        json_array_append_new(json, finding_to_json(finding_at(findings, i), origin));
    return json;
}

json_t *ranges_to_json(const GArray *ranges)
{
    json_t *json = json_array();

    for (size_t i = 0; i < ranges->len; i++) {
        struct point_range range = g_array_index(ranges, struct point_range, i);

        json_array_append_new(json,
                              json_pack("[II]", (json_int_t)range.first, (json_int_t)range.last));
    }
    return json;
}

static json_t *vanished_to_json(const GArray *vanished)
{
    json_t *json = json_array();

    for (size_t i = 0; i < vanished->len; i++)
        json_array_append_new(json, json_loads(g_array_index(vanished, struct vanished, i).entry,
                                               JSON_DECODE_ANY, NULL));
    return json;
}

static json_t *covered_to_json(const struct covered *covered)
{
    json_t *swept = json_array();
    json_t *sleeps = json_array();
    json_t *unexercised = json_array();

    for (size_t i = 0; i < covered->swept->len; i++)
        json_array_append_new(swept, json_integer(g_array_index(covered->swept, int64_t, i)));
    for (size_t i = 0; i < covered->sleeps->len; i++)
        json_array_append_new(sleeps,
                              place_to_json(&g_array_index(covered->sleeps, struct place, i)));
    for (size_t i = 0; i < covered->unexercised->len; i++)
        json_array_append_new(unexercised, json_string(covered->unexercised->pdata[i]));
    return json_pack("{sb sb so sI so so}", "start_up", covered->start_up, "partial",
                     covered->is_partial, "swept", swept, "tried", (json_int_t)covered->tried,
                     "sleeps", sleeps, "unexercised", unexercised);
}

json_t *result_to_json(const struct result *result)
{
    json_t *findings = findings_to_json(result->findings, result->origin);
    json_t *json =
        json_pack("{ss ss ss ss sI sI sI sI}", "loop", result->loop, "scenario", result->scenario,
                  "verdict", verdict_names[result->verdict], "reason", result->reason, "depth",
                  (json_int_t)result->depth, "points", (json_int_t)result->points, "schedules",
                  (json_int_t)result->schedules, "runs", (json_int_t)result->runs);

    if (result->origin == ORIGIN_STRESS)
        json_object_update_new(json, json_pack("{sI sI so sI}", "seed", (json_int_t)result->seed,
                                               "cpus", (json_int_t)result->cpus, "findings",
                                               findings, "rounds", (json_int_t)result->rounds));
    else
        json_object_update_new(
            json,
            json_pack("{so so}", "failing", ranges_to_json(result->failing), "findings", findings));
    if (result->origin == ORIGIN_EXEC)
        json_object_set_new(json, "counted", json_string(result->counted));
    if (*result->version)
        json_object_set_new(json, "version", json_string(result->version));
    if (*result->summary)
        json_object_set_new(json, "summary", json_string(result->summary));
    if (*result->wrapper)
        json_object_set_new(json, "wrapper", json_string(result->wrapper));
    if (*result->stimulus)
        json_object_set_new(json, "stimulus", json_string(result->stimulus));
    if (result->depth_2_runs > 0)
        json_object_set_new(json, "depth_2_runs", json_integer(result->depth_2_runs));
    if (result->covered)
        json_object_set_new(json, "covered", covered_to_json(result->covered));
    if (result->timeline)
        json_object_set_new(json, "timeline", timeline_to_json(result->timeline));
    if (result->has_baseline) {
        json_object_set_new(json, "accepted", findings_to_json(result->accepted, result->origin));
        json_object_set_new(json, "vanished", vanished_to_json(result->vanished));
    }
    return json;
}

json_t *document_to_json(const struct document *document)
{
    const struct shard *shard = &document->shard;
    json_t *results = json_array();
    json_t *json = json_pack("{si so}", "format", DOCUMENT_FORMAT, "results", results);

    for (size_t i = 0; i < document->results->len; i++)
        json_array_append_new(results, result_to_json(document->results->pdata[i]));
    if (shard->count)
        json_object_set_new(json, "shard",
                            json_pack("{sI sI ss}", "index", (json_int_t)shard->index, "count",
                                      (json_int_t)shard->count, "search", shard->search));
    if (document->strict)
        json_object_set_new(json, "strict", json_true());
    return json;
}

#include "base/json.h"
#include "base/signals.h"

static const char *const role_names[] = {
    [ROLE_STEP] = "step", [ROLE_TIMED] = "timed", [ROLE_FAULT] = "fault", [ROLE_GAP] = "gap"};

/* Writing */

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
    return json_pack("{sb so sI so so}", "start_up", covered->start_up, "swept", swept, "tried",
                     (json_int_t)covered->tried, "sleeps", sleeps, "unexercised", unexercised);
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

/* Reading */

const char *field_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

json_int_t field_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

enum verdict field_verdict(const json_t *result)
{
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
        if (g_str_equal(field_text(result, "verdict"), verdict_names[verdict]))
            return verdict;
    return VERDICT_ERROR;
}

static const char *interned(const json_t *object, const char *key)
{
    return g_intern_string(field_text(object, key));
}

static uint64_t signals_from_json(const json_t *names)
{
    uint64_t set = 0;

    for (size_t i = 0; i < json_array_size(names); i++)
        for (int number = 1; number < NSIG; number++)
            if (g_strcmp0(json_string_value(json_array_get(names, i)), signal_name(number)) == 0) {
                set |= signal_bit(number);
                break;
            }
    return set;
}

static struct row row_from_json(const json_t *json)
{
    const json_t *owed = json_object_get(json, "owed");
    struct row row = {.lane = g_strdup(field_text(json, "lane")),
                      .text = g_strdup(field_text(json, "text")),
                      .mask = signals_from_json(json_object_get(json, "mask")),
                      .pending = signals_from_json(json_object_get(json, "pending")),
                      .owed = g_new0(char *, json_array_size(owed) + 1)};

    for (enum role role = 0; role < G_N_ELEMENTS(role_names); role++)
        if (g_str_equal(field_text(json, "role"), role_names[role]))
            row.role = role;
    for (size_t i = 0; json_is_string(json_array_get(owed, i)); i++)
        row.owed[i] = g_strdup(json_string_value(json_array_get(owed, i)));
    return row;
}

static GArray *timeline_from_json(const json_t *rows)
{
    GArray *timeline = rows ? timeline_new() : NULL;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct row row = row_from_json(json_array_get(rows, i));

        g_array_append_val(timeline, row);
    }
    return timeline;
}

static struct place place_from_json(const json_t *json)
{
    return (struct place){.file = interned(json, "file"),
                          .line = (int)field_number(json, "line"),
                          .function = interned(json, "function"),
                          .module = interned(json, "module"),
                          .offset = (uint64_t)field_number(json, "offset"),
                          .source = interned(json, "source")};
}

static struct window_side side_from_json(const json_t *json)
{
    const json_t *inner = json_object_get(json, "inner");

    return (struct window_side){.place = place_from_json(json),
                                .has_inner = json_is_object(inner),
                                .inner = place_from_json(inner),
                                .syscall = interned(json, "syscall")};
}

static void read_findings(GArray *findings, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *json = json_array_get(array, i);
        const json_t *window = json_object_get(json, "window");
        struct finding finding = {
            .kind = interned(json, "kind"),
            .message = interned(json, "message"),
            .key = interned(json, "key"),
            .events = field_number(json, "events"),
            .unit = field_number(json, "unit"),
            .place = place_from_json(json),
            .has_window = json_is_object(window),
            .window = {.event = interned(window, "event"),
                       .points = field_number(window, "points"),
                       .after = side_from_json(json_object_get(window, "after")),
                       .before = side_from_json(json_object_get(window, "before"))},
            .replay = interned(json, "replay"),
            .reason = interned(json, "reason"),
            .timeline = timeline_from_json(json_object_get(json, "timeline"))};

        g_array_append_val(findings, finding);
    }
}

void read_vanished(GArray *vanished, const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *json = json_array_get(entries, i);
        g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
        struct vanished entry = {interned(json, "kind"), place_from_json(json), intern_text(text)};

        g_array_append_val(vanished, entry);
    }
}

static struct covered *covered_from_json(const json_t *json)
{
    struct covered *covered = covered_new();
    size_t index = 0;
    json_t *each = NULL;

    covered->start_up = json_is_true(json_object_get(json, "start_up"));
    covered->tried = field_number(json, "tried");
    json_array_foreach(json_object_get(json, "swept"), index, each)
        g_array_append_vals(covered->swept, &(int64_t){json_integer_value(each)}, 1);
    json_array_foreach(json_object_get(json, "sleeps"), index, each) {
        struct place place = place_from_json(each);

        g_array_append_val(covered->sleeps, place);
    }
    json_array_foreach(json_object_get(json, "unexercised"), index, each)
        g_ptr_array_add(covered->unexercised, (char *)intern_text(json_string_value(each)));
    return covered;
}

struct result *result_from_json(json_t *json)
{
    struct result *result = result_new(field_text(json, "loop"), field_text(json, "scenario"));
    size_t index = 0;
    json_t *each = NULL;

    if (json_object_get(json, "rounds"))
        result->origin = ORIGIN_STRESS;
    else if (json_object_get(json, "counted"))
        result->origin = ORIGIN_EXEC;
    result_set_reason(result, field_verdict(json), field_text(json, "reason"));
    result->depth = field_number(json, "depth");
    result->points = field_number(json, "points");
    result->schedules = field_number(json, "schedules");
    result->runs = field_number(json, "runs");
    result->lacks_counts =
        json_unpack_ex(json, NULL, JSON_VALIDATE_ONLY, "{ss si si si si s[]}", "reason", "depth",
                       "points", "schedules", "runs", "failing") != 0;
    json_array_foreach(json_object_get(json, "failing"), index, each) {
        struct point_range range = {json_integer_value(json_array_get(each, 0)),
                                    json_integer_value(json_array_get(each, 1))};

        g_array_append_val(result->failing, range);
    }
    read_findings(result->findings, json_object_get(json, "findings"));
    result->timeline = timeline_from_json(json_object_get(json, "timeline"));
    result->counted = interned(json, "counted");
    if (json_is_object(json_object_get(json, "covered")))
        result->covered = covered_from_json(json_object_get(json, "covered"));
    result->depth_2_runs = field_number(json, "depth_2_runs");
    result->rounds = field_number(json, "rounds");
    result->seed = field_number(json, "seed");
    result->cpus = field_number(json, "cpus");
    result->has_baseline = json_object_get(json, "accepted") != NULL;
    read_findings(result->accepted, json_object_get(json, "accepted"));
    read_vanished(result->vanished, json_object_get(json, "vanished"));
    return result;
}

struct document *document_from_json(const json_t *json)
{
    const json_t *results = json_object_get(json, "results");
    const json_t *shard = json_object_get(json, "shard");
    struct document *document = document_new();

    for (size_t i = 0; i < json_array_size(results); i++)
        g_ptr_array_add(document->results, result_from_json(json_array_get(results, i)));
    document->shard = (struct shard){field_number(shard, "index"), field_number(shard, "count"),
                                     interned(shard, "search")};
    document->strict = json_is_true(json_object_get(json, "strict"));
    return document;
}

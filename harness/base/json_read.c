/* Reads back what json.c writes. */
#include "base/json.h"
#include "base/signals.h"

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

static GArray *calls_from_json(const json_t *array)
{
    GArray *calls = array ? g_array_new(FALSE, FALSE, sizeof(struct unsafe_call)) : NULL;

    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *json = json_array_get(array, i);
        struct unsafe_call call = {interned(json, "name"), place_from_json(json)};

        g_array_append_val(calls, call);
    }
    return calls;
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
            .calls = calls_from_json(json_object_get(json, "calls")),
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
    covered->is_partial = json_is_true(json_object_get(json, "partial"));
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
    result->version = interned(json, "version");
    result->summary = interned(json, "summary");
    result->wrapper = interned(json, "wrapper");
    result->stimulus = interned(json, "stimulus");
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

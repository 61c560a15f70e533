#include "report/describe.h"
#include "report/timeline.h"

#include <string.h>

enum {
    TIMELINE_INDENT = 2,
    TIMELINE_COLUMNS = 100,
    LANE_GAP = 3,
    LANE_WIDEST = 44
};

void append_styled(GString *out, const char *text, const char *style, bool colour)
{
    if (colour)
        g_string_append_printf(out, "\033[%sm%s\033[0m", style, text);
    else
        g_string_append(out, text);
}

void append_lines(GString *out, const char *prefix, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

    for (char **line = lines; *line && (**line || line[1]); line++) {
        g_autofree char *whole = g_strconcat(prefix, *line, NULL);
        g_string_append_printf(out, "%s\n", g_strchomp(whole));
    }
}

void append_count(GString *out, json_int_t count, const char *noun)
{
    gssize start = (gssize)out->len + (count < 0);

    g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, count);
    for (gssize at = (gssize)out->len - 3; at > start; at -= 3)
        g_string_insert_c(out, at, ',');
    if (noun)
        g_string_append_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}

char *describe_place(const json_t *place)
{
    const char *file = field_text(place, "file");
    const char *function = field_text(place, "function");

    if (field_number(place, "line") > 0) {
        g_autofree char *path = short_path(file);
        return g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, path, field_number(place, "line"));
    }

    g_autofree char *module = g_path_get_basename(*file ? file : "an unknown place");
    GString *out = g_string_new(module);
    if (field_number(place, "offset") > 0)
        g_string_append_printf(out, "+%#llx", (unsigned long long)field_number(place, "offset"));
    if (*function)
        g_string_append_printf(out, " in %s", function);
    return g_string_free(out, FALSE);
}

static void describe_rounds(GString *out, const json_t *result)
{
    append_count(out, field_number(result, "rounds"), "round");
    g_string_append(out, " on ");
    append_count(out, field_number(result, "cpus"), "CPU");
    g_string_append_printf(out, ", seed %" JSON_INTEGER_FORMAT, field_number(result, "seed"));
}

void describe_extent(GString *out, const json_t *result)
{
    guint64 failing = 0;
    json_int_t windows = 0;
    json_int_t events = G_MAXINT;
    size_t index;
    json_t *each;

    json_array_foreach(json_object_get(result, "failing"), index, each)
        failing += (guint64)json_integer_value(json_array_get(each, 1)) -
                   (guint64)json_integer_value(json_array_get(each, 0)) + 1;
    json_array_foreach(json_object_get(result, "findings"), index, each) {
        windows += json_is_object(json_object_get(each, "window"));
        events = MIN(events, field_number(each, "events"));
    }

    if (json_object_get(result, "rounds")) {
        g_string_append(out, "after ");
        describe_rounds(out, result);
    } else if (failing > 0) {
        g_string_append(out, events == 0 ? "with no timed event; also " : "");
        append_count(out, (json_int_t)failing, NULL);
        g_string_append(out, " of ");
        append_count(out, field_number(result, "points"), "point");
    } else if (events == 0) {
        g_string_append(out, "with no timed event");
    } else {
        g_string_append(out, "with ");
        append_count(out, events, "timed event");
    }
    if (windows > 0) {
        g_string_append(out, ", ");
        append_count(out, windows, "window");
    }
}

void describe_coverage(GString *out, const json_t *results)
{
    struct tally tally = tally_results(results);

    if (json_object_get(json_array_get(results, 0), "rounds")) {
        json_auto_t *total = json_copy(json_array_get(results, 0));

        json_object_set_new(total, "rounds", json_integer(tally.rounds));
        describe_rounds(out, total);
        return;
    }
    g_string_append_printf(out, "depth %" JSON_INTEGER_FORMAT ", ", tally.depth);
    append_count(out, tally.points, "point");
    g_string_append(out, ", ");
    append_count(out, tally.schedules, "schedule");
    g_string_append(out, ", ");
    append_count(out, tally.runs, "run");
}

static void append_total(GString *out, json_int_t count, const char *words)
{
    if (count > 0)
        g_string_append_printf(out, ", %" JSON_INTEGER_FORMAT " %s", count, words);
}

void describe_verdicts(GString *out, const json_t *document)
{
    struct tally tally = tally_results(json_object_get(document, "results"));
    const json_t *shard = json_object_get(document, "shard");
    bool strict = json_is_true(json_object_get(document, "strict"));

    if (shard)
        g_string_append_printf(out, "shard %d of %d: ", (int)field_number(shard, "index"),
                               (int)field_number(shard, "count"));
    g_string_append_printf(out, "%" JSON_INTEGER_FORMAT " passed", tally.verdicts[VERDICT_PASS]);
    append_total(out, tally.verdicts[VERDICT_FAIL], "failed");
    append_total(out, tally.verdicts[VERDICT_SKIP],
                 strict ? "skipped (--strict fails)" : "skipped");
    append_total(out, tally.verdicts[VERDICT_INCOMPLETE], "incomplete");
    append_total(out, tally.verdicts[VERDICT_ERROR], "in error");
    append_total(out, tally.accepted, "accepted by the baseline");
    append_total(out, tally.vanished, "vanished from the baseline");
}

static int place_width(const json_t *place)
{
    g_autofree char *where = describe_place(place);
    const json_t *inner = json_object_get(place, "inner");
    int inner_width = json_is_object(inner) ? place_width(inner) : 0;

    return MAX((int)strlen(where), inner_width);
}

static void describe_side(GString *out, const char *label, const json_t *place, int width)
{
    g_autofree char *where = describe_place(place);
    g_autofree char *source = g_strstrip(g_strdup(field_text(place, "source")));
    const json_t *inner = json_object_get(place, "inner");

    g_string_append_printf(out, "    %-7s ", label);
    if (*source)
        g_string_append_printf(out, "%-*s   %s\n", width, where, source);
    else if (*field_text(place, "syscall"))
        g_string_append_printf(out, "%-*s   nearest call: %s\n", width, where,
                               field_text(place, "syscall"));
    else
        g_string_append_printf(out, "%s\n", where);
    if (json_is_object(inner))
        describe_side(out, "  at", inner, width);
}

void describe_condition(GString *out, const json_t *finding)
{
    g_string_append(out, "if");
    if (field_number(finding, "events") > 1) {
        g_string_append(out, ", after ");
        append_count(out, field_number(finding, "events") - 1, "earlier timed event");
        g_string_append_c(out, ',');
    }
    g_string_append_printf(out, " %s\n", field_text(json_object_get(finding, "window"), "event"));
}

static void describe_window(GString *out, const json_t *finding)
{
    const json_t *after = json_object_get(json_object_get(finding, "window"), "after");
    const json_t *before = json_object_get(json_object_get(finding, "window"), "before");
    int width = MAX(place_width(after), place_width(before));

    g_string_append(out, "  ");
    describe_condition(out, finding);
    if (json_is_object(after))
        describe_side(out, "after", after, width);
    if (json_is_object(before))
        describe_side(out, "before", before, width);
}

void describe_finding(GString *out, const json_t *finding, bool colour)
{
    const json_t *window = json_object_get(finding, "window");
    json_auto_t *timeline = finding_timeline(finding);

    g_string_append(out, "  ");
    append_styled(out, field_text(finding, "message"), STYLE_BOLD, colour);
    g_string_append_c(out, '\n');
    if (json_is_object(window))
        describe_window(out, finding);
    else if (*field_text(finding, "file"))
        describe_side(out, "at", finding, 0);
    describe_timeline(out, timeline, colour);
    if (*field_text(finding, "replay"))
        g_string_append_printf(out, "\n  wakecheck replay %s\n", field_text(finding, "replay"));
}

/* Maps each lane, from left to right, to the column at which it starts. */
static json_t *lay_out_lanes(const json_t *timeline)
{
    json_auto_t *names = timeline_lanes(timeline);
    json_t *lanes = json_object();
    const char *lane;
    size_t index;
    json_t *value;

    json_array_foreach(names, index, value)
        json_object_set_new(lanes, json_string_value(value), json_integer(0));
    json_array_foreach(timeline, index, value) {
        lane = field_text(value, "lane");
        json_int_t width = MAX(field_number(lanes, lane), (json_int_t)strlen(lane));
        if (!g_str_equal(field_text(value, "role"), "fault"))
            width = MAX(width, g_utf8_strlen(field_text(value, "text"), -1));
        json_object_set_new(lanes, lane, json_integer(width));
    }

    /* A row has one cell, so a long text can run on under the next lane. */
    json_int_t widest = MIN(LANE_WIDEST, TIMELINE_COLUMNS / MAX(1, (int)json_object_size(lanes)));
    json_int_t column = TIMELINE_INDENT;
    json_object_foreach(lanes, lane, value) {
        json_int_t width = MAX(MIN(json_integer_value(value), widest), (json_int_t)strlen(lane));
        json_integer_set(value, column);
        column += width + LANE_GAP;
    }
    return lanes;
}

void describe_timeline(GString *out, const json_t *timeline, bool colour)
{
    json_auto_t *lanes = lay_out_lanes(timeline);
    g_autoptr(GString) heading = g_string_new(NULL);
    const json_t *previous = NULL;
    const char *lane;
    size_t index;
    json_t *value;

    if (json_array_size(timeline) == 0)
        return;
    json_object_foreach(lanes, lane, value)
        g_string_append_printf(heading, "%*s%s", (int)(json_integer_value(value) - heading->len),
                               "", lane);
    g_string_append_c(out, '\n');
    append_styled(out, heading->str, STYLE_BOLD, colour);

    json_array_foreach(timeline, index, value) {
        bool fault = g_str_equal(field_text(value, "role"), "fault");
        bool timed = g_str_equal(field_text(value, "role"), "timed");
        int column = (int)field_number(lanes, field_text(value, "lane"));
        g_autofree char *text =
            g_strconcat(fault ? "<- " : (timed ? "> " : ""), field_text(value, "text"), NULL);

        if (fault && previous && field_same(previous, value, "lane"))
            g_string_append(out, "   ");
        else
            g_string_append_printf(out, "\n%*s", timed ? column - 2 : column, "");
        append_styled(out, text, fault ? STYLE_RED : STYLE_YELLOW, colour && (fault || timed));
        previous = value;
    }
    g_string_append_c(out, '\n');
}

void describe_baseline(GString *out, const json_t *result)
{
    size_t index;
    json_t *entry;

    json_array_foreach(json_object_get(result, "accepted"), index, entry) {
        g_autofree char *where = describe_place(entry);
        g_string_append_printf(out, "accepted %s at %s: %s\n", field_text(entry, "kind"), where,
                               field_text(entry, "reason"));
    }
    json_array_foreach(json_object_get(result, "vanished"), index, entry) {
        g_autofree char *where = describe_place(entry);
        g_string_append_printf(out, "vanished %s at %s: --update-baseline removes it\n",
                               field_text(entry, "kind"), where);
    }
}

void describe_notes(GString *out, json_t *result)
{
    json_auto_t *alone = json_pack("[O]", result);

    append_lines(out, "", field_text(result, "reason"));
    if (field_number(result, "runs") > 0 && result_verdict(result) != VERDICT_SKIP) {
        describe_coverage(out, alone);
        g_string_append_c(out, '\n');
    }
    append_lines(out, "counted: ", field_text(result, "counted"));
    describe_baseline(out, result);
}

char *describe_result(json_t *result)
{
    GString *out = g_string_new(NULL);
    size_t index;
    json_t *finding;

    describe_notes(out, result);
    json_array_foreach(json_object_get(result, "findings"), index, finding) {
        g_string_append_printf(out, "\n%s\n", field_text(finding, "kind"));
        describe_finding(out, finding, false);
    }
    return g_string_free(out, FALSE);
}

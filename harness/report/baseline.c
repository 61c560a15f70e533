#include "report/report.h"

#include <stdlib.h>

json_t *baseline_read(const char *path, GError **error)
{
    json_auto_t *file = document_read(path, "accepted", error);
    json_t *entries = json_object_get(file, "accepted");
    size_t index;
    json_t *entry;

    json_array_foreach(entries, index, entry) {
        g_autofree char *reason = g_strstrip(g_strdup(field_text(entry, "reason")));
        json_error_t problem;
        bool whole = json_unpack_ex(entry, &problem, JSON_VALIDATE_ONLY, "{ss ss ss ss ss s[]}",
                                    "loop", "scenario", "kind", "file", "function", "lines") == 0;
        if (!whole || !*reason)
            return null_with(error, STATUS_BAD_INPUT, "%s: entry %zu: %s", path, index + 1,
                             whole ? "it needs a \"reason\"" : problem.text);
    }
    return json_incref(entries);
}

bool baseline_write(json_t *baseline, const char *path, GError **error)
{
    json_auto_t *file = json_pack("{si sO}", "format", DOCUMENT_FORMAT, "accepted", baseline);
    g_autofree char *json = json_dumps(file, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    g_autofree char *target = realpath(path, NULL); /* a link stays a link */

    return g_file_set_contents(target ? target : path, text, -1, error);
}

/* Adds a place's source line, spaced in one way so that reformatting changes nothing. */
static void add_line(json_t *lines, const struct place *place)
{
    g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(space, place->source, -1, 0, " ", 0, NULL);

    if (*g_strstrip(line))
        json_array_append_new(lines, json_string(line));
}

static json_t *make_entry(const struct result *result, const struct finding *finding)
{
    g_autofree char *loop = short_path(result->loop);
    g_autofree char *scenario = short_path(result->scenario);
    g_autofree char *file = g_path_get_basename(finding->place.file);
    json_t *lines = json_array();

    add_line(lines, &finding->window.after.place);
    add_line(lines, &finding->window.before.place);
    if (json_array_size(lines) == 0)
        add_line(lines, &finding->place);
    return json_pack("{ss ss ss ss ss so sI ss+}", "loop", loop, "scenario", scenario, "kind",
                     finding->kind, "file", file, "function", finding->place.function, "lines",
                     lines, "events", (json_int_t)finding->events, "reason",
                     "not yet reviewed: ", finding->message);
}

/* An edit or an optimiser may move one side of a window; if both differ it is another window. */
static bool share_a_line(const json_t *left, const json_t *right)
{
    size_t i, j;
    json_t *one, *other;

    json_array_foreach(left, i, one)
        json_array_foreach(right, j, other)
            if (json_equal(one, other))
                return true;
    return false;
}

static bool field_same(const json_t *entry, const json_t *found, const char *key)
{
    return g_str_equal(field_text(entry, key), field_text(found, key));
}

static bool accepts(const json_t *entry, const json_t *found, bool exactly)
{
    const json_t *known = json_object_get(entry, "lines");
    const json_t *lines = json_object_get(found, "lines");
    g_autofree char *function = demangle(field_text(entry, "function")); /* 0.1.0 did not */

    return field_same(entry, found, "kind") && field_same(entry, found, "file") &&
           g_str_equal(function, field_text(found, "function")) &&
           (exactly ? json_equal(known, lines) : share_a_line(known, lines));
}

static void match_findings(const struct result *result, json_t *unused, json_t *matches,
                           bool exactly)
{
    size_t position;
    json_t *entry;

    for (size_t index = 0; index < result->findings->len; index++) {
        json_auto_t *found = make_entry(result, finding_at(result->findings, index));

        if (index == json_array_size(matches))
            json_array_append_new(matches, json_null());
        json_array_foreach(unused, position, entry) {
            if (json_is_null(json_array_get(matches, index)) && accepts(entry, found, exactly)) {
                json_array_set(matches, index, entry);
                json_array_remove(unused, position);
            }
        }
    }
}

/* 0.1.0 named a result for the command's first word, even if that was `sh` or `env`. */
static bool names_wrapper(const json_t *entry, const struct result *result)
{
    g_autofree char *wrapper = short_path(result->wrapper);

    return *result->wrapper && g_str_equal(field_text(entry, "loop"), wrapper);
}

static bool was_finished(const struct result *result)
{
    return result->verdict == VERDICT_PASS || (result->verdict == VERDICT_FAIL && !*result->reason);
}

/*
 * Gives each finding's entry, or null. Unless `vanished` is NULL, the entries that this search
 * would have found, and did not, are appended to it.
 */
static json_t *compare(const json_t *baseline, const struct document *document,
                       const struct result *result, json_t *vanished)
{
    const struct finding none = finding_new("", "");
    json_auto_t *subject = make_entry(result, &none);
    json_auto_t *unused = json_array();
    json_t *matches = json_array();
    size_t index;
    json_t *entry;

    json_array_foreach(baseline, index, entry)
        if ((field_same(entry, subject, "loop") || names_wrapper(entry, result)) &&
            field_same(entry, subject, "scenario"))
            json_array_append(unused, entry);
    match_findings(result, unused, matches, true);
    match_findings(result, unused, matches, false);

    if (vanished && was_finished(result) && document->shard.count <= 1 &&
        !(result->covered && result->covered->is_partial))
        json_array_foreach(unused, index, entry)
            if (field_number(entry, "events") <= result->depth)
                json_array_append(vanished, entry);
    return matches;
}

static void remove_vanished(json_t *baseline, const struct document *document,
                            const struct result *result)
{
    json_auto_t *vanished = json_array();
    size_t i, j;
    json_t *unwanted, *entry;

    json_decref(compare(baseline, document, result, vanished));
    json_array_foreach(vanished, i, unwanted)
        json_array_foreach(baseline, j, entry)
            if (entry == unwanted)
                json_array_remove(baseline, j);
}

void baseline_update(json_t *baseline, const struct document *document)
{
    /* First, or of two results with one name the later would remove what the earlier added. */
    for (size_t i = 0; i < document->results->len; i++)
        remove_vanished(baseline, document, document->results->pdata[i]);
    for (size_t i = 0; i < document->results->len; i++) {
        const struct result *result = document->results->pdata[i];
        json_auto_t *matches = compare(baseline, document, result, NULL);

        for (size_t index = 0; index < result->findings->len; index++) {
            json_auto_t *found = make_entry(result, finding_at(result->findings, index));
            json_t *entry = json_array_get(matches, index);

            if (json_is_null(entry))
                json_array_append(baseline, found);
            else
                json_object_set(entry, "lines", json_object_get(found, "lines"));
        }
    }
}

void baseline_apply(json_t *baseline, struct document *document)
{
    for (size_t i = 0; i < document->results->len; i++) {
        struct result *result = document->results->pdata[i];
        json_auto_t *vanished = json_array();
        json_auto_t *matches = compare(baseline, document, result, vanished);
        g_autoptr(GArray) found = g_steal_pointer(&result->findings);

        result->has_baseline = true;
        result->findings = findings_new();
        for (size_t index = 0; index < found->len; index++) {
            struct finding *finding = finding_at(found, index);

            finding->reason = intern_text(field_text(json_array_get(matches, index), "reason"));
            findings_append(*finding->reason ? result->accepted : result->findings, finding);
        }
        read_vanished(result->vanished, vanished);
        if (result->findings->len == 0 && result->accepted->len > 0)
            result->verdict = was_finished(result) ? VERDICT_PASS : VERDICT_INCOMPLETE;
    }
}

void baseline_undo(struct document *document)
{
    document->strict = false;
    for (size_t i = 0; i < document->results->len; i++) {
        struct result *result = document->results->pdata[i];

        for (size_t index = 0; index < result->accepted->len; index++) {
            finding_at(result->accepted, index)->reason = "";
            findings_append(result->findings, finding_at(result->accepted, index));
            result->verdict = VERDICT_FAIL;
        }
        result->has_baseline = false;
        g_array_set_size(result->accepted, 0);
        g_array_set_size(result->vanished, 0);
    }
}

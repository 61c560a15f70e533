#include "report/entry.h"
#include "report/report.h"

#include <stdlib.h>

json_t *baseline_read(const char *path, GError **error)
{
    json_auto_t *file = document_read(path, "accepted", error);
    json_t *entries = json_object_get(file, "accepted");
    size_t index;
    json_t *entry;

    json_array_foreach(entries, index, entry) {
        g_autofree char *problem = entry_problem(entry);

        if (problem)
            return null_with(error, STATUS_BAD_INPUT, "%s: entry %zu: %s", path, index + 1,
                             problem);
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

/* Gives each finding that has no entry yet one that fits so well, if any is left. */
static void match_findings(const struct result *result, json_t *unused, json_t *matches,
                           enum fit fit)
{
    size_t position;
    json_t *entry;

    for (size_t index = 0; index < result->findings->len; index++) {
        json_auto_t *found = entry_new(result, finding_at(result->findings, index));

        if (index == json_array_size(matches))
            json_array_append_new(matches, json_null());
        json_array_foreach(unused, position, entry) {
            if (json_is_null(json_array_get(matches, index)) &&
                entry_fit(entry, result, found) == fit) {
                json_array_set(matches, index, entry);
                json_array_remove(unused, position);
            }
        }
    }
}

static bool was_finished(const struct result *result)
{
    return result->verdict == VERDICT_PASS || (result->verdict == VERDICT_FAIL && !*result->reason);
}

/*
 * Gives each finding's entry, or null. Unless `vanished` is NULL, the entries that this search
 * would have found, and did not, are appended to it.
 */
static json_t *compare(json_t *baseline, const struct document *document,
                       const struct result *result, json_t *vanished)
{
    json_auto_t *unused = json_copy(baseline);
    json_t *matches = json_array();
    size_t index;
    json_t *entry;

    for (enum fit fit = 0; fit < FIT_NONE; fit++)
        match_findings(result, unused, matches, fit);

    if (vanished && was_finished(result) && document->shard.count <= 1 &&
        !(result->covered && result->covered->is_partial))
        json_array_foreach(unused, index, entry)
            if (entry_names(entry, result) && field_number(entry, "events") <= result->depth)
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
            if (entry == unwanted && !entry_narrow(entry, result))
                json_array_remove(baseline, j);
}

/* Only entries of this update are extended, since a reviewed reason may not hold for a new case. */
static void add_entry(json_t *added, json_t *found)
{
    size_t index;
    json_t *entry;

    json_array_foreach(added, index, entry)
        if (entry_extend(entry, found))
            return;
    json_array_append(added, found);
}

void baseline_update(json_t *baseline, const struct document *document)
{
    json_auto_t *added = json_array();

    /* First, or of two results with one name the later would remove what the earlier added. */
    for (size_t i = 0; i < document->results->len; i++)
        remove_vanished(baseline, document, document->results->pdata[i]);
    for (size_t i = 0; i < document->results->len; i++) {
        const struct result *result = document->results->pdata[i];
        json_auto_t *matches = compare(baseline, document, result, NULL);

        for (size_t index = 0; index < result->findings->len; index++) {
            json_auto_t *found = entry_new(result, finding_at(result->findings, index));
            json_t *entry = json_array_get(matches, index);

            if (json_is_null(entry))
                add_entry(added, found);
            else
                entry_refresh(entry, result, found);
        }
    }
    json_array_extend(baseline, added);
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

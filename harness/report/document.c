#include "report/report.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

json_t *document_read(const char *path, const char *key, GError **error)
{
    g_autofree char *text = NULL;
    gsize size;
    json_error_t problem;

    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;

    size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_auto_t *document =
        json_loadb(text + start, size - start, JSON_REJECT_DUPLICATES, &problem);
    if (!document)
        return null_with(error, STATUS_BAD_INPUT, "%s:%d: not JSON: %s", path, problem.line,
                         problem.text);
    if (field_number(document, "format") != DOCUMENT_FORMAT)
        return null_with(error, STATUS_BAD_INPUT,
                         "%s: this version reads only files with \"format\": %d", path,
                         DOCUMENT_FORMAT);
    if (!json_is_array(json_object_get(document, key)))
        return null_with(error, STATUS_BAD_INPUT, "%s: has no \"%s\" array", path, key);
    return json_incref(document);
}

static bool holds_findings(const json_t *findings)
{
    size_t index;
    json_t *finding;

    json_array_foreach(findings, index, finding)
        if (!*field_text(finding, "kind"))
            return false;
    return true;
}

static bool holds_ranges(const json_t *ranges)
{
    size_t index;
    json_t *range;

    json_array_foreach(ranges, index, range) {
        json_int_t first, last;

        if (json_unpack(range, "[II!]", &first, &last) < 0 || first < 0 || last < first ||
            last > G_MAXUINT32)
            return false;
    }
    return true;
}

/* `merge` reaches each verdict anew, so one with nothing behind it would become a pass. */
static const char *contradiction(const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    enum verdict verdict = field_verdict(result);

    if (!g_str_equal(field_text(result, "verdict"), verdict_names[verdict]))
        return "its verdict is unknown";
    if (!holds_findings(findings) || !holds_findings(json_object_get(result, "accepted")))
        return "a finding has no kind";
    if (!holds_ranges(json_object_get(result, "failing")))
        return "\"failing\" is not a list of ranges of points";
    if (verdict == VERDICT_FAIL && json_array_size(findings) == 0)
        return "it fails with no finding";
    if (verdict == VERDICT_INCOMPLETE && !*field_text(result, "reason"))
        return "it is incomplete with no reason";
    return NULL;
}

struct document *document_read_results(const char *path, GError **error)
{
    json_auto_t *document = document_read(path, "results", error);
    size_t index;
    json_t *result;

    json_array_foreach(json_object_get(document, "results"), index, result) {
        json_error_t problem;
        bool whole = json_unpack_ex(result, &problem, JSON_VALIDATE_ONLY, "{ss ss ss s[]}", "loop",
                                    "scenario", "verdict", "findings") == 0;
        const char *fault = whole ? contradiction(result) : problem.text;

        if (fault)
            return null_with(error, STATUS_BAD_INPUT, "%s: result %zu: %s", path, index + 1, fault);
    }
    return document ? document_from_json(document) : NULL;
}

#include "report/report.h"
#include "base/json.h"

report_view *report_find(const char *name)
{
    static const struct {
        const char *name;
        report_view *view;
    } views[] = {
        {"text", report_text},   {"json", report_json},     {"tap", report_tap},
        {"junit", report_junit}, {"github", report_github},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        if (g_ascii_strcasecmp(name, views[i].name) == 0)
            return views[i].view;
    return NULL;
}

void report_json(GString *out, const struct document *document, bool colour)
{
    json_auto_t *json = document_to_json(document);
    g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII);

    (void)colour;
    g_string_append_printf(out, "%s\n", text);
}

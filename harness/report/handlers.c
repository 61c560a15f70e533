/*
 * Joins the unsafe calls of one handler into one finding. The search and the baselines keep them
 * apart, so that a new call in a known handler is still a new fault.
 */
#include "base/kind.h"
#include "report/describe.h"

#include <string.h>

/* The key of such a finding is "unsafe-call HANDLER FUNCTION". */
static const char *function_of(const struct finding *finding)
{
    const char *space = strrchr(finding->key, ' ');

    return space && g_str_equal(finding->kind, kind_names[KIND_UNSAFE_CALL]) ? space + 1 : NULL;
}

const char *finding_handler(const struct finding *finding)
{
    const char *function = function_of(finding);
    g_autofree char *handler = function ? g_strndup(finding->key, function - finding->key) : NULL;

    return g_intern_string(handler);
}

static void reword(struct finding *finding)
{
    const char *verb = strstr(finding->message, " calls ");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) message = NULL;

    if (!verb || !finding->calls || finding->calls->len == 1)
        return;
    for (size_t i = 0; i < finding->calls->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(finding->calls, struct unsafe_call, i).name);
    message = g_string_new_len(finding->message, verb - finding->message);
    g_string_append(message, " calls ");
    append_list(message, names);
    g_string_append(message, ", which are not async-signal-safe");
    finding->message = intern_text(message->str);
}

static void join_calls(GArray *findings)
{
    for (size_t i = 0; i < findings->len; i++) {
        const struct finding *finding = finding_at(findings, i);
        const char *handler = finding_handler(finding);
        struct unsafe_call call = {function_of(finding), finding->place};
        size_t first = 0;

        if (!handler || finding->calls)
            continue;
        while (finding_handler(finding_at(findings, first)) != handler)
            first++;
        if (first == i)
            finding_at(findings, i)->calls = g_array_new(FALSE, FALSE, sizeof call);
        g_array_append_val(finding_at(findings, first)->calls, call);
        if (first < i)
            g_array_remove_index(findings, i--);
    }
    for (size_t i = 0; i < findings->len; i++)
        reword(finding_at(findings, i));
}

void document_join_calls(struct document *document)
{
    for (size_t i = 0; i < document->results->len; i++)
        join_calls(((struct result *)document->results->pdata[i])->findings);
}

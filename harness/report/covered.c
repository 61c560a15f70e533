/* Says in a few lines what the passes of one program covered, and what they left out. */
#include "report/describe.h"

enum {
    SHOWN = 8 /* items in a list; the JSON has them all */
};

void append_list(GString *out, const GPtrArray *items)
{
    size_t shown = items->len > SHOWN + 1 ? SHOWN : items->len;

    for (size_t i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(out, i + 1 == items->len ? " and " : ", ");
        g_string_append(out, items->pdata[i]);
    }
    if (shown < items->len)
        g_string_append_printf(out, " and %zu more", items->len - shown);
}

static void append_line(GString *out, const char *indent, const char *label, const GPtrArray *items)
{
    if (items->len == 0)
        return;
    g_string_append_printf(out, "%s%s: ", indent, label);
    append_list(out, items);
    g_string_append_c(out, '\n');
}

static void describe_swept(GString *out, const char *indent, const struct result *result)
{
    const struct covered *covered = result->covered;
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < covered->swept->len; i++)
        g_ptr_array_add(numbers, g_strdup_printf("%" G_GINT64_FORMAT,
                                                 g_array_index(covered->swept, int64_t, i)));
    g_string_append_printf(out, "%sswept: %s", indent, covered->start_up ? "start-up, and " : "");
    if (numbers->len == 0) {
        g_string_append_printf(out, "no %s round\n", result->scenario);
        return;
    }
    g_string_append_printf(out, "%s round%s ", result->scenario, numbers->len > 1 ? "s" : "");
    append_list(out, numbers);
    g_string_append(out, " of ");
    append_count(out, covered->tried, NULL);
    g_string_append_c(out, '\n');
}

void describe_covered(GString *out, const char *indent, const GPtrArray *results)
{
    g_autoptr(GArray) places = stack_new();
    g_autoptr(GPtrArray) sleeps = g_ptr_array_new_with_free_func(g_free);
    const struct covered *covered = NULL;
    int64_t deeper = 0;

    for (size_t i = 0; i < results->len; i++) {
        const struct result *result = results->pdata[i];

        add_capped(&deeper, result->depth_2_runs);
        if (result->verdict != VERDICT_PASS || !result->covered)
            continue;
        covered = result->covered;
        describe_swept(out, indent, result);
        for (size_t j = 0; j < covered->sleeps->len; j++)
            places_add(places, &g_array_index(covered->sleeps, struct place, j));
    }
    for (size_t i = 0; i < places->len; i++)
        g_ptr_array_add(sleeps, place_text(&g_array_index(places, struct place, i)));
    append_line(out, indent, "sleeps reached", sleeps);
    /* This list is the same in all the results of one command. */
    if (covered)
        append_line(out, indent, "not exercised", covered->unexercised);
    if (deeper > 0) {
        g_string_append_printf(out, "%snot tried: --depth 2, which would take about ", indent);
        append_count(out, deeper, "run");
        g_string_append_c(out, '\n');
    }
}

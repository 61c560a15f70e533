#include "report/describe.h"

#include <string.h>

static int rank(const char *lane)
{
    if (g_str_equal(lane, "loop"))
        return -2;
    return g_str_equal(lane, "handler") ? -1 : g_str_equal(lane, "kernel");
}

static int compare_lanes(const void *one, const void *other)
{
    return rank(one) != rank(other) ? rank(one) - rank(other) : strverscmp(one, other);
}

GPtrArray *timeline_lanes(const GArray *timeline)
{
    g_autoptr(GTree) sorted = g_tree_new(compare_lanes);
    GPtrArray *lanes = g_ptr_array_new();

    for (size_t i = 0; timeline && i < timeline->len; i++)
        g_tree_insert(sorted, g_array_index(timeline, struct row, i).lane, NULL);
    for (GTreeNode *node = g_tree_node_first(sorted); node; node = g_tree_node_next(node))
        g_ptr_array_add(lanes, g_tree_node_key(node));
    return lanes;
}

/* A handler may make dozens of unsafe calls, and its finding has the whole sentence. */
static const char *brief_call(const char *name)
{
    g_autofree char *text = g_strdup_printf("unsafe-call: %.*s", (int)strcspn(name, ","), name);

    return g_intern_string(text);
}

struct row shown_row(const GArray *timeline, size_t index, const struct finding *finding)
{
    struct row row = g_array_index(timeline, struct row, index);

    if (finding && row.role == ROLE_FAULT && g_str_equal(row.text, finding->message))
        row.text = (char *)finding->kind;
    else if (finding && row.role == ROLE_FAULT && strstr(row.text, " calls ") &&
             g_str_has_suffix(row.text, "async-signal-safe"))
        row.text = (char *)brief_call(strstr(row.text, " calls ") + strlen(" calls "));
    return row;
}

#include "report/timeline.h"
#include "report/document.h"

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

json_t *timeline_lanes(const json_t *timeline)
{
    g_autoptr(GTree) sorted = g_tree_new(compare_lanes);
    json_t *lanes = json_array();
    size_t index;
    json_t *row;

    json_array_foreach(timeline, index, row)
        g_tree_insert(sorted, (char *)field_text(row, "lane"), NULL);
    for (GTreeNode *node = g_tree_node_first(sorted); node; node = g_tree_node_next(node))
        json_array_append_new(lanes, json_string(g_tree_node_key(node)));
    return lanes;
}

json_t *finding_timeline(const json_t *finding)
{
    json_t *rows = json_deep_copy(json_object_get(finding, "timeline"));
    size_t index;
    json_t *row;

    json_array_foreach(rows, index, row)
        if (g_str_equal(field_text(row, "role"), "fault") &&
            g_str_equal(field_text(row, "text"), field_text(finding, "message")))
            json_object_set_new(row, "text", json_string(field_text(finding, "kind")));
    return rows;
}

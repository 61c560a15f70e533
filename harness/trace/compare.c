#include "trace/internal.h"

#include <string.h>
#include <sys/wait.h>

#define CONTINUATION "    "

enum side {
    LEFT,
    RIGHT,
    SIDES
};

static char *run_diff(struct trace left, struct trace right, const char *const options[3],
                      GError **error)
{
    SCOPED_BUFFER old = {0};
    SCOPED_BUFFER new = {0};
    g_autofree char *out = NULL;
    int status;

    if (!buffer_open(&old, left.text, error) || !buffer_open(&new, right.text, error))
        return NULL;

    const char *command[] = {"diff",     "--text", options[0], options[1],
                             options[2], old.path, new.path,   NULL};
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, NULL,
                      &status, error))
        return NULL;
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
        return null_with(error, STATUS_FAULT, "diff failed");
    return g_steal_pointer(&out);
}

char *compare_unified(struct trace left, struct trace right, GError **error)
{
    g_autofree char *old = g_strconcat("--label=", left.name, NULL);
    g_autofree char *new = g_strconcat("--label=", right.name, NULL);

    return run_diff(left, right, NAMES("--unified", old, new), error);
}

/* Takes what fits in a column off the front of `*rest`, breaking at a space if there is one. */
static char *take_cell(const char **rest, bool continued, int column)
{
    const char *indent = continued && **rest ? CONTINUATION : "";
    const char *start = *rest;
    const char *end = start;
    const char *space = NULL;

    for (int room = column - (int)strlen(indent); *end && room > 0; room--) {
        end = g_utf8_next_char(end);
        space = *end == ' ' ? end : space;
    }
    end = *end && space ? space : end;
    *rest = end + (*end == ' ');
    return g_strdup_printf("%s%.*s", indent, (int)(end - start), start);
}

/* Long lines wrap, since the end of a call is as telling as its start. */
static void append_row(GString *out, const char *left, char gutter, const char *right, int column)
{
    for (bool continued = false; *left || *right; continued = true) {
        g_autofree char *one = take_cell(&left, continued, column);
        g_autofree char *other = take_cell(&right, continued, column);
        g_autofree char *row = g_strdup_printf(
            "%s%*s %c %s", one, column - (int)g_utf8_strlen(one, -1), "", gutter, other);
        g_string_append_printf(out, "%s\n", g_strchomp(row));
    }
}

/* Each line starts with '<', '>' or '=', and in a changed stretch the left side comes first. */
static void append_columns(GString *out, char **lines, int column)
{
    while (*lines && **lines) {
        char **left = lines;
        char **right = lines;

        if (**lines == '=') {
            append_row(out, *lines + 1, ' ', *lines + 1, column);
            lines++;
            continue;
        }
        while (*right && **right == '<')
            right++;
        for (char **left_end = right; left < left_end || (*right && **right == '>');) {
            const char *one = left < left_end ? *left++ + 1 : "";
            const char *other = *right && **right == '>' ? *right++ + 1 : "";
            append_row(out, one, "<>|"[(*other != 0) + (*one && *other)], other, column);
        }
        lines = right;
    }
}

static void count_calls(GTree *counts, enum side side, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) call = pattern_match("^(?:\\[[^]]*\\] )?(\\w+)\\(", *line);
        if (!call)
            continue;
        if (!g_tree_lookup(counts, call[1]))
            g_tree_insert(counts, g_strdup(call[1]), g_new0(int, SIDES));
        ((int *)g_tree_lookup(counts, call[1]))[side]++;
    }
}

static int compare_names(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(left, right);
}

static void append_counts(GString *out, struct trace left, struct trace right)
{
    g_autoptr(GTree) counts = g_tree_new_full(compare_names, NULL, g_free, g_free);
    const int widths[SIDES] = {MAX(6, (int)strlen(left.name)), MAX(6, (int)strlen(right.name))};
    int totals[SIDES] = {0};

    count_calls(counts, LEFT, left.text);
    count_calls(counts, RIGHT, right.text);
    g_string_append_printf(out, "\n%-20s  %*s  %*s\n", "syscall", widths[LEFT], left.name,
                           widths[RIGHT], right.name);
    for (GTreeNode *node = g_tree_node_first(counts);; node = g_tree_node_next(node)) {
        const int *row = node ? g_tree_node_value(node) : totals;

        g_string_append_printf(out, "%-20s  %*d  %*d\n",
                               node ? (const char *)g_tree_node_key(node) : "total", widths[LEFT],
                               row[LEFT], widths[RIGHT], row[RIGHT]);
        if (!node)
            return;
        totals[LEFT] += row[LEFT];
        totals[RIGHT] += row[RIGHT];
    }
}

char *compare_side_by_side(struct trace left, struct trace right, int width, GError **error)
{
    g_autofree char *aligned = run_diff(
        left, right,
        NAMES("--old-line-format=<%L", "--new-line-format=>%L", "--unchanged-line-format==%L"),
        error);
    if (!aligned)
        return NULL;

    int column = (width - (int)strlen(" | ")) / SIDES;
    g_auto(GStrv) lines = g_strsplit(aligned, "\n", 0);
    g_autofree char *rule = g_strnfill(column, '-');
    GString *out = g_string_new(NULL);

    append_row(out, left.name, ' ', right.name, column);
    append_row(out, rule, ' ', rule, column);
    append_columns(out, lines, column);
    append_counts(out, left, right);
    return g_string_free(out, FALSE);
}

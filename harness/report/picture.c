/* Puts a document into words, as the text report would, and adds the source that it points at. */
#include "report/picture.h"
#include "report/describe.h"
#include "report/printable.h"
#include "report/timeline.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CONTEXT_LINES = 4,
    LONGEST_WINDOW = 40, /* a longer one is shown by its two ends */
    LONGEST_LINE = 300,
    LARGEST_SOURCE = 16 << 20,
    TAB_WIDTH = 8
};

struct picture {
    json_t *rows;        /* each different row of any timeline, once */
    json_t *row_numbers; /* a row as JSON text -> its index there */
    json_t *sources;     /* file -> line number -> text */
    GHashTable *files;   /* file -> all its lines */
    bool shard;
};

/* Takes over the string. */
static json_t *words(GString *text)
{
    g_autofree char *characters = g_string_free(text, FALSE);

    return json_string(g_strchomp(characters));
}

/* Thousands of runs differ in few rows, so a timeline holds only their numbers. */
static json_t *draw_timeline(struct picture *picture, const json_t *timeline)
{
    json_t *numbers = json_array();
    size_t index;
    json_t *row;

    json_array_foreach(timeline, index, row) {
        char *key = json_dumps(row, JSON_COMPACT | JSON_ENCODE_ANY);

        if (!json_object_get(picture->row_numbers, key)) {
            json_object_set_new(picture->row_numbers, key,
                                json_integer((json_int_t)json_array_size(picture->rows)));
            json_array_append(picture->rows, row);
        }
        json_array_append(numbers, json_object_get(picture->row_numbers, key));
        free(key);
    }
    return json_pack("{so so}", "lanes", timeline_lanes(timeline), "rows", numbers);
}

static char **lines_of(struct picture *picture, const char *file)
{
    char **lines = g_hash_table_lookup(picture->files, file);
    g_autofree char *text = NULL;
    struct stat status;

    if (lines)
        return lines;
    if (stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        status.st_size <= LARGEST_SOURCE)
        g_file_get_contents(file, &text, NULL, NULL);
    lines = g_strsplit(text ? text : "", "\n", 0);
    g_hash_table_insert(picture->files, g_strdup(file), lines);
    return lines;
}

static json_t *source_text(const char *line)
{
    g_autoptr(GString) spaced = g_string_new(NULL);

    for (; *line && spaced->len < LONGEST_LINE; line++) {
        if (*line == '\t')
            g_string_append_printf(spaced, "%*s", (int)(TAB_WIDTH - spaced->len % TAB_WIDTH), "");
        else
            g_string_append_c(spaced, *line);
    }

    g_autofree char *safe = printable(g_strchomp(spaced->str));
    return json_string(safe);
}

/* A file that has changed since the search, or is another machine's, must not be quoted. */
static bool holds(const char *line, const char *source)
{
    g_autofree char *stripped = g_strstrip(g_strdup(line));
    g_autofree char *safe = printable(stripped);

    return *source && g_str_equal(safe, source);
}

/* Keeps the lines around the place, and as far as line `reach`. */
static void quote(struct picture *picture, const json_t *place, json_int_t reach)
{
    const char *file = field_text(place, "file");
    json_int_t line = field_number(place, "line");
    char **lines = lines_of(picture, file);
    json_int_t count = g_strv_length(lines);

    if (line < 1 || line > count || !holds(lines[line - 1], field_text(place, "source")))
        return;
    if (reach < line || reach > line + LONGEST_WINDOW)
        reach = line;
    if (!json_object_get(picture->sources, file))
        json_object_set_new(picture->sources, file, json_object());
    for (json_int_t at = MAX(1, line - CONTEXT_LINES); at <= MIN(count, reach + CONTEXT_LINES);
         at++) {
        g_autofree char *number = g_strdup_printf("%" JSON_INTEGER_FORMAT, at);
        json_object_set_new(json_object_get(picture->sources, file), number,
                            source_text(lines[at - 1]));
    }
}

static json_t *draw_place(struct picture *picture, const json_t *place, json_int_t reach)
{
    if (!*field_text(place, "file"))
        return NULL;

    g_autofree char *where = describe_place(place);
    quote(picture, place, reach);
    return json_pack("{ss sI ss ss ss so*}", "file", field_text(place, "file"), "line",
                     field_number(place, "line"), "where", where, "source",
                     field_text(place, "source"), "syscall", field_text(place, "syscall"), "inner",
                     draw_place(picture, json_object_get(place, "inner"), 0));
}

static json_t *draw_finding(struct picture *picture, const json_t *finding)
{
    const json_t *window = json_object_get(finding, "window");
    const json_t *before = json_object_get(window, "before");
    json_auto_t *timeline = finding_timeline(finding);
    GString *condition = g_string_new(NULL);

    if (window)
        describe_condition(condition, finding);
    return json_pack(
        "{ss ss so ss so* so* so* so}", "kind", field_text(finding, "kind"), "message",
        field_text(finding, "message"), "condition", words(condition), "replay",
        field_text(finding, "replay"), "place", draw_place(picture, finding, 0), "after",
        draw_place(picture, json_object_get(window, "after"), field_number(before, "line")),
        "before", draw_place(picture, before, 0), "timeline", draw_timeline(picture, timeline));
}

static json_t *draw_result(struct picture *picture, json_t *result)
{
    json_t *findings = json_array();
    GString *extent = g_string_new(NULL);
    GString *notes = g_string_new(NULL);
    size_t index;
    json_t *finding;

    json_array_foreach(json_object_get(result, "findings"), index, finding)
        json_array_append_new(findings, draw_finding(picture, finding));
    if (json_array_size(findings) > 0)
        describe_extent(extent, result);
    describe_notes(notes, result);

    /* A shard, or a search that was cut short, has points that nobody tried. */
    bool partial =
        picture->shard || *field_text(result, "reason") || field_number(result, "depth") < 1;
    return json_pack("{ss ss ss so so sI sO* sb so so}", "loop", field_text(result, "loop"),
                     "scenario", field_text(result, "scenario"), "verdict",
                     verdict_names[result_verdict(result)], "extent", words(extent), "notes",
                     words(notes), "points", field_number(result, "points"), "failing",
                     json_object_get(result, "failing"), "partial", partial, "findings", findings,
                     "timeline", draw_timeline(picture, json_object_get(result, "timeline")));
}

json_t *picture_of(json_t *document)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    json_auto_t *row_numbers = json_object();
    struct picture picture = {json_array(), row_numbers, json_object(), files,
                              json_object_get(document, "shard") != NULL};
    json_t *results = json_array();
    GString *summary = g_string_new(NULL);
    size_t index;
    json_t *result;

    json_array_foreach(json_object_get(document, "results"), index, result) {
        json_auto_t *safe = printable_document(result);
        json_array_append_new(results, draw_result(&picture, safe));
    }
    describe_verdicts(summary, document);
    return json_pack("{so so so so}", "summary", words(summary), "results", results, "rows",
                     picture.rows, "sources", picture.sources);
}

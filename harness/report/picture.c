/* Puts a document into words, as the text report would, and adds the source that it points at. */
#include "base/signals.h"
#include "report/describe.h"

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
    const struct document *document;
};

/* Takes over the string. */
static json_t *words(GString *text)
{
    g_autofree char *characters = g_string_free(text, FALSE);

    return json_string(g_strchomp(characters));
}

/* A mask that sigfillset() made is told by the few signals that it lacks. */
static void shorten_mask(json_t *row, uint64_t mask)
{
    if (__builtin_popcountll(mask) <= NSIG / 2)
        return;

    GString *text = g_string_new("all");
    const char *separator = " but ";

    for (int number = 1; number < NSIG; number++) {
        bool blockable =
            number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);

        if (blockable && !(mask & signal_bit(number))) {
            g_string_append_printf(text, "%s%s", separator, signal_name(number));
            separator = ", ";
        }
    }
    json_object_set_new(row, "mask", json_pack("[o]", words(text)));
}

/* Thousands of runs differ in few rows, so a timeline holds only their numbers. */
static json_t *draw_timeline(struct picture *picture, const GArray *timeline,
                             const struct finding *finding)
{
    g_autoptr(GPtrArray) names = timeline_lanes(timeline);
    json_t *lanes = json_array();
    json_t *numbers = json_array();

    for (size_t i = 0; i < names->len; i++)
        json_array_append_new(lanes, json_string(names->pdata[i]));
    for (size_t i = 0; timeline && i < timeline->len; i++) {
        struct row shown = shown_row(timeline, i, finding);
        json_auto_t *row = row_to_json(&shown);
        g_autofree char *key = json_dumps(row, JSON_COMPACT);

        if (!json_object_get(picture->row_numbers, key)) {
            json_object_set_new(picture->row_numbers, key,
                                json_integer((json_int_t)json_array_size(picture->rows)));
            shorten_mask(row, shown.mask);
            json_array_append(picture->rows, row);
        }
        json_array_append(numbers, json_object_get(picture->row_numbers, key));
    }
    return json_pack("{so so}", "lanes", lanes, "rows", numbers);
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
static void quote(struct picture *picture, const struct place *place, json_int_t reach)
{
    const char *file = place->file;
    json_int_t line = place->line;
    char **lines = lines_of(picture, file);
    json_int_t count = g_strv_length(lines);

    if (line < 1 || line > count || !holds(lines[line - 1], place->source))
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

static json_t *draw_side(struct picture *picture, const struct window_side *side, json_int_t reach)
{
    const struct place *place = &side->place;
    const struct window_side inner = {side->inner, .syscall = ""};

    if (!*place->file)
        return NULL;

    g_autofree char *where = place_text(place);
    quote(picture, place, reach);
    return json_pack("{ss si ss ss ss so*}", "file", place->file, "line", place->line, "where",
                     where, "source", place->source, "syscall", side->syscall, "inner",
                     side->has_inner ? draw_side(picture, &inner, 0) : NULL);
}

static json_t *draw_finding(struct picture *picture, const struct finding *finding)
{
    const struct finding_window *window = &finding->window;
    const struct window_side blamed = {finding->place, .syscall = ""};
    GString *condition = g_string_new(NULL);

    if (finding->has_window)
        describe_condition(condition, finding);
    return json_pack("{ss ss sI ss ss so ss so* so* so* so}", "kind", finding->kind, "function",
                     finding->place.function, "events", (json_int_t)finding->events, "accepted",
                     finding->reason, "message", finding->message, "condition", words(condition),
                     "replay", finding->replay, "place", draw_side(picture, &blamed, 0), "after",
                     draw_side(picture, &window->after, window->before.place.line), "before",
                     draw_side(picture, &window->before, 0), "timeline",
                     draw_timeline(picture, finding->timeline, finding));
}

/* Two verdicts would look clean when they are not, so the page has names of its own for them. */
static const char *standing(const struct document *document, const struct result *result)
{
    if (result->verdict == VERDICT_PASS && result->accepted->len > 0)
        return "accepted";
    if (result->verdict == VERDICT_SKIP && document->strict)
        return "strict";
    return verdict_names[result->verdict];
}

static json_t *draw_result(struct picture *picture, const struct result *result)
{
    json_t *findings = json_array();
    GString *extent = g_string_new(NULL);
    GString *notes = g_string_new(NULL);

    for (size_t i = 0; i < result->findings->len; i++)
        json_array_append_new(findings, draw_finding(picture, finding_at(result->findings, i)));
    for (size_t i = 0; i < result->accepted->len; i++)
        json_array_append_new(findings, draw_finding(picture, finding_at(result->accepted, i)));
    if (result->findings->len > 0)
        describe_extent(extent, result);
    describe_notes(notes, result);

    /* A shard, or a search that was cut short, has points that nobody tried. */
    bool partial = picture->document->shard.count || *result->reason || result->depth < 1;
    /* A search counts the undisturbed run too, so only a replay has a point and one schedule. */
    bool replayed = !partial && result->points == 1 && result->schedules == 1;
    return json_pack("{ss ss ss ss ss so so sI so sb sb so so}", "loop", result->loop, "version",
                     result->version, "scenario", scenario_title(result), "summary",
                     result->summary, "verdict", standing(picture->document, result), "extent",
                     words(extent), "notes", words(notes), "points", (json_int_t)result->points,
                     "failing", ranges_to_json(result->failing), "partial", partial, "replayed",
                     replayed, "findings", findings, "timeline",
                     draw_timeline(picture, result->timeline, NULL));
}

/* A loop's verdicts, and what its passes cover between them. */
static json_t *draw_loop(const struct document *document, GPtrArray *results)
{
    const struct result *first = results->pdata[0];
    g_autoptr(GPtrArray) passes = g_ptr_array_new();
    GString *verdicts = g_string_new(NULL);
    GString *coverage = g_string_new(NULL);

    for (size_t i = 0; i < results->len; i++)
        if (((struct result *)results->pdata[i])->verdict == VERDICT_PASS)
            g_ptr_array_add(passes, results->pdata[i]);
    describe_verdicts(verdicts, &(struct document){results, .strict = document->strict});
    if (tally_results(passes).runs > 0)
        describe_coverage(coverage, passes);
    return json_pack("{ss ss so so}", "name", first->loop, "version", first->version, "verdicts",
                     words(verdicts), "coverage", words(coverage));
}

json_t *picture_of(const struct document *document)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    g_autoptr(Document) safe = printable_document(document);
    g_autoptr(GPtrArray) groups = group_results(safe->results, same_loop);
    json_auto_t *row_numbers = json_object();
    struct picture picture = {json_array(), row_numbers, json_object(), files, document};
    json_t *results = json_array();
    json_t *loops = json_array();
    GString *summary = g_string_new(NULL);

    for (size_t i = 0; i < safe->results->len; i++)
        json_array_append_new(results, draw_result(&picture, safe->results->pdata[i]));
    for (size_t i = 0; i < groups->len; i++)
        json_array_append_new(loops, draw_loop(document, groups->pdata[i]));
    describe_verdicts(summary, document);
    return json_pack("{so so so so so}", "summary", words(summary), "loops", loops, "results",
                     results, "rows", picture.rows, "sources", picture.sources);
}

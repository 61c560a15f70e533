/* Puts results into words for all the views. They must have been through printable_document(). */
#ifndef WAKECHECK_REPORT_DESCRIBE_H
#define WAKECHECK_REPORT_DESCRIBE_H

#include "report/report.h"

/* Parameters of the terminal's "select graphic rendition". */
#define STYLE_BOLD "1"
#define STYLE_RED "1;31"
#define STYLE_GREEN "1;32"
#define STYLE_YELLOW "1;33"

void append_styled(GString *out, const char *text, const char *style, bool colour);

/* Appends each line of `text` behind `prefix`. */
void append_lines(GString *out, const char *prefix, const char *text);

/* "1 point", "2,048 points"; with no noun, the number alone. */
void append_count(GString *out, int64_t count, const char *noun);

/* "a", "a and b", "a, b and 3 more" */
void append_list(GString *out, const GPtrArray *items);

/* Gathers results that are alike into arrays, in order of appearance. */
GPtrArray *group_results(const GPtrArray *results,
                         bool (*alike)(const struct result *, const struct result *));
bool same_loop(const struct result *one, const struct result *other);

/* An interned string that is equal for the unsafe calls of one handler. NULL for other findings. */
const char *finding_handler(const struct finding *finding);

/* How widely a result fails: "27 of 159 points, 1 window" */
void describe_extent(GString *out, const struct result *result);

/* "depth 1, 159 points, 160 schedules, 21 runs" */
void describe_coverage(GString *out, const GPtrArray *results);

/* Lines for the rounds, sleeps and unexercised waits of those results that are passes of `exec`. */
void describe_covered(GString *out, const char *indent, const GPtrArray *results);

/* "3 passed, 1 failed" */
void describe_verdicts(GString *out, const struct document *document);

/* "if SIGUSR1 arrives", as a line, for a finding with a window. */
void describe_condition(GString *out, const struct finding *finding);

/* The second half of a result's name, with what it stands for: `client (./ask)`. Interned. */
const char *scenario_title(const struct result *result);

/* The message, the window, the timeline and the way to replay it, on indented lines. */
void describe_finding(GString *out, const struct finding *finding, bool colour);

/* Draws the rows in lanes. `finding` is the one that they belong to, or NULL. */
void describe_timeline(GString *out, const GArray *timeline, const struct finding *finding,
                       bool colour);

/* A line for each finding that a baseline accepted, and each entry of it that has vanished. */
void describe_baseline(GString *out, const struct result *result);

/* Lines for what a result says beside its findings: reason, coverage and baseline. */
void describe_notes(GString *out, const struct result *result);

/* All there is to say about one result, for views that show each on its own. */
char *describe_result(const struct result *result);

/* The lanes in use, in one fixed order: loop, handler, other threads and processes, kernel. */
GPtrArray *timeline_lanes(const GArray *timeline);

/*
 * A row as it is shown under `finding`, which may be NULL. The finding's message stands above its
 * rows, so its own fault row gives only the kind. The row borrows its strings.
 */
struct row shown_row(const GArray *timeline, size_t index, const struct finding *finding);

/* Makes the data that the page's script draws. page/elements.js gives the types. */
json_t *picture_of(const struct document *document);

#endif

/*
 * Shows a document of results: as a report in one of several formats, or as a web page. This folder
 * also reads reports back, and compares them with a baseline of known findings.
 */
#ifndef WAKECHECK_REPORT_H
#define WAKECHECK_REPORT_H

#include "base/error.h"
#include "base/json.h"

#define REPORT_NAMES "text, json, tap, junit, github"

/* A view shows a document in one format, by appending a whole report to `out`. */
typedef void report_view(GString *out, const struct document *document, bool colour);

report_view report_text;
report_view report_json;
report_view report_tap;
report_view report_junit;
report_view report_github;

/* The view of this name, or NULL. */
report_view *report_find(const char *name);

/* Refuses a path that cannot be written, or that holds something other than a web page. */
bool html_check_path(const char *path, GError **error);

/*
 * Writes one self-contained page, whole or not at all. The matrix has a cell for each result,
 * placed by its `loop` and `scenario`; grades put a submission and a test there, and their score in
 * `reason`.
 *
 * The page quotes the source files that findings name, so call this while they still exist. A file
 * is quoted only if it holds the finding's own `source` line.
 */
bool html_write(const char *path, const char *title, const struct document *document,
                GError **error);

/* Reads a JSON file of this program's format, which must hold an array under `key`. */
json_t *document_read(const char *path, const char *key, GError **error);

/* Reads a report, and refuses one whose results are not whole. */
struct document *document_read_results(const char *path, GError **error);

/*
 * A baseline is an array of known findings. An entry holds no line number, address or count, so it
 * outlives a rebuild; it accepts one finding in a result, so a second fault there still fails.
 * The entries stay JSON, because people edit the file and an update must keep what they added.
 */
json_t *baseline_read(const char *path, GError **error);

/* Replaces the file whole, or not at all. */
bool baseline_write(json_t *baseline, const char *path, GError **error);

/* Adds the document's new findings, and drops the entries that it shows to have vanished. */
void baseline_update(json_t *baseline, const struct document *document);

/* Moves known findings to their result's "accepted", and lists what has "vanished". */
void baseline_apply(json_t *baseline, struct document *document);

/* Takes that back, so that shards are merged as they were found. */
void baseline_undo(struct document *document);

/* Gives each handler one finding, which lists its unsafe calls. Apply any baseline first. */
void document_join_calls(struct document *document);

/* Text from a subject must stay text: in a terminal, in XML and in line-based formats. */

/* Valid UTF-8 on one line: whatever a terminal would act on is spelled as an escape. */
char *printable(const char *text);

/* The same, but line breaks stay. */
char *printable_lines(const char *text);

/* A deep copy in which every string is printable. Only a "reason" keeps its line breaks. */
struct document *printable_document(const struct document *document);

#endif

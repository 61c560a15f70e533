/* The picture: a document of results as one self-contained page. */
#ifndef WAKECHECK_REPORT_HTML_H
#define WAKECHECK_REPORT_HTML_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/*
 * Writes the page, whole or not at all. The matrix has a cell for each result, placed by its `loop`
 * and `scenario`; grades put a submission and a test there, and their score in `reason`.
 *
 * The page quotes the source files that findings name, so call this while they still exist. A file
 * is quoted only if it holds the finding's own `source` line.
 */
bool html_write(const char *path, const char *title, json_t *document, GError **error);

#endif

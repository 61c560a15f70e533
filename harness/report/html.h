/* Draws a document of results as one self-contained page. */
#ifndef WAKECHECK_REPORT_HTML_H
#define WAKECHECK_REPORT_HTML_H

#include "base/result.h"

/* Refuses a path that cannot be written, or that holds something other than a web page. */
bool html_check_path(const char *path, GError **error);

/*
 * Writes the page, whole or not at all. The matrix has a cell for each result, placed by its `loop`
 * and `scenario`; grades put a submission and a test there, and their score in `reason`.
 *
 * The page quotes the source files that findings name, so call this while they still exist. A file
 * is quoted only if it holds the finding's own `source` line.
 */
bool html_write(const char *path, const char *title, const struct document *document,
                GError **error);

#endif

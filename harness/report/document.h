/* Reads reports and baselines from files, and refuses those that are damaged. */
#ifndef WAKECHECK_REPORT_DOCUMENT_H
#define WAKECHECK_REPORT_DOCUMENT_H

#include "base/json.h"

/* Reads a JSON file of this program's format, which must hold an array under `key`. */
json_t *document_read(const char *path, const char *key, GError **error);

/* Reads a report, and refuses one whose results are not whole. */
struct document *document_read_results(const char *path, GError **error);

#endif

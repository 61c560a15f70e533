/* The views of a document of results. Each appends a whole report to `out`. */
#ifndef WAKECHECK_REPORT_H
#define WAKECHECK_REPORT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define REPORT_NAMES "text, json, tap, junit, github"

typedef void report_view(GString *out, json_t *document, bool colour);

report_view report_text;
report_view report_json;
report_view report_tap;
report_view report_junit;
report_view report_github;

/* The view of this name, or NULL. */
report_view *report_find(const char *name);

#endif

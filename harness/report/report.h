/* A view shows a document of results in one format, by appending a whole report to `out`. */
#ifndef WAKECHECK_REPORT_H
#define WAKECHECK_REPORT_H

#include "base/result.h"

#define REPORT_NAMES "text, json, tap, junit, github"

typedef void report_view(GString *out, const struct document *document, bool colour);

report_view report_text;
report_view report_json;
report_view report_tap;
report_view report_junit;
report_view report_github;

/* The view of this name, or NULL. */
report_view *report_find(const char *name);

#endif

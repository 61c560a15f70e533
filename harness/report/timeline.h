/* The text report and the page draw a timeline alike, with the help of these functions. */
#ifndef WAKECHECK_REPORT_TIMELINE_H
#define WAKECHECK_REPORT_TIMELINE_H

#include "base/result.h"

/* The lanes in use, in one fixed order: loop, handler, other threads and processes, kernel. */
GPtrArray *timeline_lanes(const GArray *timeline);

/*
 * A row as it is shown under `finding`, which may be NULL. The finding's message stands above its
 * rows, so its own fault row gives only the kind. The row borrows its strings.
 */
struct row shown_row(const GArray *timeline, size_t index, const struct finding *finding);

#endif

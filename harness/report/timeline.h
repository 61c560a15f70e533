/* What the text report and the page agree on when they draw a timeline. */
#ifndef WAKECHECK_REPORT_TIMELINE_H
#define WAKECHECK_REPORT_TIMELINE_H

#include <jansson.h>

/* The lanes in use, in one fixed order: loop, handler, other threads and processes, kernel. */
json_t *timeline_lanes(const json_t *timeline);

/* A finding's rows. Its message stands above them, so its own fault row gives only the kind. */
json_t *finding_timeline(const json_t *finding);

#endif

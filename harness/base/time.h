/* Virtual time, which is counted in nanoseconds. */
#ifndef WAKECHECK_TIME_H
#define WAKECHECK_TIME_H

#include "base/error.h"

#include <stdint.h>

#define NEVER INT64_MAX

/* A length that no run could wait out gives NEVER, so that the sum cannot overflow. */
static inline int64_t time_after(int64_t start, int64_t length)
{
    return length > NEVER / 2 ? NEVER : start + length;
}

/* Such as "1.5 ms". */
char *duration_text(int64_t nanoseconds);
/* Reads 200ms, 1.5s, or seconds alone. */
bool parse_duration(const char *text, int64_t *nanoseconds, GError **error);

#endif

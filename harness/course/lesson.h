/* A student's sitting: check one lab of a handout, show the progress through all, and give hints.
 */
#ifndef WAKECHECK_COURSE_LESSON_H
#define WAKECHECK_COURSE_LESSON_H

#include "course/rubric.h"

#include <stdbool.h>

struct lesson {
    const char *home;
    const char *handout;
    const GPtrArray *labs;
    const struct lab *lab; /* NULL: the first that is unfinished */
    bool wants_hint;
};

/* Appends the report. `finished` tells whether the lab that was checked has full marks. */
bool lesson_take(const struct lesson *lesson, GString *out, bool *finished, GError **error);

#endif

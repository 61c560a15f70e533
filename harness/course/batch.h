/* Grades many submissions side by side, each in a sandbox of its own. */
#ifndef WAKECHECK_COURSE_BATCH_H
#define WAKECHECK_COURSE_BATCH_H

#include "course/grade.h"

struct batch {
    const struct lab *lab;
    const char *home;
    char **submissions; /* files, or folders that hold one */
    int workers;
    /* Called in the caller's process, a few times a second. May be NULL. */
    void (*progress)(size_t done, size_t count);
};

/* Gives a grade for each submission, in order. An error means that nothing can be graded here. */
GPtrArray *batch_grade(const struct batch *batch, GError **error);

#endif

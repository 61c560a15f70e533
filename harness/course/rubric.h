/* A lab, as its rubric.ini describes it. docs/course.md has the format. */
#ifndef WAKECHECK_COURSE_RUBRIC_H
#define WAKECHECK_COURSE_RUBRIC_H

#include <glib.h>

#define RUBRIC_FILE "rubric.ini"

/* Each test has a `check` or an `answer`. Its lists of words are never NULL. */
struct test {
    char *name;
    char *title;
    char *visibility;
    double points;
    const struct test *needs; /* an earlier test that must have passed, or NULL */
    char **check;             /* the arguments of a wakecheck command */
    char **tolerates;         /* kinds of finding that do not fail the check */
    char **answer;            /* the digests of the right answers */
    char **hints;
};

struct lab {
    char *folder; /* absolute */
    char *name;   /* the folder's last part, such as "3-self-pipe" */
    char *title;
    char *file;  /* what a student edits and submits */
    char *build; /* a shell command, or NULL */
    double cpu_seconds;
    double points;
    GPtrArray *tests;
};

/* Labs last as long as the process. */
const struct lab *lab_read(const char *folder, GError **error);

/* The labs in the folders below `course`, in order. It is an error if there are none. */
GPtrArray *labs_read(const char *course, GError **error);

/* The lab that `word` means: a folder's path, or the number or name of a lab in `course`. */
const struct lab *lab_find(const char *course, const char *word, GError **error);

#endif

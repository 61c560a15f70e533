/* What a submission earned. Every text here is printable. */
#ifndef WAKECHECK_COURSE_GRADE_H
#define WAKECHECK_COURSE_GRADE_H

#include "base/result.h"
#include "course/rubric.h"

/* How one test went. */
struct mark {
    char *failure; /* in a few words; NULL for a pass */
    char *output;  /* the details, for the student; may be empty */
    char *report;  /* the checker's own, as in docs/results.md; or NULL */
};

struct grade {
    const struct lab *lab;
    char *submission;
    char *path;     /* of the file that was read; the one text that is left as it came */
    char *withheld; /* why no grade could be given, which is not a zero; or NULL */
    GArray *marks;  /* one for each of the lab's tests, or none if it is withheld */
};

struct grade *grade_new(const struct lab *lab);
struct grade *grade_withheld(const struct lab *lab, const char *why);
void grade_free(struct grade *grade);

/* Adds a printable copy of the next test's mark. */
void grade_add(struct grade *grade, const struct mark *mark);
void mark_clear(struct mark *mark);
/* Reads a checker's report. Gives NULL if there is none, or it is not JSON. */
struct document *mark_parse_report(const char *report);

static inline const struct mark *grade_mark(const struct grade *grade, guint test)
{
    return &g_array_index(grade->marks, struct mark, test);
}

/* The index of the first test that fails, or the number of marks. */
guint grade_first_failure(const struct grade *grade);
double grade_test_score(const struct grade *grade, guint test);
double grade_score(const struct grade *grade);
const char *grade_summary(const struct grade *grade);

/* A worker sends a grade with a number, and the parent puts it at that index of `grades`. */
void grade_send(const struct grade *grade, guint index);
void grade_receive(const struct lab *lab, struct grade **grades, const void *message, size_t size);

#endif

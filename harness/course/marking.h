/*
 * One source file in, one grade out:
 *
 *     {"graded": true, "score", "max_score", "summary",
 *      "tests": [{"name", "title", "passed", "score", "max_score", "visibility", "summary",
 *                 "output", "results"}]}
 *
 * Its texts are printable. `results` are the check's own, as in docs/results.md.
 */
#ifndef WAKECHECK_COURSE_MARKING_H
#define WAKECHECK_COURSE_MARKING_H

#include "course/rubric.h"
#include "course/sandbox.h"

#include <jansson.h>

/* How the summary begins when the build fails. */
#define NOT_COMPILED "does not compile"

/* Builds and checks the lab's file in the sandbox's folder. An error means there is no grade. */
json_t *mark_folder(const struct lab *lab, const struct sandbox *sandbox, GError **error);

/* A zero, for something that cannot be a solution. */
json_t *mark_refused(const struct lab *lab, const char *summary, const char *output);

/* What stands in for a grade that could not be given. It has no score. */
json_t *mark_withheld(const char *why);

/*
 * Shows, with the starter in its folder, that this machine can build and check at all. On a slow
 * machine it raises the sandbox's CPU time in proportion.
 */
bool mark_control(const struct lab *lab, struct sandbox *sandbox, GError **error);

#endif

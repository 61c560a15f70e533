/* One source file in, one grade out. */
#ifndef WAKECHECK_COURSE_MARKING_H
#define WAKECHECK_COURSE_MARKING_H

#include "course/grade.h"
#include "course/sandbox.h"

/* How the summary begins when the build fails. */
#define NOT_COMPILED "does not compile"

/* Builds and checks the lab's file in the sandbox's folder. An error means there is no grade. */
struct grade *mark_folder(const struct lab *lab, const struct sandbox *sandbox, GError **error);

/* A zero, for something that cannot be a solution. */
struct grade *mark_refused(const struct lab *lab, const char *summary);

/*
 * Shows, with the starter in its folder, that this machine can build and check at all. On a slow
 * machine it raises the sandbox's CPU time in proportion.
 */
bool mark_control(const struct lab *lab, struct sandbox *sandbox, GError **error);

#endif

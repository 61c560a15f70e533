/* What an instructor gives out. Each is made whole or not at all, and replaces nothing. */
#ifndef WAKECHECK_COURSE_PUBLISH_H
#define WAKECHECK_COURSE_PUBLISH_H

#include "course/rubric.h"

#include <stdbool.h>

/* A folder with these labs, and without their answers. An empty folder may be there already. */
bool publish_handout(const GPtrArray *labs, const char *folder, GError **error);

/* Gradescope's zip for one lab. It holds this program and its libraries. */
bool publish_autograder(const struct lab *lab, const char *home, const char *zip, GError **error);

#endif

#ifndef WAKECHECK_COURSE_ANSWER_H
#define WAKECHECK_COURSE_ANSWER_H

#include "course/rubric.h"

/*
 * An answer is the rest of the one line that begins with the test's name and a colon. Gives what is
 * wrong with it, or NULL.
 */
char *check_answer(const struct test *test, const GString *source);

#endif

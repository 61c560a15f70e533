#ifndef WAKECHECK_COURSE_APART_H
#define WAKECHECK_COURSE_APART_H

#include <glib.h>
#include <jansson.h>

typedef json_t *task(void *data, GError **error);

/*
 * Does the task in a new process, and brings back its value or its error. A supervisor ends all of
 * its children, and this process may have inherited some from a shell.
 */
json_t *apart(task *work, void *data, GError **error);

#endif

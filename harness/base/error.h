/* Exit statuses, and the errors that carry them. */
#ifndef WAKECHECK_ERROR_H
#define WAKECHECK_ERROR_H

#include <glib.h>
#include <stdbool.h>

enum exit_status {
    STATUS_PASS = 0,
    STATUS_FINDING = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_INCOMPLETE = 3,
    STATUS_CANNOT_TRACE = 77,
    STATUS_FAULT = 99,
};

/* The code of an error in this domain is the status to exit with. */
#define WAKECHECK_ERROR g_quark_from_static_string("wakecheck")

/* Sets a bad-input error, and is false. */
#define bad_input(error, ...)                                                                      \
    (g_set_error(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, __VA_ARGS__), false)

#endif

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

/* Each sets an error, and is the value that the failing function returns. */
#define false_with(error, status, ...)                                                             \
    (g_set_error(error, WAKECHECK_ERROR, status, __VA_ARGS__), false)
#define null_with(error, status, ...)                                                              \
    (g_set_error(error, WAKECHECK_ERROR, status, __VA_ARGS__), NULL)
#define bad_input(error, ...) false_with(error, STATUS_BAD_INPUT, __VA_ARGS__)
#define harness_fault(error, ...) false_with(error, STATUS_FAULT, __VA_ARGS__)

#endif

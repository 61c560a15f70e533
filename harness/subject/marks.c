/* Speaks to the harness, and ends the process. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bare_syscall.h"
#include "runtime.h"

enum {
    MESSAGE_SIZE = 256
};

long mark(enum mark operation, long a, long b, long c)
{
    return bare_syscall(MARK_SYSCALL, operation, a, b, c);
}

void fault_of_descriptor(const char *kind, const char *message, int descriptor)
{
    if (mark(MARK_FAULT, (long)kind, (long)message, descriptor) == -ENOSYS)
        (void)fprintf(stderr, "%s: %s\n", kind, message);
    finish(EXIT_FAILURE);
}

__attribute__((format(printf, 2, 0))) static _Noreturn void
report(const char *kind, const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];

    sweep(false);
    (void)vsnprintf(message, sizeof message, format, arguments);
    fault_of_descriptor(kind, message, 0);
}

void fault(const char *kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(kind, format, arguments);
}

void expect(bool condition, const char *format, ...)
{
    va_list arguments;

    if (condition)
        return;
    va_start(arguments, format);
    report(MARK_EXPECTATION, format, arguments);
}

void expect_always(bool condition, const char *format, ...)
{
    va_list arguments;

    if (condition)
        return;
    va_start(arguments, format);
    report("contract", format, arguments);
}

void expect_error(int result, int error, const char *attempt)
{
    if (result != -error)
        fault(MARK_EXPECTATION, "%s gave %d, not -%s", attempt, result, strerrorname_np(error));
}

void give_up(const char *cause)
{
    (void)fprintf(stderr, "%s\n", cause);
    _exit(EXIT_BAD_INPUT);
}

void require(bool succeeded, const char *call)
{
    if (!succeeded) {
        perror(call);
        _exit(EXIT_BAD_INPUT);
    }
}

void finish(int status)
{
    mark(MARK_END, 0, 0, 0);
    _exit(status);
}

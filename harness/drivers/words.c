/* Reads the expectations that a user types. */
#include "drivers/program.h"

#include <string.h>

static bool expect_syscall(struct expectation *expectation, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);

    expectation->number = call_number(parts[0]);
    if (expectation->number < 0)
        return bad_input(error, "unknown system call '%s'", parts[0]);
    expectation->text = g_strdup(parts[1]);
    expectation->label = parts[1] ? g_strdup_printf("calls %s with \"%s\"", parts[0], parts[1])
                                  : g_strdup_printf("calls %s", parts[0]);
    return true;
}

static bool expect_exit(struct program *program, struct expectation *expectation, const char *text,
                        GError **error)
{
    gint64 status = 0;

    if (!g_ascii_string_to_signed(text, 10, 0, 255, &status, NULL))
        return bad_input(error, "'%s' is not an exit status from 0 to 255", text);
    for (int number = 1; number < NSIG; number++)
        if (program->signals & signal_bit(number))
            program->owed.endings[number] = (int)status;
    expectation->number = status;
    expectation->label = g_strdup_printf("exits with status %d", (int)status);
    return true;
}

bool program_expect(struct program *program, enum expectation_kind kind, const char *text,
                    GError **error)
{
    struct expectation *expectation = &program->owed.list[program->owed.count];

    if (program->owed.count == EXPECTATION_LIMIT)
        return bad_input(error, "there can be at most %d expectations", EXPECTATION_LIMIT);
    if (!text[0])
        return bad_input(error, "an expectation cannot be empty");
    program->owed.count++;
    expectation->kind = kind;
    if (kind == EXPECT_SYSCALL)
        return expect_syscall(expectation, text, error);
    if (kind == EXPECT_EXIT)
        return expect_exit(program, expectation, text, error);
    expectation->text = g_strdup(text);
    expectation->label =
        g_strdup_printf(kind == EXPECT_CALL ? "calls %s()" : "prints \"%s\"", text);
    return true;
}

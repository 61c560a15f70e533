/* Expectations as a user types them, and as a report shows them. */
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

static bool expect_exit(struct expectation *expectation, const char *text, GError **error)
{
    gint64 status = ANY_STATUS;

    if (g_ascii_strcasecmp(text, "any") != 0 &&
        !g_ascii_string_to_signed(text, 10, 0, 255, &status, NULL))
        return bad_input(error, "'%s' is not an exit status from 0 to 255, or `any`", text);
    expectation->number = status;
    expectation->label = status == ANY_STATUS
                             ? g_strdup("exits")
                             : g_strdup_printf("exits with status %d", (int)status);
    return true;
}

bool program_expect(struct expectations *owed, uint64_t signals, enum expectation_kind kind,
                    const char *text, GError **error)
{
    struct expectation *expectation = &owed->list[owed->count];

    if (owed->count == EXPECTATION_LIMIT)
        return bad_input(error, "there can be at most %d expectations", EXPECTATION_LIMIT);
    if (!text[0])
        return bad_input(error, "an expectation cannot be empty");
    owed->count++;
    expectation->kind = kind;
    expectation->signals = signals;
    if (kind == EXPECT_SYSCALL)
        return expect_syscall(expectation, text, error);
    if (kind == EXPECT_EXIT)
        return expect_exit(expectation, text, error);
    expectation->text = g_strdup(text);
    expectation->label =
        g_strdup_printf(kind == EXPECT_CALL ? "calls %s()" : "prints \"%s\"", text);
    return true;
}

static void add_phrase(GString *words, const char *joint, const char *phrase)
{
    g_string_append_printf(words, "%s%s", words->len ? joint : "", phrase);
}

static char *owed_words(const struct expectations *owed, int signal_number)
{
    GString *words = g_string_new(NULL);

    for (size_t i = 0; i < owed->count; i++)
        if (owed->list[i].signals & signal_bit(signal_number))
            add_phrase(words, " and ", owed->list[i].label);
    if (owed->no_survivors & signal_bit(signal_number))
        add_phrase(words, " and ", "leaves no process behind");
    return g_string_free(words, FALSE);
}

char *program_counted(const struct program *program)
{
    g_autoptr(GString) each = g_string_new(NULL);
    g_autofree char *first = NULL;
    GString *words = NULL;
    bool alike = true;

    for (int number = 1; number < NSIG; number++) {
        if (!(program->signals & signal_bit(number)))
            continue;
        g_autofree char *own = owed_words(&program->owed, number);
        g_autofree char *phrase =
            g_strdup_printf("%s: %s", signal_name(number), *own ? own : "nothing");

        add_phrase(each, "; ", phrase);
        first = first ? first : g_strdup(own);
        alike &= g_str_equal(first, own);
    }
    words = g_string_new(alike ? first : each->str);
    if (program->owed.reaps)
        add_phrase(words, alike ? " and " : "; ", "reaps each child");
    if (words->len == 0)
        g_string_append(words, "nothing");
    if (program->owed.allowed_delay > 0) {
        g_autofree char *delay = duration_text(program->owed.allowed_delay);

        g_string_append_printf(words, ", within %s", delay);
    }
    return g_string_free(words, FALSE);
}

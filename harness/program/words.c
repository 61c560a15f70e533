#include "program/words.h"
#include "kernel/kernel.h"

#include <string.h>

static int signal_by_name(const char *name)
{
    static const struct {
        const char *name;
        int number;
    } aliases[] = {{"IO", SIGIO}, {"IOT", SIGABRT}, {"CLD", SIGCHLD}};
    bool highest = g_str_has_prefix(name, "RTMAX");
    gint64 number = 0;

    if (highest || g_str_has_prefix(name, "RTMIN")) {
        const char *offset = name + strlen("RTMIN");
        int span = SIGRTMAX - SIGRTMIN;

        if (*offset && (!strchr("+-", *offset) ||
                        !g_ascii_string_to_signed(offset, 10, highest ? -span : 0,
                                                  highest ? 0 : span, &number, NULL)))
            return 0;
        return (highest ? SIGRTMAX : SIGRTMIN) + (int)number;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (strcmp(name, aliases[i].name) == 0)
            return aliases[i].number;
    for (int candidate = 1; candidate < SIGRTMIN; candidate++)
        if (g_strcmp0(sigabbrev_np(candidate), name) == 0)
            return candidate;
    return g_ascii_string_to_signed(name, 10, 1, SIGRTMAX, &number, NULL) ? (int)number : 0;
}

bool parse_signal(const char *text, int *signal_number, GError **error)
{
    g_autofree char *name = g_strstrip(g_ascii_strup(text, -1));

    *signal_number = signal_by_name(name + (g_str_has_prefix(name, "SIG") ? strlen("SIG") : 0));
    if (*signal_number == 0)
        return bad_input(error, "unknown signal '%s'; write it as TERM, sigterm, 15 or RTMIN+1",
                         text);
    if (*signal_number == SIGKILL || *signal_number == SIGSTOP ||
        (*signal_number > SIGSYS && *signal_number < SIGRTMIN))
        return bad_input(error, "no program can take charge of signal '%s'", text);
    return true;
}

bool parse_duration(const char *text, int64_t *nanoseconds, GError **error)
{
    static const struct {
        const char *name;
        double length;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6},   {"s", 1e9},
                 {"", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit = NULL;
    double count = g_ascii_strtod(text, &unit);

    for (size_t i = 0; unit != text && i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) == 0 && count >= 0 &&
            count * units[i].length <= 24 * 3600e9) {
            *nanoseconds = (int64_t)(count * units[i].length);
            return true;
        }
    }
    return bad_input(error, "'%s' is not a delay; write it as 200ms or 1.5s, of at most 24h", text);
}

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
            program->endings[number] = (int)status;
    expectation->number = status;
    expectation->label = g_strdup_printf("exits with status %d", (int)status);
    return true;
}

bool program_expect(struct program *program, enum expectation_kind kind, const char *text,
                    GError **error)
{
    struct expectation *expectation = &program->expectations[program->expectation_count];

    if (program->expectation_count == EXPECTATION_LIMIT)
        return bad_input(error, "there can be at most %d expectations", EXPECTATION_LIMIT);
    if (!text[0])
        return bad_input(error, "an expectation cannot be empty");
    program->expectation_count++;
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

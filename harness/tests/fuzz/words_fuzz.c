/* What a user types for `exec` is refused, or else gives a value in range. */
#include "base/time.h"
#include "drivers/program.h"
#include "tests/fuzz/fuzz.h"

#include <signal.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    struct expectations owed = {0};
    int64_t nanoseconds;
    int number;

    if (parse_signal(text, &number, NULL))
        g_assert_true(number > 0 && number <= SIGRTMAX && number != SIGKILL && number != SIGSTOP);
    if (parse_duration(text, &nanoseconds, NULL))
        g_assert_true(nanoseconds >= 0);
    for (enum expectation_kind kind = EXPECT_OUTPUT; kind <= EXPECT_EXIT; kind++)
        if (program_expect(&owed, signal_bit(SIGHUP), kind, text, NULL))
            g_assert_nonnull(owed.list[owed.count - 1].label);
    for (size_t i = 0; i < owed.count; i++) {
        g_free(owed.list[i].text);
        g_free(owed.list[i].label);
    }
    return 0;
}

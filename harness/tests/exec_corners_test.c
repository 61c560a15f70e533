/* The models of system calls keep to the small print of the man pages. */
#include "tests/support/programs.h"

#include <unistd.h>

#define EXITS "--signal=USR1", "--expect-exit=0"
#define HANDLED_SOON HANDLED, "--allow-delay=200ms"

struct corner {
    const char *story;
    const char *options[7];
};

static struct outcome exec_corner(const struct corner *corner, const char *twin)
{
    return exec_words(corner->options, WORDS(program("corners_%s", twin), corner->story));
}

static const struct corner sleepers[] = {
    {"close-read", {EXITS}},  {"close-poll", {EXITS}},        {"edit-poll", {EXITS}},
    {"edit-select", {EXITS}}, {"edit-sigwait", {EXITS}},      {"edit-flags", {EXITS}},
    {"futex", {EXITS}},       {"clock-tick", {HANDLED_SOON}}, {"socket-tick", {HANDLED_SOON}},
    {"dup-read", {EXITS}},    {"dup-poll", {EXITS}},          {"dup-select", {EXITS}},
};

START_TEST(a_sleep_ends_only_for_what_would_end_it_in_the_kernel)
{
    assert_undecided(exec_corner(&sleepers[_i], "bug"), 2, "asleep for ever");
    assert_verdict(exec_corner(&sleepers[_i], "ok"), NULL);
}
END_TEST

static const struct corner promises[] = {
    {"transfer", {HANDLED}},
    {"cut-write", {HANDLED}},
    {"close-both", {HANDLED}},
    {"overrun", {HANDLED}},
    {"exec-timer", {HANDLED}},
    {"no-zombies", {"--expect-reaped"}},
    {"zeros", {HANDLED}},
    {"connect", {HANDLED}},
    {"bare-call", {HANDLED}},
    {"guarded", {HANDLED}},
    {"patch", {HANDLED}},
    {"flags", {HANDLED}},
    {"mangled", {"--signal=USR1", "--expect-call=rotate_logs"}},
    {"first-exits", {"--signal=USR1", "--expect-call=write"}},
};

START_TEST(a_program_may_rely_on_what_the_kernel_promises)
{
    assert_verdict(exec_words(promises[_i].options, WORDS(program("promises"), promises[_i].story)),
                   NULL);
}
END_TEST

static const struct {
    struct corner corner;
    const char *kind;
} findings[] = {
    {{"late-block", {HANDLED}}, "crash"},
    {{"undrained", {HANDLED}}, "busy-loop"},
    {{"relock", {EXITS}}, "deadlock"},
};

START_TEST(only_the_faulty_twin_fails)
{
    assert_verdict(exec_corner(&findings[_i].corner, "bug"), findings[_i].kind);
    assert_verdict(exec_corner(&findings[_i].corner, "ok"), NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sleep_ends_only_for_what_would_end_it_in_the_kernel, 0,
                        G_N_ELEMENTS(sleepers));
    tcase_add_loop_test(tests, a_program_may_rely_on_what_the_kernel_promises, 0,
                        G_N_ELEMENTS(promises));
    tcase_add_loop_test(tests, only_the_faulty_twin_fails, 0, G_N_ELEMENTS(findings));
}

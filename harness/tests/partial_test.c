/* Loops that have only some operations, or keep only part of a promise. */
#include "tests/support/support.h"

/* Runs a copy of a bundled loop's table, after `change` has edited it as `table`. */
static struct outcome run_part_of(const char *loop, const char *change, const char *scenario)
{
    g_autofree char *module = g_strdup_printf("lib/wakecheck/loops/%s.so", loop);
    g_autofree char *source =
        g_strdup_printf("#include <dlfcn.h>\n"
                        "#include <wakeloop.h>\n"
                        "struct wakeloop_ops table __asm__(\"wakeloop_module\");\n"
                        "__attribute__((constructor)) static void copy(void) {\n"
                        "    table = *(struct wakeloop_ops *)dlsym(dlopen(\"%s\", RTLD_NOW), "
                        "\"wakeloop_module\");\n"
                        "    %s;\n"
                        "}\n",
                        built(module), change);

    return wakecheck("run", scratch_file("part.c", source), "--scenario", scenario, "--strict");
}

#define NO_SIGNALS "table.watch_signal = 0"
#define ONLY(part) "table.promises = WAKELOOP_" #part

static const struct {
    const char *loop, *change, *scenario;
    int status;
    const char *text;
} cases[] = {
    {"eventfd", NO_SIGNALS, "idle-signal", 2, "has no watch_signal"},
    {"eventfd", NO_SIGNALS, "destroy-during-wake", 0, "PASS"},
    {"eventfd", NO_SIGNALS, "stop-from-handler", 0, "PASS"},
    {"broken/stop-without-wake", NO_SIGNALS, "stop-from-handler", 1, "lost-wakeup"},
    {"broken/default-not-restored", ONLY(RESTORES_MASK), "state-restored", 0, "PASS"},
    {"broken/default-not-restored", ONLY(RESTORES_ACTIONS), "state-restored", 1, "state-leak"},
    {"broken/mask-left-blocked", ONLY(RESTORES_MASK), "state-restored", 1, "state-leak"},
    {"pipe", ONLY(FREES_MEMORY), "state-restored", 2, "RESTORES_MASK or WAKELOOP_RESTORES_ACTIONS"},
    {"signalfd", "table.before_exec = 0", "exec-child", 1, "left blocked"},
};

START_TEST(a_loop_is_checked_on_what_it_has)
{
    struct outcome outcome = run_part_of(cases[_i].loop, cases[_i].change, cases[_i].scenario);

    assert_status(outcome, cases[_i].status);
    assert_contains(outcome.out, cases[_i].text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_loop_is_checked_on_what_it_has, 0, G_N_ELEMENTS(cases));
}

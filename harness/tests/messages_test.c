/* What a scenario's findings say about lateness and leaks. */
#include "tests/support/searches.h"
#include "tests/support/support.h"

static const json_t *finding_in(const char *loop, const char *scenario, const char *kind)
{
    struct outcome outcome = wakecheck("run", loop, "--scenario", scenario, "--format", "json");

    assert_status(outcome, 1);
    return finding_of(json_array_get(field_of(outcome.json, "results"), 0), kind);
}

/* The timers are 40 ms apart, and the hidden one expires with the next. */
START_TEST(lateness_counts_from_the_deadline)
{
    const json_t *finding =
        finding_in("broken/removal-only-sifts-down", "timer-removed", "late-wakeup");

    ck_assert(g_regex_match_simple(", 4[01](\\.\\d)? ms late", text_of(finding, "message"), 0, 0));
}
END_TEST

START_TEST(a_leaked_descriptor_is_named_and_placed_where_it_was_opened)
{
    const json_t *finding = finding_in("broken/pipe-across-exec", "exec-unannounced", "state-leak");

    assert_contains(text_of(finding, "message"), "it is a pipe, from pipe2() at ");
    ck_assert_str_eq(text_of(finding, "function"), "open_pipe");
}
END_TEST

/* The pipe loop, with an allocation that is never freed in each of run and watch_wake. */
static struct outcome run_allocating(const char *condition)
{
    g_autofree char *source = g_strdup_printf(
        "#include <dlfcn.h>\n"
        "#include <stdlib.h>\n"
        "#include \"wakeloop.h\"\n"
        "#define KEEP static void *volatile kept; if (%s) kept = malloc(1)\n"
        "static const struct wakeloop_ops *real;\n"
        "static int run(struct wakeloop *loop) { KEEP; return real->run(loop); }\n"
        "static int watch(struct wakeloop *loop, wakeloop_callback *callback, void *data,\n"
        "                 struct wakeloop_watcher **watcher)\n"
        "{ KEEP; return real->watch_wake(loop, callback, data, watcher); }\n"
        "struct wakeloop_ops table __asm__(\"wakeloop_module\");\n"
        "__attribute__((constructor)) static void wrap(void) {\n"
        "    real = dlsym(dlopen(\"%s\", RTLD_NOW), \"wakeloop_module\");\n"
        "    table = *real, table.run = run, table.watch_wake = watch;\n"
        "}\n",
        condition, built("lib/wakecheck/loops/pipe.so"));

    ck_assert(g_file_set_contents(scratch("keeps.c"), source, -1, NULL));
    return wakecheck("run", scratch("keeps.c"), "--scenario", "merged-wakes");
}

START_TEST(what_is_allocated_once_is_no_leak)
{
    assert_status(run_allocating("!kept"), 0);
    assert_contains(run_allocating("1").out, "leaves 2 of the loop's allocations unfreed");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, lateness_counts_from_the_deadline);
    tcase_add_test(tests, a_leaked_descriptor_is_named_and_placed_where_it_was_opened);
    tcase_add_test(tests, what_is_allocated_once_is_no_leak);
}

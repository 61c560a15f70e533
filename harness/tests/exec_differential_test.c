/*
 * Random calls give the same answers under the harness as on the kernel alone.
 * WAKECHECK_TEST_SEEDS says how many sequences to try.
 */
#include "tests/support/programs.h"

enum {
    SEEDS = 8
};

START_TEST(the_model_answers_as_the_kernel_does)
{
    g_autofree char *seed = g_strdup_printf("%d", _i);
    const char *path = program("random_calls");
    g_auto(GStrv) native = NULL;
    g_auto(GStrv) modelled = NULL;

    assert_status(run_command(path, seed, scratch("native")), 0);
    /* The program ends before any signal is due, so the verdict is of no interest. */
    exec(HANDLED, "--no-isolation", "-j", "1", "--", path, seed, scratch("modelled"));
    native = g_strsplit(file_text(scratch("native")), "\n", -1);
    modelled = g_strsplit(file_text(scratch("modelled")), "\n", -1);
    /* The choices for a call, in brackets, end the line before it. */
    for (size_t i = 0; native[i]; i++)
        ck_assert_msg(g_strcmp0(native[i], modelled[i]) == 0,
                      "seed %s, line %zu, after '%s': Linux gives '%s', and the harness '%s'", seed,
                      i + 1, i ? native[i - 1] : "", native[i], modelled[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    const char *seeds = g_getenv("WAKECHECK_TEST_SEEDS");

    tcase_add_loop_test(tests, the_model_answers_as_the_kernel_does, 0,
                        seeds ? (int)g_ascii_strtoll(seeds, NULL, 10) : SEEDS);
}

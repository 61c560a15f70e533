/* `wakecheck bisect`, and its recipe in docs/ci.md. */
#include "tests/support/support.h"

#include <unistd.h>

#define RACY_LOOP "harness/tests/loops/racy.c"
#define IDLE "--scenario", "idle-signal", "-j1"

/* Between the sound commit and the faulty one lies one that does not compile. */
static const char history[] =
    "git init -q . && git config user.name nobody && git config user.email nobody@localhost\n"
    "commit() { echo \"$2\" | cat - racy.c >my_loop.c; git add my_loop.c; git commit -qm $1; }\n"
    "commit first '#define CLOSE_THE_RACE 1' && git tag v1.0\n"
    "commit second '#define CLOSE_THE_RACE 3'\n"
    "commit unbuildable '#error'\n"
    "commit sound '#define CLOSE_THE_RACE 2'\n"
    "commit culprit '' && git tag culprit\n";

START_TEST(the_recipe_blames_the_fault_and_not_a_broken_build)
{
    const char *start = strstr(file_text("docs/ci.md"), "```sh\n") + strlen("```sh\n");
    g_autofree char *script = g_strdup_printf("%s%.*s", history, (int)strcspn(start, "`"), start);
    g_autofree char *path = g_strconcat(built("."), ":", g_getenv("PATH"), NULL);

    scratch_file("racy.c", file_text(RACY_LOOP));
    ck_assert_int_eq(chdir(scratch(".")), 0);

    struct outcome outcome =
        run_command("env", "-i", g_strconcat("PATH=", path, NULL), "sh", "-ec", script);
    g_autofree char *verdict =
        g_strconcat(g_strchomp(run_command("git", "--git-dir=.git", "rev-parse", "culprit").out),
                    " is the first bad commit", NULL);
    assert_status(outcome, 0);
    assert_contains(outcome.err, "git will skip it");
    assert_contains(outcome.out, verdict);
}
END_TEST

START_TEST(only_a_verdict_is_good_or_bad)
{
    assert_status(wakecheck("bisect", "--fix", "run", "pipe", IDLE), 1);
    assert_status(wakecheck("bisect", "--fix", "run", RACY_LOOP, IDLE), 0);
    assert_status(wakecheck("bisect", "run", "pipe", IDLE, "--budget=1e-9"), 125);
    assert_status(wakecheck("bisect", "run", RACY_LOOP, "--scenario=timer-order", IDLE, "--depth=0",
                            "--strict"),
                  125);
    assert_status(wakecheck("bisect", "test", "--", "./absent", "-x"), 125);
}
END_TEST

START_TEST(a_mistake_in_the_command_stops_git)
{
    assert_status(wakecheck("bisect"), 128);
    assert_status(wakecheck("bisect", "--fox", "run"), 128);
    assert_status(wakecheck("bisect", "run", "--depth=many"), 128);
    assert_status(wakecheck("bisect", "run", "pipe", "--scenario=idle-sgnal"), 128);
    assert_status(wakecheck("bisect", "run", "pipe", IDLE, "--baseline=absent.json"), 128);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_recipe_blames_the_fault_and_not_a_broken_build);
    tcase_add_test(tests, only_a_verdict_is_good_or_bad);
    tcase_add_test(tests, a_mistake_in_the_command_stops_git);
}

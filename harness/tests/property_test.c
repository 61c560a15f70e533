/*
 * On small random programs, the reduced search says exactly what the unreduced one does.
 * WAKECHECK_TEST_SEEDS=N tries more of them, and WAKECHECK_TEST_SEED=N starts at another.
 */
#include "tests/support/searches.h"
#include "tests/support/support.h"

#include <stdlib.h>

/* A seed's remainder chooses its shape. */
static const struct shape {
    bool has_rival, has_signal, is_loop;
    int length; /* of each thread's code, in statements, at most */
} shapes[] = {
    {false, true, false, 6},
    {true, false, false, 5},
    {false, true, true, 2},
    {true, true, false, 2},
};

/* Each @ is a cell, and each # a small number. */
static const char *const statements[] = {
    "@ = #;",
    "@ = #;",
    "@ = @;",
    "@ = @;",
    "@ += 1;",
    "if (@) @ = #;",
    "if (!@) @ = #;",
    "if (@ == #) @ += 2; else @ = #;",
    "shared.both = 0x#0#;",
    "shared.c = shared.both >> 7;",
    "__atomic_fetch_add(&@, 1, __ATOMIC_SEQ_CST);",
    "put(&@);",
    "take(&@);",
    "change_mask(SIG_BLOCK); @ = @; change_mask(SIG_UNBLOCK);",
};

enum {
    HANDLER_STATEMENTS = G_N_ELEMENTS(statements) - 1, /* unblocking would let it nest */
    QUICK_SEEDS = 8,
    TEETH_SEEDS = 24
};

static void add_text(GString *code, GRand *random, const char *pattern)
{
    for (g_string_append(code, "    "); *pattern; pattern++) {
        if (*pattern == '@')
            g_string_append_printf(code, "shared.%c", g_rand_int_range(random, 'a', 'd'));
        else if (*pattern == '#')
            g_string_append_printf(code, "%d", g_rand_int_range(random, 0, 3));
        else
            g_string_append_c(code, *pattern);
    }
    g_string_append_c(code, '\n');
}

static void add_statements(GString *code, GRand *random, int most, int choices)
{
    for (int count = g_rand_int_range(random, (most + 1) / 2, most + 1); count > 0; count--)
        add_text(code, random, statements[g_rand_int_range(random, 0, choices)]);
}

/* Two steps whose order matters; it is the right one three times in four. */
static void add_pair(GString *code, GRand *random, const char *first, const char *second)
{
    bool right = g_rand_int_range(random, 0, 4) > 0;

    add_text(code, random, right ? first : second);
    add_text(code, random, right ? second : first);
}

static char *generate(unsigned seed)
{
    const struct shape *shape = &shapes[seed % G_N_ELEMENTS(shapes)];
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *code = g_string_new("#include \"tests/subjects/generated.h\"\n");

    g_string_append(code, "static void handler(int signal_number) {\n");
    add_statements(code, random, MIN(shape->length, 3), HANDLER_STATEMENTS);
    if (shape->is_loop)
        add_pair(code, random, "flag = 1;", "put(&@);");
    g_string_append(code, "}\nstatic void rival(void) {\n");
    add_statements(code, random, shape->length, G_N_ELEMENTS(statements));
    g_string_append(code, "}\nstatic void body(void) {\n");
    g_string_append(code, shape->is_loop ? "for (;;) {\n" : "{\n");
    add_statements(code, random, shape->length, G_N_ELEMENTS(statements));
    if (shape->is_loop) {
        add_pair(code, random, "take(&@);", "if (flag) {\n    flag = 0;\n    react();\n    }");
        add_text(code, random, "wait_for_pipe();");
    }
    g_string_append_printf(code, "}}\nint main(void) { return run_generated(%d, %d, %d, %u); }\n",
                           shape->has_rival, shape->has_signal, shape->is_loop,
                           g_rand_int(random) | 1);
    return g_string_free(code, FALSE);
}

static struct job *generated_job(unsigned seed)
{
    g_autofree char *name = g_strdup_printf("seed-%u", seed);
    g_autofree char *file = g_strconcat(name, ".c", NULL);
    g_autofree char *code = generate(seed);

    if (g_getenv("WAKECHECK_TEST_SEED"))
        g_print("/* %s */\n%s", name, code);
    assert_status(run_command("cc", "-O1", "-g", "-D_GNU_SOURCE", "-Iharness", "-pthread", "-o",
                              scratch(name), scratch_file(file, code)),
                  0);
    return bare_job(scratch(name), name);
}

START_TEST(reduction_changes_nothing)
{
    const struct job *job = generated_job(_i);

    for (int depth = 1; depth <= 2; depth++) {
        const json_t *full = search_result(job, depth, false);

        ck_assert_str_eq(text_of(full, "reason"), "");
        assert_agree(search_result(job, depth, true), full);
    }
}
END_TEST

/* Agreement would mean little if every program passed, or if nothing were ever reduced. */
START_TEST(the_programs_are_varied)
{
    int passed = 0;
    int raced = 0;
    json_int_t runs = 0;
    json_int_t schedules = 0;

    for (unsigned seed = 0; seed < TEETH_SEEDS; seed++) {
        const struct job *job = generated_job(seed);
        const json_t *result = search_result(job, 1, true);

        assert_agree(result, search_result(job, 1, false));
        passed += g_str_equal(text_of(result, "verdict"), "pass");
        raced += json_array_size(field_of(result, "failing")) > 0;
        runs += number_of(result, "runs");
        schedules += number_of(result, "schedules");
    }
    ck_assert_int_ge(passed, TEETH_SEEDS / 6);
    ck_assert_int_ge(raced, TEETH_SEEDS / 6);
    ck_assert_int_lt(2 * runs, schedules);
}
END_TEST

static int setting(const char *name, int usual)
{
    return g_getenv(name) ? (int)strtol(g_getenv(name), NULL, 10) : usual;
}

void add_tests(TCase *tests)
{
    int first = setting("WAKECHECK_TEST_SEED", 0);

    tcase_add_loop_test(tests, reduction_changes_nothing, first,
                        first + setting("WAKECHECK_TEST_SEEDS", QUICK_SEEDS));
    if (first == 0)
        tcase_add_test(tests, the_programs_are_varied);
}

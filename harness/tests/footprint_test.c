/* Which instructions commute with a timed event. */
#include "run/footprint.h"
#include "tests/support/support.h"

static struct point load(uint64_t address, unsigned size)
{
    return (struct point){.read = address, .read_size = size};
}

static struct point store(uint64_t address, unsigned size)
{
    return (struct point){.write = address, .write_size = size};
}

static bool commutes(const struct footprint *footprint, struct point point)
{
    return footprint_commutes(footprint, &point);
}

enum {
    BASE = 0x7000,
    SPACE = 2048
};

static bool any(const bool *bytes, size_t start, size_t size)
{
    return memchr(bytes + start, true, size);
}

/* Odd seeds add long ranges, which may be overestimated but never underestimated. */
START_TEST(conflicts_are_those_of_a_map_of_bytes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    bool touched[2 * SPACE] = {false};
    bool written[2 * SPACE] = {false};
    bool exact = _i % 2 == 0;
    struct footprint footprint;

    footprint_init(&footprint);
    for (int i = 0; i < (exact ? 30 : 5); i++) {
        int start = g_rand_int_range(random, 0, SPACE);
        int size = g_rand_int_range(random, 0, exact ? 34 : 600);
        bool writes = g_rand_boolean(random);

        footprint_add(&footprint, (struct range){BASE + start, size}, writes);
        memset(touched + start, true, size);
        memset(written + start, true, writes ? size : 0);
    }
    for (unsigned start = 0; start < SPACE; start++) {
        for (unsigned size = 1; size <= 64; size *= 2) {
            bool loads = commutes(&footprint, load(BASE + start, size));
            bool stores = commutes(&footprint, store(BASE + start, size));

            if (stores == any(touched, start, size) ||
                (loads == any(written, start, size) && (exact || loads)))
                ck_abort_msg("wrong for %u bytes at %u", size, start);
        }
    }
    footprint_clear(&footprint);
}
END_TEST

START_TEST(the_unknown_conflicts_until_reset)
{
    struct footprint footprint;

    footprint_init(&footprint);
    ck_assert(!commutes(&footprint, (struct point){.flags = POINT_BARRIER}));
    footprint.reads_all = true;
    ck_assert(commutes(&footprint, load(BASE, 1)) && !commutes(&footprint, store(BASE, 1)));
    footprint.writes_all = true;
    ck_assert(commutes(&footprint, (struct point){0}) && !commutes(&footprint, load(BASE, 1)));
    footprint.reads_registers = true;
    ck_assert(!commutes(&footprint, (struct point){0}));
    footprint_add(&footprint, (struct range){BASE, 1}, true);
    footprint_add(&footprint, (struct range){BASE, SPACE}, true);
    footprint_reset(&footprint);
    ck_assert(commutes(&footprint, store(BASE, 8)));
    footprint_clear(&footprint);
}
END_TEST

START_TEST(a_length_from_the_subject_cannot_wrap_around)
{
    struct footprint footprint;

    footprint_init(&footprint);
    footprint_add(&footprint, (struct range){BASE, UINT64_MAX}, true);
    ck_assert(!commutes(&footprint, load(BASE + SPACE, 1)));
    ck_assert(commutes(&footprint, load(BASE - 1, 1)));
    footprint_clear(&footprint);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, conflicts_are_those_of_a_map_of_bytes, 0, 20);
    tcase_add_test(tests, the_unknown_conflicts_until_reset);
    tcase_add_test(tests, a_length_from_the_subject_cannot_wrap_around);
}

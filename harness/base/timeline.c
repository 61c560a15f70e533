#include "base/timeline.h"

enum {
    LONGEST_CYCLE = 12,
    LEAST_FOLDED = 3 /* rows; fewer are quicker to read than a note about them */
};

const char *const role_names[ROLES] = {
    [ROLE_STEP] = "step", [ROLE_TIMED] = "timed", [ROLE_FAULT] = "fault", [ROLE_GAP] = "gap"};

static void clear_row(void *data)
{
    struct row *row = data;

    g_free(row->lane);
    g_free(row->text);
    g_strfreev(row->owed);
}

GArray *timeline_new(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));

    g_array_set_clear_func(rows, clear_row);
    return rows;
}

static bool same_step(const struct row *one, const struct row *other)
{
    return one->role == ROLE_STEP && other->role == ROLE_STEP &&
           g_str_equal(one->lane, other->lane) && g_str_equal(one->text, other->text) &&
           one->mask == other->mask && one->pending == other->pending &&
           g_strv_equal((const char **)one->owed, (const char **)other->owed);
}

/* How often the `length` rows from `first` come again at once. A fault keeps the row before it. */
static size_t count_repeats(const GArray *rows, size_t first, size_t length)
{
    const struct row *row = &g_array_index(rows, struct row, first);
    size_t same = 0;

    while (first + length + same + 1 < rows->len && row[length + same + 1].role != ROLE_FAULT &&
           same_step(&row[same], &row[length + same]))
        same++;
    return same / length;
}

void timeline_fold(GArray *rows)
{
    for (size_t first = 0; first < rows->len; first++) {
        for (size_t length = 1; length <= LONGEST_CYCLE; length++) {
            size_t repeats = count_repeats(rows, first, length);

            if (repeats < 2 || repeats * length < LEAST_FOLDED)
                continue;
            struct row gap = g_array_index(rows, struct row, first + length - 1);

            gap.role = ROLE_GAP;
            gap.lane = g_strdup(gap.lane);
            gap.owed = g_strdupv(gap.owed);
            gap.text = length == 1 ? g_strdup_printf("... %zu more times", repeats)
                                   : g_strdup_printf("... the %zu rows above, %zu more times",
                                                     length, repeats);
            g_array_remove_range(rows, first + length, repeats * length);
            g_array_insert_val(rows, first + length, gap);
            break;
        }
    }
}

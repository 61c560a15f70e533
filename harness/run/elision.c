#include "run/elision.h"

static bool owes(const GArray *rows, size_t index, const char *name)
{
    return g_strv_contains((const char **)g_array_index(rows, struct row, index).owed, name);
}

/* Whether something becomes owed at this row, and has been owed ever since. */
static bool opens_unpaid_debt(const GArray *rows, size_t index)
{
    for (char **name = g_array_index(rows, struct row, index).owed; *name; name++) {
        size_t end = index;

        if (index > 0 && owes(rows, index - 1, *name))
            continue;
        while (end < rows->len && owes(rows, end, *name))
            end++;
        if (end == rows->len)
            return true;
    }
    return false;
}

/* Leaves `most` rows after the gap. The gap takes on the state of the last row that it hides. */
static void trim_tail(struct elision *elision, GArray *rows, size_t most)
{
    for (size_t oldest; (oldest = elision->kept + elision->gap) + most < rows->len;) {
        struct row *row = &g_array_index(rows, struct row, oldest);

        /* This may be the signal that gets lost. Its debt shows on its own row or on the next. */
        if (opens_unpaid_debt(rows, oldest) || opens_unpaid_debt(rows, oldest + 1)) {
            elision->kept = oldest + 1;
            elision->gap = false;
            continue;
        }
        g_free(row->lane);
        g_free(row->text);
        row->lane = g_strdup("kernel");
        row->text = g_strdup("...");
        row->role = ROLE_GAP;
        if (elision->gap)
            g_array_remove_index(rows, elision->kept);
        elision->gap = true;
    }
}

void elision_append(struct elision *elision, GArray *rows, struct row row)
{
    /* The rows after a gap were kept in case the run ended there. An event needs fewer. */
    if (elision->gap && (row.role == ROLE_TIMED || elision->credit > 0))
        trim_tail(elision, rows, CONTEXT_ROWS);
    g_array_append_val(rows, row);
    if (row.role != ROLE_STEP || elision->credit > 0) {
        elision->credit = row.role != ROLE_STEP ? CONTEXT_ROWS : elision->credit - 1;
        elision->kept = rows->len;
        elision->gap = false;
    } else if (rows->len - elision->kept > TAIL_ROWS) {
        trim_tail(elision, rows, TAIL_ROWS - 1);
    }
}

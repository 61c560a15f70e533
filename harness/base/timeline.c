#include "base/timeline.h"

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

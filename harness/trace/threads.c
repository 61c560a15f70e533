#include "trace/internal.h"

bool threads_omit_polling(GPtrArray *entries)
{
    g_autoptr(GHashTable) polling = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        void *thread = GINT_TO_POINTER(entry->thread);

        if (marks_operation(entry) == MARK_AWAIT_REST) {
            g_hash_table_add(polling, thread);
        } else if (g_hash_table_contains(polling, thread)) {
            if (entry->result && entry_is_call(entry, NAMES("nanosleep", "clock_nanosleep")) &&
                entry_mentions(entry, "{tv_sec=0, tv_nsec=0}"))
                g_hash_table_remove(polling, thread);
            entry_rewrite(entry, ENTRY_OMITTED, NULL);
        }
    }
    return g_hash_table_size(polling) > 0;
}

static int compare_ranks(const void *left, const void *right, void *ranks)
{
    const struct entry *one = *(struct entry *const *)left;
    const struct entry *other = *(struct entry *const *)right;

    return GPOINTER_TO_INT(g_hash_table_lookup(ranks, GINT_TO_POINTER(one->thread))) -
           GPOINTER_TO_INT(g_hash_table_lookup(ranks, GINT_TO_POINTER(other->thread)));
}

void threads_separate(GPtrArray *entries)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    int rank = 0;

    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];

        if (entry_is_clone(entry) && log_number(entry->result) > 0)
            g_hash_table_insert(ranks, GINT_TO_POINTER(log_number(entry->result)),
                                GINT_TO_POINTER(++rank));
        /* strace writes this some time after the thread has gone. */
        if (entry->kind == ENTRY_EXIT &&
            g_hash_table_contains(ranks, GINT_TO_POINTER(entry->thread)))
            entry_rewrite(entry, ENTRY_OMITTED, NULL);
    }
    g_ptr_array_sort_with_data(entries, compare_ranks, ranks); /* stable */
}

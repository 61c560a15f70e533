#include "run/order.h"

enum {
    WORD = 8,
    LONGEST_RANGE = 1 << 16,

    /* What is kept for a word, beside the number of its thread plus one. */
    THREAD_BITS = 0xffff,
    SEVERAL = THREAD_BITS,
    WRITTEN = 1 << 16,
};

void order_reset(struct order *order, bool followed)
{
    g_clear_pointer(&order->words, g_hash_table_unref);
    *order = (struct order){.matters = !followed,
                            .thread = -1,
                            .words = followed ? g_hash_table_new(NULL, NULL) : NULL};
}

/* False once there is nothing more to learn. A thread that moves twice has waited for another. */
static bool follow(struct order *order, int thread)
{
    if (!order->matters && thread != order->thread) {
        order->matters = order->moved[thread];
        order->moved[thread] = true;
        order->thread = thread;
        objects_add(&order->earlier, &order->latest);
        order->latest = (struct objects){0};
    }
    return !order->matters;
}

void order_note_access(struct order *order, int thread, struct range range, bool written)
{
    order->matters |= range.size > LONGEST_RANGE;
    for (uint64_t word = range.address / WORD;
         range.size > 0 && follow(order, thread) && word <= (range.address + range.size - 1) / WORD;
         word++) {
        unsigned known =
            GPOINTER_TO_UINT(g_hash_table_lookup(order->words, GSIZE_TO_POINTER(word)));
        bool is_own = !known || (int)(known & THREAD_BITS) == thread + 1;
        unsigned now = (is_own ? thread + 1 : SEVERAL) | (written ? WRITTEN : known & WRITTEN);

        order->matters = now == (SEVERAL | WRITTEN);
        if (now != known)
            g_hash_table_insert(order->words, GSIZE_TO_POINTER(word), GUINT_TO_POINTER(now));
    }
}

void order_note_objects(struct order *order, int thread, const struct objects *objects)
{
    if (!follow(order, thread))
        return;
    objects_add(&order->latest, objects);
    order->matters = objects_conflict(&order->earlier, objects);
}

/*
 * A switch lets every other thread run until it sleeps, and the thread that it names only goes
 * first. If those threads have nothing to do with each other, it makes no difference which one that
 * is. This finds out, so that one run can stand for a switch to each of them.
 */
#ifndef WAKECHECK_ORDER_H
#define WAKECHECK_ORDER_H

#include "machine/machine.h"

struct order {
    bool matters;
    bool moved[THREAD_LIMIT];

    /* Private. */
    int thread;                     /* that moved last */
    struct objects earlier, latest; /* of the threads before that one, and its own */
    GHashTable *words;              /* by address / 8: who has touched it, and how */
};

/* An order that is not `followed` is taken to matter, and holds no memory. */
void order_reset(struct order *order, bool followed);
void order_note_access(struct order *order, int thread, struct range range, bool written);
void order_note_objects(struct order *order, int thread, const struct objects *objects);

#endif

/*
 * The memory and the kernel objects that a timed event touches, from when it fires until the
 * instruction that it interrupted goes ahead. An instruction that shares no written byte with it
 * commutes with it.
 */
#ifndef WAKECHECK_FOOTPRINT_H
#define WAKECHECK_FOOTPRINT_H

#include "run/order.h"
#include "run/recording.h"

enum {
    UPDATE_LIMIT = 16
};

/* A store to bytes that had been read, and what they held before it. */
struct update {
    struct range range;
    uint64_t before;
};

struct footprint {
    bool reads_all, writes_all;
    bool reads_registers;   /* of the interrupted code, so that nothing commutes with it */
    struct objects objects; /* in the kernel */
    uint64_t pages[4];      /* a bit for each page among the words, by its number modulo 256 */
    GHashTable *words; /* by address / 8: a bit for each byte read, then for each byte written */
    GArray *areas;     /* ranges too long for that, taken as both read and written */
    struct update updates[UPDATE_LIMIT]; /* of the current run, not yet counted as written */
    size_t update_count;
    struct order order;
};

void footprint_init(struct footprint *footprint);
void footprint_clear(struct footprint *footprint);
void footprint_reset(struct footprint *footprint);

void footprint_add(struct footprint *footprint, struct range range, bool written);

/*
 * A handler often puts back what it changed, as it does with errno. The interrupted code cannot see
 * such a store, so it counts as a load. This adds a store, which may prove to be one of those.
 */
void footprint_add_store(struct footprint *footprint, const struct effect *effect);
/* Counts as written what has not been put back in `memory`, or with NULL all of it. */
void footprint_settle(struct footprint *footprint, struct memory *memory);

bool footprint_sees_store(const struct footprint *footprint, const struct point *point);
bool footprint_changes_load(const struct footprint *footprint, const struct point *point);

/* The first point from this one on that the summary of a folded chunk does not show to commute. */
size_t footprint_skip(const struct footprint *footprint, const struct recording *recording,
                      size_t point);

/* Whether it commutes with the system call that ends the stretch. */
bool footprint_passes_call(const struct footprint *footprint, const struct recording *recording,
                           const struct stretch *stretch);

static inline bool footprint_commutes(const struct footprint *footprint, const struct point *point)
{
    return !(point->flags & POINT_BARRIER) && !footprint->reads_registers &&
           !footprint_sees_store(footprint, point) && !footprint_changes_load(footprint, point);
}

#endif

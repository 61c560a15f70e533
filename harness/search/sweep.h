/* What the three parts of the sweep share. The top of sweep.c explains the method. */
#ifndef WAKECHECK_SWEEP_H
#define WAKECHECK_SWEEP_H

#include "search/explorer.h"

/* The extensions of one node by exactly `depth` more events. */
struct sweep {
    struct explorer *explorer;
    const struct node *node;
    int depth;
    GArray *windows;
    uint64_t schedules;
    struct footprint *footprint; /* of the class that is being swept */
    size_t *commutes_until; /* for a kept footprint: how far its class is known to reach; or NULL */
    GPtrArray *switches;    /* the runs that stand for other switches too; see switches.c */
};

struct trial {
    unsigned kinds; /* of the violations that the node does not have */
    uint64_t schedules;
};

static inline bool is_store(const struct recording *recording, size_t point)
{
    return recording_point(recording, point).write_size > 0;
}

static inline size_t last_point(const struct stretch *stretch)
{
    return stretch->first + stretch->count - 1;
}

/* sweep.c */
struct sweep sweep_begin(struct explorer *explorer, const struct node *node, int depth);
/* Turns the sweep's windows into findings, and frees them. */
void sweep_end(const struct sweep *sweep);
/* Empties the footprint, for a new class. */
void sweep_reset(struct sweep *sweep);
/* Runs the variant at one point, with all that lies below it, and adds to its footprint. */
struct trial sweep_try(const struct sweep *sweep, struct variant variant, size_t point);
/* Adds a class to the windows of each kind that it failed with. */
void sweep_note_class(struct sweep *sweep, struct variant variant, size_t first, size_t last,
                      unsigned kinds);

/* switches.c */
/* Begins a class with a new footprint, by a run or from what an earlier one has shown. */
struct trial switches_try(struct sweep *sweep, const struct stretch *stretch, struct action action,
                          size_t point);
void switches_forget(struct sweep *sweep);

/* classes.c */
/* The last point of the class that holds `point`, or `limit` if that comes first. */
size_t class_end(const struct sweep *sweep, struct variant variant, size_t point, size_t limit);
/* The same across calls, up to the end of `final`. Leaves `stretch` at the class's last point. */
size_t class_follow(const struct sweep *sweep, struct variant variant, size_t first,
                    const struct stretch **stretch, const struct stretch *final);
/* The last point at which the store at `store` can still be in the buffer. */
size_t class_last_buffered(const struct recording *recording, size_t store, struct action action);

/* edges.c: drops the windows that opened before `first`, and follows those open at `last`. */
void edges_settle(struct sweep *sweep, size_t first, size_t last);

#endif

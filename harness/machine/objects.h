/*
 * What a system call touches in the kernel. Two calls that share no object can be made in either
 * order, with the same results. Objects are lumped together, which costs runs and never a race.
 */
#ifndef WAKECHECK_OBJECTS_H
#define WAKECHECK_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

/* Bits for the objects that processes share. Those from 8 up stand for the offsets in files. */
enum {
    OBJECT_FILES = 1 << 0, /* their names, contents and status */
    OBJECT_SOCKETS = 1 << 1,
    OBJECT_ANONYMOUS = 1 << 2, /* eventfds, signalfds, timerfds and epoll sets */
    OBJECT_CLOCK = 1 << 3,
    OBJECT_FUTEXES = 1 << 4,
    OBJECT_PROCESSES = 1 << 5, /* who is alive, and their users, groups and limits */
    OBJECT_PIPES = 1 << 6,
    OBJECT_SECONDS = 1 << 7, /* the clock, as far as time() shows it */
    OBJECT_CHANNELS = OBJECT_PIPES | OBJECT_SOCKETS | OBJECT_ANONYMOUS,
};

/* Bits for those that each process has to itself. */
enum {
    OWN_FREE_DESCRIPTORS = 1 << 0,
    OWN_MAPPINGS = 1 << 1,
};

struct objects {
    uint64_t read, written;
    /* Each process's own. */
    uint64_t used, replaced; /* descriptors, by their number modulo 64 */
    uint64_t signals;
    unsigned own;
    /* The thread's own: whether it looks at its mask, and the signals that it blocks or opens. */
    bool uses_mask;
    uint64_t masked;
    bool inspects; /* it looks into /proc, which shows even what another process owns */
};

#define EVERY ~UINT64_C(0)
#define ALL_OBJECTS ((struct objects){EVERY, EVERY, EVERY, EVERY, EVERY, ~0U, true, EVERY, false})

static inline void objects_add(struct objects *sum, const struct objects *more)
{
    *sum = (struct objects){sum->read | more->read,           sum->written | more->written,
                            sum->used | more->used,           sum->replaced | more->replaced,
                            sum->signals | more->signals,     sum->own | more->own,
                            sum->uses_mask | more->uses_mask, sum->masked | more->masked,
                            sum->inspects | more->inspects};
}

/* As a sibling of the thread sees them. A mask still decides who takes a signal that is sent. */
static inline struct objects objects_for_sibling(struct objects objects)
{
    objects.uses_mask = false;
    return objects;
}

static inline bool objects_conflict(const struct objects *one, const struct objects *other)
{
    return (one->written & (other->read | other->written)) || (other->written & one->read) ||
           (one->replaced & (other->used | other->replaced)) || (other->replaced & one->used) ||
           (one->signals & (other->signals | other->masked)) || (other->signals & one->masked) ||
           (one->own & other->own) || (one->uses_mask && other->uses_mask) || one->inspects ||
           other->inspects;
}

#endif

/*
 * A run is a function of its schedule: the timed events, and where each lands.
 *
 * A stretch is what one thread executes up to its next syscall, signal or switch. A point is the
 * place before one instruction of a stretch; a rest is a stretch of one point.
 */
#ifndef WAKECHECK_SCHEDULE_H
#define WAKECHECK_SCHEDULE_H

#include "memory/memory.h"

enum {
    DEPTH_LIMIT = 8,
    STORE_BUFFER_LIMIT = 64,
    POINT_LIMIT = 1 << 25
};

enum action_kind {
    ACTION_SIGNAL,     /* `value` is sent to `thread`'s process, and that thread runs */
    ACTION_SWITCH,     /* `thread` runs */
    ACTION_FAILURE,    /* the syscall about to be made fails with errno `value` */
    ACTION_CHILD_EXIT, /* `thread`'s process exits */
};

struct action {
    enum action_kind kind;
    int thread;
    int value;
};

/* Says nothing of where code is loaded, so it holds in any process. */
struct position {
    uint32_t stretch;
    uint32_t offset; /* of the instruction in its page */
    uint32_t visits; /* to that offset, earlier in the stretch */
};

struct timed_event {
    struct position position;
    struct action action;
    int hidden; /* the running thread's last so many stores stay in its buffer */
};

struct schedule {
    int count;
    struct timed_event events[DEPTH_LIMIT];
};

enum point_flag {
    POINT_BARRIER = 1, /* no timed event commutes with the instruction */
    POINT_FENCE = 2,   /* the store buffer is empty after it */
};

struct point {
    uint64_t pc;
    unsigned flags;
    uint64_t read, read_size;
    uint64_t write, write_size;
};

struct stretch {
    uint32_t number;
    uint32_t first, count;               /* points */
    uint32_t first_action, action_count; /* failures apply to the last point alone */
    int thread, process;
    long call; /* the syscall that ends it, or -1 */
    bool at_rest;
    bool has_siblings; /* other threads share its memory */
    bool in_span;      /* of the schedule's last event */
    bool resumes;      /* the instructions that this event interrupted */
};

/* The points that follow a schedule's last event, where one more could land. */
struct recording {
    GArray *points, *stretches, *actions;
    GArray *pairs; /* the points that do not fit the packed form of `points` */
    bool spins;    /* some thread gave way in mid-stretch, which only stepping can see */
};

struct recording *recording_new(void);
void recording_free(struct recording *recording);

void recording_add(struct recording *recording, struct point point);
struct point recording_point(const struct recording *recording, size_t index);
/* Flags the last point. */
void recording_fence(struct recording *recording);

static inline struct stretch *recording_stretch(const struct recording *recording, size_t index)
{
    return &g_array_index(recording->stretches, struct stretch, index);
}

static inline struct action recording_action(const struct recording *recording, size_t index)
{
    return g_array_index(recording->actions, struct action, index);
}

/* The stretch that holds a point, and the point's position. */
const struct stretch *recording_locate(const struct recording *recording, size_t point);
struct position recording_position(const struct recording *recording, size_t point);
/* The point at a position, or SIZE_MAX. */
size_t recording_find(const struct recording *recording, struct position position);

#endif

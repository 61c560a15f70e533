/*
 * What a run has passed on its way, and so where one more timed event could land.
 *
 * A stretch is what one thread executes up to its next system call, signal or switch. A point is
 * the place before one instruction of a stretch. A rest, when no thread can move, is a stretch of
 * one point.
 */
#ifndef WAKECHECK_RECORDING_H
#define WAKECHECK_RECORDING_H

#include "base/schedule.h"
#include "machine/machine.h"
#include "run/chunks.h"

enum {
    POINT_LIMIT = 1 << 25, /* after a timed event; also of the size of the summaries */
    UNDISTURBED_POINT_LIMIT = 2000000000,
};

struct stretch {
    uint32_t number;
    uint32_t first, count;               /* points */
    uint32_t first_action, action_count; /* failures apply to the last point alone */
    int thread, process;
    long call;         /* the syscall that ends it, or -1 */
    bool calls_kernel; /* that call is a real one, and not a mark */
    int round;
    int64_t overrun;  /* when a timer that repeats has next expired twice, or NEVER */
    int64_t deadline; /* the next that is set as it begins, or NEVER */
    bool may_fail;    /* its thread is offered failures */
    bool has_company; /* other threads are alive, in any process */
    /* If its call is plain, these are all that it touches. See calls.c. */
    bool is_plain;
    struct objects objects;
    uint32_t first_buffer, buffer_count;
    bool at_rest;
    bool spun;         /* it ends where its thread gave way, which only stepping can see */
    bool has_siblings; /* other threads share its memory */
    bool interrupts;   /* it is part of the interruption by the schedule's last event */
    bool resumes;      /* the instructions that this event interrupted */
};

/* The points that follow a schedule's last event, where one more could land. */
struct recording {
    struct chunks *points;
    GArray *stretches, *actions;
    GArray *buffers; /* of calls, as points */
    bool waits;      /* some thread spun or polled until another had moved */
    bool spins;      /* a stretch that is not kept here has `spun` */

    /* How to repeat the run. */
    struct subject *subject;
    struct schedule schedule;
    uint32_t step_from;
    int64_t give_up_at;
};

struct recording *recording_new(void);
void recording_free(struct recording *recording);
void recording_empty(struct recording *recording);

/* A point for each instruction, with these flags beside its own. */
void recording_add(struct recording *recording, const struct effect *effects, size_t count,
                   unsigned flags);
/* For a point in a folded chunk, this repeats the run. */
struct point recording_point(const struct recording *recording, size_t index);
/* Drops the stretches in which no timed event can land, unless there are many points. */
void recording_trim(struct recording *recording);
/* How many elements a step of a long string moves; 0 for any other point. */
size_t point_elements(const struct point *point);
/* The accesses of one of those. */
struct point point_element(const struct point *point, size_t index);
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

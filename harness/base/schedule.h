/* A run is a function of its schedule: the timed events, and where each of them lands. */
#ifndef WAKECHECK_SCHEDULE_H
#define WAKECHECK_SCHEDULE_H

#include <stdint.h>

enum {
    DEPTH_LIMIT = 8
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

#endif

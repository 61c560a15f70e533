/* What happens in a run, as the checks and the timeline see it. */
#ifndef WAKECHECK_EVENT_H
#define WAKECHECK_EVENT_H

#include "base/time.h"

#include <stddef.h>
#include <stdint.h>

/* Threads and processes are numbered from 0 in order of creation. */
enum {
    THREAD_LIMIT = 256,
    HANDLER_LIMIT = 16 /* nested on one thread */
};

enum event_type {
    EVENT_MARK,        /* `mark`, with its arguments in `values`, and `text` for strings */
    EVENT_SENT,        /* signal values[0] goes to `process`; values[1]: the harness sent it */
    EVENT_HANDLER,     /* for signal values[0] starts, at address values[1] */
    EVENT_LONGJMP,     /* the running handler has begun to jump out */
    EVENT_HANDLER_END, /* errno was values[0] and is values[1]; values[2]: it jumped out */
    EVENT_UNSAFE_CALL, /* the running handler calls `text` */
    EVENT_SYSCALL,     /* values[0] starts; `text` holds its strings, if they are of interest */
    EVENT_ASLEEP,      /* until values[0]; values[1]: on a lock */
    EVENT_AWAKE,       /* its call has returned */
    EVENT_TURN,        /* a poll did not sleep; values[0]: its weight; values[1]: it was in vain */
    EVENT_SPIN,        /* it is back in a state it was in before, with no call in between */
    EVENT_INPUT,       /* the program is given its line */
    EVENT_OUTPUT,      /* `size` bytes of `text` */
    EVENT_REACHED,     /* the function of expectation values[0] starts */
    EVENT_FORK,       /* process values[0] is made, with pid values[1] and first thread values[2] */
    EVENT_THREAD_END, /* the thread is gone */
    EVENT_EXIT,       /* `process` ended with wait status values[0] */
    EVENT_REAPED,     /* its child with pid values[0] was waited for */
    EVENT_STOPPED,    /* `process` takes stop signal values[0] */
    EVENT_REST,       /* nothing can move before the timeout at values[0] */
    EVENT_END,        /* nothing can move, and nothing more will be sent */
};

/* A wait that returns at once weighs this much; a call that merely says "try again" weighs 1. */
enum {
    TURN_WEIGHT = 16
};

struct event {
    enum event_type type;
    int process, thread;
    int64_t time; /* virtual, in ns */
    int mark;
    int64_t values[3];
    const char *subject; /* the kind that a MARK_FAULT names */
    const char *text;
    size_t size;
};

#endif

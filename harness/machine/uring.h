/*
 * io_uring, played by the harness. A real ring would run on the real clock and start threads of its
 * own. It would also post a completion only when its thread really runs, which depends on whether
 * the harness is stepping. Here the rings are plain shared memory, and each request becomes an
 * ordinary call of the thread that submitted it. Completions are posted in io_uring_enter() and
 * between two moves, so they appear at the same place in every run.
 *
 * uring.c has the calls, and uring_queues.c the shared memory. A request is read in uring_submit.c
 * and lives in uring_requests.c, which leaves what it does to a file to uring_files.c.
 */
#ifndef WAKECHECK_MACHINE_URING_H
#define WAKECHECK_MACHINE_URING_H

#include "machine/internal.h"

#include <linux/io_uring.h>

/* These are newer than the headers of Linux 6.1. */
enum {
    SETUP_NO_SQARRAY = 1 << 16,
    TIMEOUT_MULTISHOT = 1 << 6,
};

enum ring_area {
    AREA_SUBMISSIONS,
    AREA_COMPLETIONS,
    AREA_ENTRIES,
    AREA_COUNT
};

struct ring {
    struct io_uring_params parameters;
    struct mapping areas[AREA_COUNT];
    const struct thread *creator;

    /* Its descriptor is really a pipe, which holds a byte while there are completions. */
    int pipe;
    uint64_t inode;
    bool is_readable;
    int eventfd; /* the harness's copy of the one that is registered, or -1 */

    GQueue requests;      /* the first of each chain, oldest first */
    GHashTable *served;   /* the descriptors that some request has found ready */
    GArray *backlog;      /* completions that found no room, or that wait to be asked for */
    uint32_t completions; /* so far, other than those of timeouts */
    uint32_t timeouts;    /* that have ended so far */
    bool is_submitting;
    bool did_work; /* a request of the latest submission moved data or changed an epoll set */
};

struct request {
    struct io_uring_sqe entry;
    struct ring *ring;
    struct thread *thread;
    struct request *next; /* in its chain */
    GByteArray *operand;  /* the vector or the event that it pointed to when it was submitted */
    int error;            /* with which it is about to end, or 0 */
    bool has_started;

    int file;  /* the harness's copy, since a request holds its file open; or -1 */
    int edges; /* for a multishot poll, an epoll set that holds that copy; or -1 */
    unsigned long signals_seen;

    int64_t time;     /* that a timeout was given */
    int64_t deadline; /* NEVER until it is armed */
    bool has_expired;
    uint32_t last_completion; /* that a counting timeout waits for */
};

enum {
    STILL_PENDING = INT_MIN /* in place of a result */
};

/* uring.c */

/* Halts the machine, naming what is not modelled. Gives an error. */
int uring_refuse(struct machine *machine, const char *feature);

/* uring_queues.c. The ring's memory is reached through `thread`. */

/* Fills in the offsets of the ring's fields. */
void ring_lay_out(struct io_uring_params *parameters);
void ring_format(struct machine *machine, struct thread *thread, const struct ring *ring,
                 uint64_t address);
bool ring_is_mapped(const struct ring *ring, const struct thread *thread);
/* Takes the next submission. False if there is none. */
bool ring_take(struct machine *machine, struct thread *thread, const struct ring *ring,
               struct io_uring_sqe *entry);
void ring_post(struct machine *machine, const struct request *request, int result, uint32_t flags);
/* Moves as much of the backlog into the ring as fits. */
void ring_flush(struct machine *machine, struct thread *thread, struct ring *ring);
uint32_t ring_unread(struct machine *machine, struct thread *thread, const struct ring *ring);

/* uring_requests.c */

struct request *request_new(struct ring *ring, struct thread *thread,
                            const struct io_uring_sqe *entry);
/* With the rest of its chain. */
void request_free(void *data);
/* Starts the first request of a chain, or tries it again. True if it has ended, and is freed. */
bool request_advance(struct machine *machine, struct request *request);

/* uring_submit.c */

/* Gives how many submissions it took. */
uint32_t ring_submit(struct machine *machine, struct thread *thread, struct ring *ring,
                     uint32_t count);
/* Gives a negative errno if the timespec is invalid. */
int64_t uring_read_time(struct machine *machine, struct thread *thread, uint64_t address);

/* uring_files.c */

/* A descriptor of the harness for one of the subject's files, or -1. */
int descriptor_copy(struct machine *machine, const struct thread *thread, int descriptor);
bool descriptor_names(const struct thread *thread, int descriptor, int copy);
/* Each gives the request's result, or STILL_PENDING. */
int request_poll(struct machine *machine, struct request *request);
int request_transfer(struct machine *machine, struct request *request);
int request_epoll_ctl(struct machine *machine, struct request *request);

static inline struct ring *ring_at(const struct machine *machine, size_t index)
{
    return machine->rings->pdata[index];
}

#endif

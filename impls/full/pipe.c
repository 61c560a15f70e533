/*
 * pipe: a handler records the signal in memory, and writes a byte to a pipe that the loop waits on.
 *
 * The byte closes check-then-sleep: whenever the handler runs, the next wait finds the pipe
 * readable. The race that remains is throwing a byte away while its record is still unread:
 *
 *     loop                                  handler
 *     take the record; run callbacks
 *                                           record; write a byte
 *     drain the pipe; epoll_wait            <- the signal is lost
 *
 * So the handler records and then writes, and the loop drains and then takes the record. Every byte
 * that is drained was written after its record, which the loop is yet to read.
 *
 * The bytes carry no meaning. A write to a full pipe fails and loses nothing, since a full pipe is
 * readable and the record has been made.
 */
#include "core/core.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static int open_pipe(struct wakeloop *loop)
{
    /* A handler that blocked on a full pipe would be waiting for the thread it interrupted. */
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return -errno;
    loop->source = ends[0];
    loop->channel = ends[1];
    return register_own(loop, loop->source, EPOLLIN, FOUND_CHANNEL);
}

static void close_pipe(struct wakeloop *loop)
{
    close_descriptor(&loop->channel);
    close_descriptor(&loop->source);
}

static void write_byte(struct wakeloop *loop)
{
    while (write(loop->channel, "", 1) < 0 && errno == EINTR)
        continue;
}

static void handle_signal(int signal)
{
    record_signal(signal, rouse);
}

/* A failed read leaves the pipe readable, which only costs a pass. */
static void drain(struct wakeloop *loop)
{
    char bytes[PIPE_BUF];
    while (read(loop->source, bytes, sizeof bytes) == (ssize_t)sizeof bytes)
        continue;
}

static int pass(struct wakeloop *loop, int timeout_ms)
{
    struct epoll_event events[EVENTS_PER_PASS];
    timeout_ms = announce_sleep(loop, timeout_ms);
    int count = epoll_wait(loop->epoll, events, EVENTS_PER_PASS, timeout_ms);
    int found = finish_wait(loop, events, count);
    if (found < 0)
        return found;

    /* A handler that interrupted the wait has probably left a byte too. */
    if (found & (FOUND_CHANNEL | FOUND_INTERRUPT))
        drain(loop);
    collect_caught(loop);
    dispatch(loop);
    return 0;
}

static const struct mechanism mechanism = {
    .name = "pipe",
    .handler = handle_signal,
    .open = open_pipe,
    .close = close_pipe,
    .rouse = write_byte,
    .pass = pass,
};

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    return loop_create(&mechanism, options, loop);
}

const struct wakeloop_ops wakeloop_pipe = {
    CORE_OPERATIONS,
    .name = "pipe",
    .create = create,
};

/* The scenario's descriptors, and how to tell them from the loop's. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime.h"

enum {
    DECOY_PAIRS = 4
};

static uint64_t own = BIT(STDIN_FILENO) | BIT(STDOUT_FILENO) | BIT(STDERR_FILENO);
static uint64_t decoys;

static uint64_t bit_of(int descriptor)
{
    return descriptor < DESCRIPTOR_LIMIT ? BIT(descriptor) : 0;
}

static uint64_t open_socket_pair(int ends[2])
{
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0,
            "socketpair");
    return bit_of(ends[0]) | bit_of(ends[1]);
}

/* Those of `descriptors` that show one of `conditions`, in a single call. */
static uint64_t showing(uint64_t descriptors, int conditions)
{
    struct pollfd polls[DESCRIPTOR_LIMIT];
    uint64_t found = 0;

    for (int i = 0; i < DESCRIPTOR_LIMIT; i++)
        polls[i] = (struct pollfd){.fd = (descriptors & BIT(i)) != 0 ? i : -1, .events = POLLIN};
    while (poll(polls, DESCRIPTOR_LIMIT, 0) < 0)
        require(errno == EINTR, "poll");
    for (int i = 0; i < DESCRIPTOR_LIMIT; i++) {
        if ((polls[i].revents & conditions) != 0)
            found |= BIT(i);
    }
    return found;
}

uint64_t foreign_descriptors(void)
{
    return ~own & ~showing(~own, POLLNVAL);
}

void reuse_descriptors(void)
{
    int ends[2];

    /* Sockets, since a stray write to either end shows at the other. */
    for (int i = 0; i < DECOY_PAIRS; i++)
        decoys |= open_socket_pair(ends);
    own |= decoys;
}

void expect_reused_descriptors_untouched(void)
{
    if (decoys != 0)
        expect_always(
            showing(decoys, POLLIN | POLLNVAL) == 0,
            "the loop used a descriptor after closing it, when the number was someone else's");
}

static void owe(struct watcher *watcher)
{
    mark(MARK_OWE, record_of(watcher)->number, 0, 0);
}

static void check_readiness(struct watcher *watcher)
{
    unsigned ready = watcher->event.ready;
    unsigned allowed = record_of(watcher)->interest | WAKELOOP_HANGUP | WAKELOOP_ERROR;

    expect_always(ready != 0, "a descriptor's callback was told of no readiness");
    if ((ready & ~allowed) != 0)
        fault("spurious", "a descriptor's callback was told of readiness it has no interest in");
}

/* Scenarios never fill a descriptor, so an interest in writing is met at once. */
static void note_interest(struct watcher *watcher, unsigned interest)
{
    record_of(watcher)->interest = interest;
    if ((interest & WAKELOOP_WRITE) != 0)
        owe(watcher);
}

static struct watcher *watch_end(struct loop *loop, int descriptor, int peer, unsigned interest,
                                 reaction *react)
{
    bool edge = (interest & WAKELOOP_EDGE) != 0;
    struct record *record =
        begin_watch(loop, edge ? MARK_SOURCE_EVENT : MARK_SOURCE_LEVEL, "descriptor", react);

    record->watcher.descriptor = descriptor;
    record->watcher.peer = peer;
    record->check = check_readiness;
    INSIST(watch_descriptor, loop->handle, descriptor, interest, on_event, record, &record->handle);
    note_interest(complete_watch(record), interest);
    return &record->watcher;
}

struct watcher *watch_socket(struct loop *loop, unsigned interest, reaction *react)
{
    int ends[2];

    own |= open_socket_pair(ends);
    return watch_end(loop, ends[0], ends[1], interest, react);
}

struct watcher *watch_pipe(struct loop *loop, unsigned interest, reaction *react)
{
    int ends[2];
    bool writing = (interest & WAKELOOP_WRITE) != 0;

    require(pipe2(ends, O_NONBLOCK | O_CLOEXEC) == 0, "pipe2");
    own |= bit_of(ends[0]) | bit_of(ends[1]);
    return watch_end(loop, ends[writing], ends[!writing], interest, react);
}

void set_interest(struct watcher *watcher, unsigned interest)
{
    struct record *record = record_of(watcher);

    /* What was owed under the old interest is forgiven, and what the new one finds is owed. */
    begin_unwatch(record);
    INSIST(set_interest, watcher->loop->handle, record->handle, interest);
    note_interest(complete_watch(record), interest);
    if ((interest & WAKELOOP_READ) != 0 && showing(bit_of(watcher->descriptor), POLLIN) != 0)
        owe(watcher);
}

void send_byte(struct watcher *watcher)
{
    if ((record_of(watcher)->interest & WAKELOOP_READ) != 0)
        owe(watcher);
    require(write(watcher->peer, "x", 1) == 1, "write");
}

void take_byte(struct watcher *watcher)
{
    char byte;
    int unread = 0;

    require(read(watcher->descriptor, &byte, 1) >= 0 || errno == EAGAIN, "read");
    if (record_of(watcher)->source == MARK_SOURCE_LEVEL &&
        ioctl(watcher->descriptor, FIONREAD, &unread) == 0 && unread > 0)
        owe(watcher);
}

void close_peer(struct watcher *watcher)
{
    owe(watcher);
    own &= ~bit_of(watcher->peer);
    require(close(watcher->peer) == 0, "close");
}

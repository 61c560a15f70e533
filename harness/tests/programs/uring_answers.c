/*
 * Checks the answers of io_uring, which must be the same from Linux and from the harness. With an
 * argument it goes on to serve SIGUSR1, so that `exec` has something to pass.
 */
#include "program.h"

#include <liburing.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
    NO_IO_URING = 77,
    CLOSED = 999
};

static struct io_uring ring;
static struct __kernel_timespec instant = {.tv_nsec = 1000}, hour = {.tv_sec = 3600};
static int ends[2];
static char bytes[8];

static void check(long found, long wanted, int line)
{
    if (found == wanted)
        return;
    fprintf(stderr, "line %d: %ld, not %ld\n", line, found, wanted);
    exit(EXIT_FAILURE);
}
#define same(found, wanted) check(found, wanted, __LINE__)

/* Queues a request, which `name` will identify. */
#define queue(name, link, operation, ...)                                                          \
    do {                                                                                           \
        struct io_uring_sqe *entry = io_uring_get_sqe(&ring);                                      \
                                                                                                   \
        io_uring_prep_##operation(entry, __VA_ARGS__);                                             \
        entry->user_data = name;                                                                   \
        entry->flags = link;                                                                       \
    } while (false)

/* Submits, and takes the next completion. Gives its flags. */
static unsigned take(int name, int result, int line)
{
    struct io_uring_cqe *done = NULL;
    unsigned flags = 0;

    io_uring_submit(&ring);
    check(io_uring_wait_cqe(&ring, &done), 0, line);
    check((long)done->user_data, name, line);
    check(done->res, result, line);
    flags = done->flags;
    io_uring_cqe_seen(&ring, done);
    return flags;
}
#define next(name, result) take(name, result, __LINE__)

static void transfers(void)
{
    struct iovec part = {bytes, sizeof bytes};
    int file = memfd_create("file", 0);

    queue(1, 0, readv, ends[0], &part, 1, 0);
    same(io_uring_submit(&ring), 1);
    same(io_uring_cq_ready(&ring), 0);
    part.iov_len = 1;
    queue(2, 0, write, ends[1], "abc", 3, 0);
    next(2, 3);
    next(1, 3);
    same(memcmp(bytes, "abc", 3), 0);
    queue(1, 0, read, CLOSED, bytes, 1, 0);
    next(1, -EBADF);
    queue(1, 0, read, ends[1], bytes, 1, 0);
    next(1, -EBADF);
    queue(1, IOSQE_IO_LINK, write, file, "abcd", 4, 2);
    queue(2, IOSQE_IO_LINK, read, file, bytes, sizeof bytes, 4);
    queue(3, 0, read, file, bytes, 1, 0);
    next(1, 4);
    next(2, 2);
    next(3, -ECANCELED);
}

static void polls(void)
{
    queue(1, 0, poll_multishot, ends[0], POLLIN);
    io_uring_submit(&ring);
    for (int i = 0; i < 2; i++) {
        poke(ends[1]);
        same(next(1, POLLIN), IORING_CQE_F_MORE);
        same(io_uring_cq_ready(&ring), 0);
    }
    queue(2, 0, poll_remove, 1);
    next(2, 0);
    same(next(1, -ECANCELED), 0);
    drain(ends[0]);
    queue(2, 0, poll_remove, 1);
    next(2, -ENOENT);
}

static void timeouts(void)
{
    struct __kernel_timespec negative = {.tv_sec = -1};
    struct io_uring_cqe *done = NULL;

    same(io_uring_wait_cqe_timeout(&ring, &done, &instant), -ETIME);
    queue(1, 0, timeout, &instant, 0, 0);
    next(1, -ETIME);
    queue(1, 0, timeout, &negative, 0, 0);
    next(1, -EINVAL);
    queue(1, 0, timeout, &hour, 1, 0);
    queue(2, 0, timeout_remove, 9, 0);
    next(2, -ENOENT);
    next(1, 0);
    queue(1, 0, timeout, &hour, 0, 0);
    queue(2, 0, timeout_update, &instant, 1, 0);
    next(2, 0);
    next(1, -ETIME);
    queue(1, IOSQE_IO_LINK, poll_add, ends[0], POLLIN);
    queue(2, 0, link_timeout, &instant, 0);
    next(2, -ETIME);
    next(1, -ECANCELED);
    queue(1, IOSQE_IO_LINK, poll_add, ends[1], POLLOUT);
    queue(2, 0, link_timeout, &hour, 0);
    next(1, POLLOUT);
    next(2, -ECANCELED);
    queue(1, 0, link_timeout, &hour, 0);
    next(1, -EINVAL);
}

/* A request keeps its file open after the descriptor is closed. */
static void cancels(void)
{
    int pair[2];

    must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    queue(1, 0, read, pair[0], bytes, 1, 0);
    io_uring_submit(&ring);
    close(pair[0]);
    same(readable(pair[1], 0), false);
    queue(2, 0, cancel64, 1, 0);
    next(2, 0);
    next(1, -ECANCELED);
    same(readable(pair[1], -1), true);
    queue(1, 0, poll_add, ends[0], POLLIN);
    queue(2, 0, cancel_fd, ends[0], IORING_ASYNC_CANCEL_ALL);
    next(2, 1);
    next(1, -ECANCELED);
}

static void accepts(void)
{
    struct sockaddr_storage address = {.ss_family = AF_UNIX};
    socklen_t size = sizeof address;
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);

    must(bind(listener, (void *)&address, sizeof(sa_family_t)) == 0 && listen(listener, 1) == 0);
    must(getsockname(listener, (void *)&address, &size) == 0);
    queue(1, 0, multishot_accept, listener, NULL, NULL, 0);
    io_uring_submit(&ring);
    for (int i = 0; i < 2; i++) {
        int client = socket(AF_UNIX, SOCK_STREAM, 0);
        int lowest = dup(client);

        close(lowest);
        must(connect(client, (void *)&address, size) == 0);
        same(next(1, lowest) & IORING_CQE_F_MORE, IORING_CQE_F_MORE);
    }
}

static void changes_epoll_sets(void)
{
    struct epoll_event event = {.events = EPOLLOUT};
    int set = epoll_create1(0);

    queue(1, 0, epoll_ctl, set, ends[1], EPOLL_CTL_ADD, &event);
    queue(2, 0, epoll_ctl, set, ends[1], EPOLL_CTL_ADD, &event);
    next(1, 0);
    next(2, -EEXIST);
    same(epoll_wait(set, &event, 1, 0), 1);
}

static void overflows(void)
{
    int counter = eventfd(0, 0);

    same(io_uring_register_eventfd(&ring, counter), 0);
    for (int i = 0; i < 10; i++) {
        queue(i, 0, poll_add, ends[1], POLLOUT);
        io_uring_submit(&ring);
    }
    same(io_uring_cq_ready(&ring), 8);
    same(readable(counter, 0) && readable(ring.ring_fd, 0), true);
    for (int i = 0; i < 10; i++)
        next(i, POLLOUT);
    same(readable(ring.ring_fd, 0), false);
}

static void defers(void)
{
    same(io_uring_queue_init(0, &ring, 0), -EINVAL);
    same(io_uring_queue_init(4, &ring, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN), 0);
    queue(1, 0, poll_add, ends[0], POLLIN);
    io_uring_submit(&ring);
    poke(ends[1]);
    same(io_uring_cq_ready(&ring), 0);
    next(1, POLLIN);
}

int main(int argc, char **argv)
{
    sigset_t set;

    (void)argv;
    if (io_uring_queue_init(4, &ring, IORING_SETUP_SINGLE_ISSUER) != 0)
        return NO_IO_URING;
    must(pipe2(ends, O_NONBLOCK) == 0);
    same(io_uring_opcode_supported(io_uring_get_probe_ring(&ring), IORING_OP_READ), true);
    transfers();
    polls();
    timeouts();
    cancels();
    accepts();
    changes_epoll_sets();
    overflows();
    io_uring_queue_exit(&ring);
    defers();
    set = block(SIGUSR1);
    if (argc == 1)
        return EXIT_SUCCESS;
    for (;;) {
        if (sigwaitinfo(&set, NULL) < 0)
            continue;
        queue(1, 0, write, STDOUT_FILENO, "handled\n", 8, -1);
        next(1, 8);
    }
}

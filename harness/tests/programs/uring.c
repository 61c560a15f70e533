/* Loops on liburing. Each prints "handled" for SIGUSR1, and its faulty twin can fail to. */
#include "program.h"

#include <liburing.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>

static struct io_uring ring;
static int wake[2];
static volatile sig_atomic_t flag;

static void on_signal(int signal_number)
{
    (void)signal_number;
    flag = 1;
    poke(wake[1]);
}

static struct io_uring_sqe *entry(void)
{
    return io_uring_get_sqe(&ring);
}

static void submit_and_take(void)
{
    struct io_uring_cqe *done = NULL;

    io_uring_submit(&ring);
    while (io_uring_wait_cqe(&ring, &done) != 0)
        continue;
    io_uring_cqe_seen(&ring, done);
}

static void polls(void)
{
    for (;;) {
        io_uring_prep_poll_add(entry(), wake[0], POLLIN);
        submit_and_take();
        if (!FAULTY)
            drain(wake[0]);
        say("handled\n");
        if (FAULTY)
            drain(wake[0]);
    }
}

/* The faulty twin throws away completions that came during the work. Only memory is involved. */
static void polls_once_for_all(void)
{
    io_uring_prep_poll_multishot(entry(), wake[0], POLLIN);
    for (;;) {
        submit_and_take();
        drain(wake[0]);
        say("handled\n");
        if (FAULTY)
            io_uring_cq_advance(&ring, io_uring_cq_ready(&ring));
    }
}

static void reads_signalfd(void)
{
    sigset_t set = block(SIGUSR1);
    struct signalfd_siginfo info;

    wake[0] = signalfd(-1, &set, SFD_NONBLOCK);
    for (;;) {
        io_uring_prep_read(entry(), wake[0], &info, sizeof info, 0);
        submit_and_take();
        say("handled\n");
        while (FAULTY && read(wake[0], &info, sizeof info) > 0)
            continue;
    }
}

static void waits_with_mask(void)
{
    struct io_uring_cqe *done = NULL;
    sigset_t open;

    sigemptyset(&open);
    if (!FAULTY)
        block(SIGUSR1);
    for (;;) {
        while (!flag)
            io_uring_wait_cqes(&ring, &done, 1, NULL, &open);
        flag = 0;
        say("handled\n");
    }
}

static void has_linked_timeout(void)
{
    struct __kernel_timespec minute = {.tv_sec = 60};
    struct io_uring_cqe *done = NULL;

    for (;;) {
        struct io_uring_sqe *poll = entry();

        io_uring_prep_poll_add(poll, wake[0], POLLIN);
        poll->flags |= IOSQE_IO_LINK;
        io_uring_prep_link_timeout(entry(), &minute, 0);
        io_uring_submit(&ring);
        while (io_uring_cq_ready(&ring) < 2)
            io_uring_wait_cqe_nr(&ring, &done, 2);
        io_uring_cq_advance(&ring, 2);
        if (!FAULTY)
            drain(wake[0]);
        if (flag) {
            flag = 0;
            say("handled\n");
        }
        if (FAULTY)
            drain(wake[0]);
    }
}

static void *watch_ring(void *unused)
{
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);

    must(epoll_ctl(set, EPOLL_CTL_ADD, ring.ring_fd, &event) == 0);
    for (;;) {
        if (epoll_wait(set, &event, 1, -1) != 1)
            continue;
        if (!FAULTY)
            io_uring_cq_advance(&ring, io_uring_cq_ready(&ring));
        say("handled\n");
        if (FAULTY)
            io_uring_cq_advance(&ring, io_uring_cq_ready(&ring));
    }
    return unused;
}

/* The thread that submitted is asleep elsewhere when its request completes. */
static void is_watched_by_epoll(void)
{
    pthread_t watcher;

    io_uring_prep_poll_multishot(entry(), wake[0], POLLIN);
    io_uring_submit(&ring);
    must(pthread_create(&watcher, NULL, watch_ring, NULL) == 0);
    pthread_join(watcher, NULL);
}

static void also_reads_input(void)
{
    io_uring_prep_poll_add(entry(), STDIN_FILENO, POLLIN);
    polls();
}

static void syncs_a_file(void)
{
    io_uring_prep_fsync(entry(), wake[0], 0);
    submit_and_take();
}

static void has_a_kernel_thread(void)
{
    io_uring_queue_init(4, &ring, IORING_SETUP_SQPOLL);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"poll", polls},
        {"multishot", polls_once_for_all},
        {"signalfd", reads_signalfd},
        {"mask", waits_with_mask},
        {"linked-timeout", has_linked_timeout},
        {"in-epoll", is_watched_by_epoll},
        {"input", also_reads_input},
        {"fsync", syncs_a_file},
        {"sqpoll", has_a_kernel_thread},
        {0},
    };

    must(pipe2(wake, O_NONBLOCK) == 0 && io_uring_queue_init(4, &ring, 0) == 0);
    if (strcmp(argv[argc - 1], "signalfd") != 0)
        handle(SIGUSR1, on_signal, 0);
    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

/*
 * signalfd: watched signals stay blocked, and the loop reads them from a descriptor.
 *
 * The race is check-then-sleep: a signal that comes after the loop's last look and before its wait.
 * Here there is no look. A blocked signal stays pending in the kernel, a pending signal makes the
 * descriptor readable, and epoll_wait tests that and sleeps in one step. The read comes before the
 * callbacks, so a signal sent during one is pending again for the next pass.
 *
 * No handler runs, so there is no errno to keep and nothing to re-enter. The price is the mask: a
 * thread that does not block the signal takes it instead, and children inherit it across exec.
 *
 * Wakes use an eventfd, as in eventfd.c.
 */
#include "core/core.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    SIGNALS_PER_READ = 64
};

/* Creates the descriptor if there is none yet. */
static int select_signals(struct wakeloop *loop)
{
    sigset_t set;
    fill_signal_set(&set, loop->watched);
    int descriptor = signalfd(loop->source, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        return -errno;
    loop->source = descriptor;
    return 0;
}

static int open_descriptors(struct wakeloop *loop)
{
    int error = select_signals(loop);
    if (error == 0)
        error = register_own(loop, loop->source, EPOLLIN, FOUND_SIGNALFD);
    if (error == 0)
        error = bell_open(loop);
    return error;
}

static void close_descriptors(struct wakeloop *loop)
{
    bell_close(loop);
    close_descriptor(&loop->source);
}

/* One batch a pass, so a flood starves nothing. Whatever is left keeps the descriptor readable. */
static void read_signals(struct wakeloop *loop)
{
    struct signalfd_siginfo batch[SIGNALS_PER_READ];
    ssize_t size = read(loop->source, batch, sizeof batch);
    for (ssize_t index = 0; index < size / (ssize_t)sizeof *batch; index++) {
        int signal = (int)batch[index].ssi_signo;
        /* If narrowing the descriptor's set failed, it still holds a signal that was let go. */
        if (loop->watched & signal_bit(signal))
            post_signal(loop, signal, 1);
    }
}

static int pass(struct wakeloop *loop, int timeout_ms)
{
    struct epoll_event events[EVENTS_PER_PASS];
    timeout_ms = announce_sleep(loop, timeout_ms);
    int count = epoll_wait(loop->epoll, events, EVENTS_PER_PASS, timeout_ms);
    int found = finish_wait(loop, events, count);
    if (found < 0)
        return found;

    if (found & FOUND_SIGNALFD)
        read_signals(loop);
    dispatch(loop);
    return 0;
}

static const struct mechanism mechanism = {
    .name = "signalfd",
    .blocks_signals = true,
    .open = open_descriptors,
    .close = close_descriptors,
    .signals_changed = select_signals,
    .rouse = bell_ring,
    .pass = pass,
};

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    return loop_create(&mechanism, options, loop);
}

const struct wakeloop_ops wakeloop_signalfd = {
    CORE_OPERATIONS,
    .name = "signalfd",
    .needs = WAKELOOP_NEEDS_THREADS_BLOCKED,
    .create = create,
};

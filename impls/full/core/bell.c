/*
 * An eventfd that ends a wait. It is edge-triggered and each write is an edge, so the loop never
 * reads it: that saves a syscall, and leaves no drain to put in the wrong place.
 */
#include "core/core.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

int bell_open(struct wakeloop *loop)
{
    loop->channel = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (loop->channel < 0)
        return -errno;
    return register_own(loop, loop->channel, EPOLLIN | EPOLLET, FOUND_CHANNEL);
}

void bell_close(struct wakeloop *loop)
{
    close_descriptor(&loop->channel);
}

void bell_ring(struct wakeloop *loop)
{
    const uint64_t one = 1;
    while (TEMP_FAILURE_RETRY(write(loop->channel, &one, sizeof one)) < 0 && errno == EAGAIN) {
        /* The counter is full, and a refused write is no edge. Reading resets it. */
        uint64_t count;
        if (read(loop->channel, &count, sizeof count) < 0 && errno != EAGAIN && errno != EINTR)
            return;
    }
}

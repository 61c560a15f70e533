/* Dispatch: `size` descriptors that stay readable, so that callbacks make no syscall. */
#include "bench/bench.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

enum {
    SPARE_DESCRIPTORS = 32,
    EVENTS_PER_WAIT = 1024
};

static int epoll;

static void allow_descriptors(void)
{
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = (rlim_t)size + SPARE_DESCRIPTORS;
    require(setrlimit(RLIMIT_NOFILE, &limit) == 0, "ulimit -Hn is too low");
}

static int open_readable(void)
{
    return (int)MUST(eventfd(1, EFD_NONBLOCK));
}

static void count_call(const struct wakeloop_event *event, void *data)
{
    advance();
}

static void prepare(void)
{
    require(ops->watch_descriptor, "has no descriptors");
    allow_descriptors();
    create_loop(&loop);
    struct wakeloop_watcher *watcher;
    for (long index = 0; index < size; index++)
        MUST(ops->watch_descriptor(loop, open_readable(), WAKELOOP_READ, count_call, NULL,
                                   &watcher));
}

static void dispatch(void)
{
    start_clock();
    run_loop();
    stop_clock();
}

static void prepare_bare(void)
{
    allow_descriptors();
    epoll = (int)MUST(epoll_create1(0));
    struct epoll_event readable = {.events = EPOLLIN};
    for (long index = 0; index < size; index++)
        MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, open_readable(), &readable));
}

static void dispatch_bare(void)
{
    static struct epoll_event events[EVENTS_PER_WAIT];
    start_clock();
    while (done < wanted)
        done += MUST(epoll_wait(epoll, events, EVENTS_PER_WAIT, -1));
    stop_clock();
}

const struct work dispatch_work = {
    "dispatch", false, {prepare, dispatch}, {prepare_bare, dispatch_bare}};

/* A user's correct loop for one signal that misbehaves, as $UNRULY says, when it is run. */
#include "unruly.h"
#include "wakeloop.h"

static struct wakeloop {
    sigset_t watched;
    wakeloop_callback *callback;
    void *data;
    bool stopped;
} only;

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    (void)options;
    *loop = &only;
    return 0;
}

static void stop(struct wakeloop *loop)
{
    loop->stopped = true;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    *loop = (struct wakeloop){block(signal), callback, data, false};
    *watcher = (struct wakeloop_watcher *)loop;
    return 0;
}

static int run(struct wakeloop *loop)
{
    struct wakeloop_event event = {.count = 1};

    misbehave();
    while (!loop->stopped && sigwait(&loop->watched, &event.signal) == 0)
        loop->callback(&event, loop->data);
    return 0;
}

const struct wakeloop_ops wakeloop_module = {
    WAKELOOP_INTERFACE,
    "unruly",
    .create = create,
    .destroy = stop,
    .run = run,
    .stop = stop,
    .watch_signal = watch_signal,
};

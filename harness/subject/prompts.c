/* Ways to get a callback out of any loop, whichever kinds of watcher it has. */
#include "runtime.h"

static struct watcher *stand_ins[NSIG];

static void forward_signal(int signal)
{
    int saved = errno;

    send_byte(stand_ins[signal]);
    errno = saved;
}

/* The self-pipe trick, which is how an application gets its signals into such a loop. */
struct watcher *watch_signal_by_descriptor(struct loop *loop, int signal, reaction *react)
{
    struct watcher *watcher = watch_socket(loop, WAKELOOP_READ, react);

    record_of(watcher)->check = take_byte;
    stand_ins[signal] = watcher;
    handle_signal(signal, forward_signal);
    return watcher;
}

void keep_loop_alive(struct loop *loop)
{
    if (operations->watch_signal != NULL)
        watch_signal(loop, signal_a, NULL);
}

static void take_byte_and_stop(struct watcher *watcher)
{
    take_byte(watcher);
    stop_its_loop(watcher);
}

void run_until_called(struct watcher *watcher)
{
    struct record *record = record_of(watcher);
    reaction *react = record->react;
    unsigned calls = watcher->calls;

    record->react = record->interest != 0 ? take_byte_and_stop : stop_its_loop;
    if (record->interest != 0)
        send_byte(watcher);
    else if (record->source == MARK_SOURCE_EVENT)
        wake(watcher);
    else
        signal_at_rest(record->cause, 0);
    run(watcher->loop);
    record->react = react;
    watcher->calls = calls;
}

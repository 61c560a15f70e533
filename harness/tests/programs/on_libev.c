/* The least program on libev that reacts to a signal. */
#include "program.h"

#include <ev.h>

static void react(struct ev_loop *loop, ev_signal *watcher, int events)
{
    (void)loop, (void)watcher, (void)events;
    say("handled\n");
}

int main(void)
{
    struct ev_loop *loop = ev_default_loop(0);
    static ev_signal watcher;

    must(loop);
    ev_signal_init(&watcher, react, SIGUSR1);
    ev_signal_start(loop, &watcher);
    return ev_run(loop, 0);
}

/* The least program on libuv that reacts to a signal. */
#include "program.h"

#include <uv.h>

static void react(uv_signal_t *watcher, int signal_number)
{
    (void)watcher, (void)signal_number;
    say("handled\n");
}

int main(void)
{
    static uv_signal_t watcher;

    must(uv_signal_init(uv_default_loop(), &watcher) == 0);
    must(uv_signal_start(&watcher, react, SIGUSR1) == 0);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

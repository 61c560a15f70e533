/*
 * So that unwatch can cut a series of callbacks short, a loop may point the watcher at a local
 * variable. A stop leaves that series early, and the pointer must not outlive the variable.
 */
#include "scenario.h"

enum {
    STACK_BYTES = 16384,
    PATTERN = 0x5a
};

/* The array lies where the frames of run were. */
static __attribute__((noinline)) void unwatch_below_old_frames(struct watcher *watcher)
{
    volatile char frames[STACK_BYTES];
    int intact = 0;

    for (int i = 0; i < STACK_BYTES; i++)
        frames[i] = PATTERN;
    unwatch(watcher);
    while (intact < STACK_BYTES && frames[intact] == PATTERN)
        intact++;
    expect_always(intact == STACK_BYTES, "unwatch wrote to the stack of a run that had returned");
}

SCENARIO("The first of several signals stops the loop, and its watcher is then freed",
         .uses = USES_UNWATCH, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *watcher = watch_signal(loop, quiet_signal, stop_its_loop_once);

    for (int i = 0; i < 3; i++)
        send_signal(quiet_signal);
    run(loop);
    unwatch_below_old_frames(watcher);
}

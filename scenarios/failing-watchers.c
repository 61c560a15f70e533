/* Each watch is tried again after its failure, and must then work. */
#include "scenario.h"

static void await_turn(void)
{
    await_rest(0);
}

static void end_sweep_and_take_byte(struct watcher *self)
{
    sweep(false);
    take_byte(self);
    stop_its_loop(self);
}

SCENARIO("Watchers of each kind roll back when a call fails",
         .uses = USES_DESCRIPTORS | USES_NO_SIGNALS, .promises = WAKELOOP_SURVIVES_FAILURE)
{
    rehearse();
    struct loop *loop = create_loop();
    bool has_child = loop_supports(USES_CHILDREN);
    pid_t child = has_child ? fork_child(await_turn, 0) : 0;
    let_others_run();
    offer_failures();

    sweep(true);
    struct watcher *input = watch_socket(loop, WAKELOOP_READ, end_sweep_and_take_byte);
    struct watcher *timer = loop_supports(USES_TIMERS) ? watch_timer(loop, stop_its_loop) : NULL;
    struct watcher *inbox = loop_supports(USES_WAKES) ? watch_wake(loop, NULL) : NULL;
    if (has_child) /* it exits once the loop sleeps, so the second run must last until then */
        watch_child(loop, child, timer == NULL ? stop_its_loop : NULL);
    send_byte(input);
    run(loop); /* a library may tell the kernel of a watcher only now */

    if (inbox != NULL)
        wake(inbox);
    if (timer != NULL)
        arm_timer(timer, 50 * MILLISECONDS, 0);
    else if (!has_child)
        send_byte(input);
    run(loop);
    destroy_loop(loop);
    expect_nothing_left();
}

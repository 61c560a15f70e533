/* Each watch is tried again after its failure, and must then work. */
#include "scenario.h"

static void await_turn(void)
{
    await_rest(0);
}

SCENARIO("Watchers of each kind roll back when a call fails",
         .uses = USES_DESCRIPTORS | USES_TIMERS | USES_WAKES | USES_CHILDREN,
         .promises = WAKELOOP_SURVIVES_FAILURE)
{
    rehearse();
    struct loop *loop = create_loop();
    pid_t child = fork_child(await_turn, 0);
    let_others_run();
    offer_failures();

    sweep(true);
    struct watcher *input = watch_socket(loop, WAKELOOP_READ, take_byte);
    struct watcher *timer = watch_timer(loop, stop_its_loop);
    struct watcher *inbox = watch_wake(loop, NULL);
    watch_child(loop, child, NULL);
    sweep(false);

    send_byte(input);
    wake(inbox);
    arm_timer(timer, 50 * MILLISECONDS, 0);
    run(loop);
    destroy_loop(loop);
    expect_nothing_left();
}

/* Restoring the disposition does not end a handler that another thread has already begun. */
#include "scenario.h"

static void bystander(void)
{
    await_rest(0);
    take_signal(quiet_signal); /* ends the run, in which a library may install its handler */
    let_others_run();
    sweep(true);
    take_signal(quiet_signal);
}

SCENARIO("The loop is destroyed while its handler is held midway on another thread",
         .promises = WAKELOOP_AWAITS_HANDLERS)
{
    rehearse();
    struct loop *loop = create_loop();

    start_thread(bystander);
    watch_signal(loop, quiet_signal, stop_its_loop_once);
    run(loop);
    let_others_run();
    sweep(false);

    destroy_loop(loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

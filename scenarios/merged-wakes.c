/* A wake that merges with an earlier one takes a short cut, which must leave nothing undone. */
#include "scenario.h"

SCENARIO("The loop is destroyed after two wakes have merged", .uses = USES_WAKES | USES_NO_SIGNALS,
         .depth = UNTIMED)
{
    rehearse();
    struct loop *loop = create_loop();
    struct watcher *inbox = watch_wake(loop, stop_its_loop_once);

    wake(inbox);
    wake(inbox);
    run(loop);

    destroy_loop(loop);
    expect_nothing_left();
}

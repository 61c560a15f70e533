/* A loop that calls timers until none is due never gets to its descriptors. */
#include "scenario.h"

static struct watcher *input;

static void arm_again(struct watcher *self)
{
    if (self->calls == 1)
        send_byte(input);
    pass_time(MILLISECONDS); /* a loop may rely on the clock to move on */
    if (input->calls == 0)
        arm_timer(self, 0, 0);
}

SCENARIO("A timer that keeps arming itself with no delay does not starve a descriptor",
         .uses = USES_TIMERS | USES_DESCRIPTORS | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    arm_timer(watch_timer(loop, arm_again), 0, 0);
    run(loop);
}

/* The signal is lost in the middle of a run that is too long to be shown in full. */
#include "scenario.h"

#include <unistd.h>

static void make_rows(void)
{
    for (int descriptor = 500; descriptor < 560; descriptor++)
        close(descriptor);
}

SCENARIO("A signal is sent long before the loop sleeps", .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    block_signal(signal_a);
    make_rows();
    send_signal(signal_a);
    make_rows();
    run(loop);
}

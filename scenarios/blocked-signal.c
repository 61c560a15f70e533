/* A loop that sleeps with an empty mask lets in what the application has shut out. */
#include "scenario.h"

static void must_stay_blocked(int signal)
{
    expect(false, "signal %d was delivered although the application blocks it", signal);
}

SCENARIO("A signal that the application blocks stays blocked while the loop sleeps")
{
    handle_signal(signal_b, must_stay_blocked);
    block_signal(signal_b);

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    send_signal(signal_b);
    signal_at_rest(signal_a, 0);
    run(loop);
}

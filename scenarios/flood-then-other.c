/* A loop that writes each signal into its channel has no room left for a different one. */
#include "scenario.h"

SCENARIO("One signal fills the wake channel, and then a different one arrives", .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    run_until_called(watch_signal(loop, signal_a, NULL));
    watch_signal(loop, signal_b, NULL);

    errno = EAGAIN; /* so that the fault which flood-errno looks for cannot hide this one */
    flood_with_signal(signal_a);
    send_signal(signal_b);

    signal_at_rest(signal_a, 0);
    run(loop);
}

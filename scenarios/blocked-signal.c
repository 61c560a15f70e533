/* A loop that sleeps with an empty mask lets in what the application has shut out. */
#include "scenario.h"

static volatile sig_atomic_t delivered;

static void note_delivery(int signal)
{
    delivered = signal;
}

static void check_still_blocked(struct watcher *self)
{
    (void)self;
    expect(!delivered, "signal %d was delivered although the application blocks it", delivered);
}

SCENARIO("A signal that the application blocks stays blocked while the loop sleeps",
         .depth = UNTIMED)
{
    handle_signal(signal_b, note_delivery);
    block_signal(signal_b);

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, check_still_blocked);
    send_signal(signal_b);
    signal_at_rest(signal_a, 0);
    run(loop);
}

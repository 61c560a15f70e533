/* A library may have a use for these signals, but not where the application has its own. */
#include "scenario.h"

static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

enum {
    SIGNALS = sizeof signals / sizeof signals[0]
};

static void expect_handlers_kept(struct watcher *self)
{
    (void)self;
    for (int i = 0; i < SIGNALS; i++) {
        if (signals[i] != operations->reserved_signal)
            expect_signal_restored(signals[i]);
    }
}

SCENARIO("The application's handlers for signals that are not watched stay in place",
         .uses = USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    for (int i = 0; i < SIGNALS; i++)
        handle_signal(signals[i], NULL);
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, expect_handlers_kept);
    signal_at_rest(signal_a, 0);
    run(loop);
}

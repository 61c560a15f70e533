/* What sets the fifth loop apart from the other four. */
#include <sys/stat.h>

#include "scenario.h"

enum {
    DELIVERIES = 5,
    DESCRIPTORS = 12
};

static uint64_t counted;

static void add_up(struct watcher *self)
{
    counted += self->event.count;
}

SCENARIO("The loop has a socket pair, and counts each delivery of a standard signal",
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct stat status;
    int sockets = 0;

    watch_signal(loop, signal_a, add_up);
    watch_signal(loop, signal_b, stop_its_loop);
    for (int descriptor = 3; descriptor < DESCRIPTORS && sockets < 2; descriptor++)
        sockets += fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
    expect(sockets >= 2, "the loop has no socket pair");

    for (int i = 0; i < DELIVERIES; i++)
        send_signal(signal_a);
    signal_at_rest(signal_b, 0);
    run(loop);
    expect(counted == DELIVERIES, "%d deliveries are counted as %d", DELIVERIES, (int)counted);
}

/*
 * A library may set something up the first time that it is needed, and keep it. That is no leak. So
 * a first loop is given each kind of watcher that the scenario uses, and run until all are
 * called. A true leak happens again in the loop that is judged.
 */
#include "runtime.h"

static int awaited;

static void arrive(struct watcher *watcher)
{
    if (watcher->calls == 1 && --awaited == 0)
        stop_its_loop(watcher);
}

static void take_byte_and_arrive(struct watcher *watcher)
{
    take_byte(watcher);
    arrive(watcher);
}

static bool awaits(unsigned use)
{
    bool is_used = (scenario_uses & use) != 0;

    awaited += is_used;
    return is_used;
}

/* A story may use whichever other kinds the loop has. Calling those could hide its own finding. */
void rehearse(void)
{
    struct loop *loop = create_loop();

    if (operations->watch_signal != NULL) {
        awaited++;
        watch_signal(loop, quiet_signal, arrive);
        signal_at_rest(quiet_signal, 0);
    }
    if (awaits(USES_WAKES))
        wake(watch_wake(loop, arrive));
    else if (loop_supports(USES_WAKES))
        watch_wake(loop, NULL);
    if (awaits(USES_TIMERS))
        arm_timer(watch_timer(loop, arrive), MILLISECONDS, 0);
    else if (loop_supports(USES_TIMERS))
        arm_timer(watch_timer(loop, NULL), 3600 * SECONDS, 0);
    if (awaits(USES_DESCRIPTORS))
        send_byte(watch_socket(loop, WAKELOOP_READ, take_byte_and_arrive));
    else if (loop_supports(USES_DESCRIPTORS))
        watch_socket(loop, WAKELOOP_READ, NULL);
    if (awaits(USES_CHILDREN))
        watch_child(loop, fork_child(NULL, 0), arrive);
    if (awaited > 0)
        run(loop);
    destroy_loop(loop);
    discount_what_is_kept();
}

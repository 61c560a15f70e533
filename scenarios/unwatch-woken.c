/* The freed watcher still points to the next one, which has gone too. The last is still owed. */
#include "scenario.h"

enum {
    INBOXES = 3
};

static struct watcher *inboxes[INBOXES];

/* A loop may call them in either direction, so the middle one is the next. */
static void unwatch_self_and_next(struct watcher *self)
{
    static bool done;

    if (done)
        return;
    done = true;
    unwatch(self);
    unwatch(self == inboxes[1] ? inboxes[0] : inboxes[1]);
}

SCENARIO("A wake's callback frees its own watcher and another that was woken with it",
         .uses = USES_WAKES | USES_UNWATCH | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    for (int i = 0; i < INBOXES; i++)
        inboxes[i] = watch_wake(loop, unwatch_self_and_next);
    for (int i = 0; i < INBOXES; i++)
        wake(inboxes[i]);
    run(loop);
}

/* The number is the same, but the kernel has not heard of the new socket, and nor has it any data.
 */
#include <unistd.h>

#include "scenario.h"

static struct watcher *first;
static struct watcher *second;
static struct watcher *successor;
static bool sent;

static void expect_sent(struct watcher *self)
{
    expect(sent, "a new descriptor was given the event of a closed one that had its number");
    take_byte(self);
}

static void send_at_rest(void)
{
    await_rest(0);
    sent = true;
    send_byte(successor);
}

static void replace_the_other(struct watcher *self)
{
    struct watcher *other = self == first ? second : first;

    take_byte(self);
    if (successor != NULL)
        return;
    unwatch(other);
    close(other->descriptor);
    successor = watch_socket(self->loop, WAKELOOP_READ, expect_sent);
    start_thread(send_at_rest);
}

SCENARIO("A callback closes a ready descriptor, and watches a new one with the same number",
         .uses = USES_DESCRIPTORS | USES_UNWATCH | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    first = watch_socket(loop, WAKELOOP_READ, replace_the_other);
    second = watch_socket(loop, WAKELOOP_READ, replace_the_other);
    send_byte(first);
    send_byte(second);
    run(loop);
}

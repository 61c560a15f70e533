/* The child's new epoll set needs each descriptor, with the interest that it had in the old one. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *input;
static struct watcher *output;

static void expect_writable(struct watcher *self)
{
    (void)self;
    expect(output->calls > 0, "the child slept although a descriptor that it watches is writable");
}

static void take_over(void)
{
    after_fork(loop);
    send_byte(input);
    signal_at_rest(signal_a, 0);
    run(loop);
}

SCENARIO("A forked child hears of a readable descriptor and of a writable one",
         .uses = USES_AFTER_FORK | USES_DESCRIPTORS | USES_UNWATCH, .depth = UNTIMED)
{
    loop = create_loop();
    watch_signal(loop, signal_a, expect_writable);
    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    output = watch_socket(loop, WAKELOOP_WRITE, unwatch);
    fork_with(loop, take_over);
    unwatch(output);
    stand_by();
}

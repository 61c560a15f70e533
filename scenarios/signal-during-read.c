/* Without SA_RESTART, a handler makes calls fail in code that has never heard of the loop. */
#include <unistd.h>

#include "scenario.h"

static int ends[2];

static void signal_then_write(void)
{
    block_signal(signal_a);
    await_rest(0);
    send_signal(signal_a);
    let_others_run();
    expect(write(ends[1], "x", 1) == 1, "cannot write to a pipe");
}

SCENARIO("A watched signal does not make the application's blocking read fail", .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    char byte;

    expect(pipe(ends) == 0, "cannot make a pipe");
    watch_signal(loop, signal_a, NULL);
    start_thread(signal_then_write);
    expect(read(ends[0], &byte, 1) == 1, "a watched signal made the application's read fail");
    run(loop);
}

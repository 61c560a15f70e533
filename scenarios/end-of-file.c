/* An empty pipe with no writer is only hung up, and not readable. Its reader must still be told. */
#include "scenario.h"

SCENARIO("The writer of a watched pipe goes away",
         .uses = USES_DESCRIPTORS | USES_UNWATCH | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    close_peer(watch_pipe(loop, WAKELOOP_READ, unwatch));
    run(loop);
}

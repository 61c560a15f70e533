/* A real limit, raised one at a time, so that the right error is known at each step. */
#include <sys/resource.h>

#include "scenario.h"

enum {
    FIRST_FREE = 3,
    ENOUGH = 32
};

SCENARIO("Out of descriptors, create reports EMFILE and rolls back", .uses = USES_NO_SIGNALS,
         .promises = WAKELOOP_REPORTS_LIMIT, .depth = UNTIMED)
{
    struct rlimit usual;
    struct wakeloop *loop;
    int result = -EMFILE;

    rehearse();
    getrlimit(RLIMIT_NOFILE, &usual);
    for (rlim_t limit = FIRST_FREE; result == -EMFILE && limit < ENOUGH; limit++) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual.rlim_max});
        result = operations->create(&loop, NULL);
    }
    setrlimit(RLIMIT_NOFILE, &usual);

    if (result == -EMFILE)
        expect_nothing_left(); /* each failed try may have kept the descriptor that it gained */
    expect(result >= 0, "out of descriptors, create gave %d and not -EMFILE", result);
    operations->destroy(loop);
    expect_nothing_left();
}

/* The first mechanism that this system allows. All of them share the other operations. */
#include "core/core.h"

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    int first_error = wakeloop_signalfd.create(loop, options);
    if (first_error == 0 || wakeloop_eventfd.create(loop, options) == 0 ||
        wakeloop_pipe.create(loop, options) == 0)
        return 0;
    return first_error;
}

const struct wakeloop_ops wakeloop_default = {
    CORE_OPERATIONS,
    .name = "default",
    .needs = WAKELOOP_NEEDS_THREADS_BLOCKED,
    .create = create,
};

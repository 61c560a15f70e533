/* Each refusal must name its cause, and leave the loop as it was. */
#include <unistd.h>

#include "scenario.h"

enum {
    CLOSED = 60
};

static struct loop *loop;
static struct wakeloop_watcher *refused;

static int try_signal(int signal)
{
    return operations->watch_signal(loop->handle, signal, never_called, NULL, &refused);
}

static int try_descriptor(int descriptor)
{
    return operations->watch_descriptor(loop->handle, descriptor, WAKELOOP_READ, never_called, NULL,
                                        &refused);
}

static void try_bad_signals(void)
{
    expect_error(try_signal(0), EINVAL, "watching signal 0");
    expect_error(try_signal(SIGKILL), EINVAL, "watching SIGKILL");
    expect_error(try_signal(SIGSTOP), EINVAL, "watching SIGSTOP");
    expect_error(try_signal(SIGRTMAX + 1), EINVAL, "watching a signal above SIGRTMAX");
    if (operations->reserved_signal != 0)
        expect_error(try_signal(operations->reserved_signal), EBUSY, "watching the wake signal");
}

static void try_bad_descriptors(void)
{
    struct watcher *input = watch_socket(loop, WAKELOOP_READ, take_byte);

    expect_error(try_descriptor(CLOSED), EBADF, "watching a closed descriptor");
    expect_error(try_descriptor(input->descriptor), EEXIST, "watching a descriptor twice");
    send_byte(input);
}

SCENARIO("Bad arguments are refused with the right error", .uses = USES_SIGNALS_OR_DESCRIPTORS,
         .promises = ANY_PROMISE_OF(WAKELOOP_CHECKS_SIGNALS | WAKELOOP_CHECKS_DESCRIPTORS |
                                    WAKELOOP_CHECKS_CHILDREN),
         .depth = UNTIMED)
{
    loop = create_loop();
    watch_signal(loop, signal_a, NULL);

    if (operations->watch_signal != NULL && loop_promises(WAKELOOP_CHECKS_SIGNALS))
        try_bad_signals();
    if (loop_supports(USES_DESCRIPTORS) && loop_promises(WAKELOOP_CHECKS_DESCRIPTORS))
        try_bad_descriptors();
    if (loop_supports(USES_CHILDREN) && loop_promises(WAKELOOP_CHECKS_CHILDREN))
        expect_error(operations->watch_child(loop->handle, getpid(), never_called, NULL, &refused),
                     ECHILD, "watching a process that is no child");
    signal_at_rest(signal_a, 0);
    run(loop);
}

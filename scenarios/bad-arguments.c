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

SCENARIO("Bad arguments are refused with the right error", .uses = USES_DESCRIPTORS | USES_CHILDREN,
         .promises = WAKELOOP_CHECKS_ARGUMENTS, .depth = UNTIMED)
{
    loop = create_loop();
    struct watcher *input = watch_socket(loop, WAKELOOP_READ, take_byte);

    expect_error(try_signal(0), EINVAL, "watching signal 0");
    expect_error(try_signal(SIGKILL), EINVAL, "watching SIGKILL");
    expect_error(try_signal(SIGSTOP), EINVAL, "watching SIGSTOP");
    expect_error(try_signal(SIGRTMAX + 1), EINVAL, "watching a signal above SIGRTMAX");
    if (operations->reserved_signal != 0)
        expect_error(try_signal(operations->reserved_signal), EBUSY, "watching the wake signal");
    expect_error(try_descriptor(CLOSED), EBADF, "watching a closed descriptor");
    expect_error(try_descriptor(input->descriptor), EEXIST, "watching a descriptor twice");
    expect_error(operations->watch_child(loop->handle, getpid(), never_called, NULL, &refused),
                 ECHILD, "watching a process that is no child");

    send_byte(input);
    run(loop);
}

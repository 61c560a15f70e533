/*
 * A child watcher is a SIGCHLD watcher that asks after its own child.
 *
 * SIGCHLDs merge, so each one is posted to every child watcher. Nobody calls waitpid(-1), which
 * would take other people's children.
 */
#include "core/core.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives 1 if the child has exited and 0 if not, without reaping it. */
static int has_exited(pid_t child)
{
    siginfo_t info = {0};
    if (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT)) < 0)
        return -errno;
    return info.si_pid != 0;
}

int loop_watch_child(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                     struct wakeloop_watcher **result)
{
    if (child <= 0)
        return -EINVAL;
    struct wakeloop_watcher *watcher;
    int error = loop_watch_signal(loop, SIGCHLD, callback, data, &watcher);
    if (error < 0)
        return error;

    /* Look only after SIGCHLD is watched: an exit is then either seen here or signalled. */
    int exited = is_child_watched(child) ? -EEXIST : has_exited(child);
    if (exited < 0) {
        loop_unwatch(loop, watcher);
        return exited;
    }
    watcher->kind = WATCHER_CHILD;
    watcher->signal.child = child;
    if (exited)
        watcher_post(loop, watcher, 1);
    *result = watcher;
    return 0;
}

/* Comes just before the callback, so that unwatching never throws a status away. */
bool reap_child(struct wakeloop_watcher *watcher, int *status)
{
    if (watcher->signal.child == 0)
        return false;
    long reaped = TEMP_FAILURE_RETRY(waitpid(watcher->signal.child, status, WNOHANG));
    if (reaped == 0)
        return false;
    if (reaped < 0)
        *status = -errno;
    watcher->signal.child = 0;
    return true;
}

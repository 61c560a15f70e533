/*
 * A timerfd is really a pipe, into which the harness writes the count of expirations.
 *
 * Linux restarts a periodic one only when it is read or asked for its setting. Until then it is
 * dormant: it wakes nobody again, and the periods that pass are counted afterwards.
 */
#include "machine/timer.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

struct timer *timerfd_find(const struct machine *machine, const struct thread *thread,
                           uint64_t descriptor, long *error)
{
    g_autofree char *path = descriptor_path(thread, descriptor);
    struct stat status;
    bool is_open = stat(path, &status) == 0;
    struct timer *timer = is_open && S_ISFIFO(status.st_mode)
                              ? timer_find(machine, NULL, TIMER_DESCRIPTOR, status.st_ino)
                              : NULL;

    if (!timer && error)
        *error = is_open ? -EINVAL : -EBADF;
    return timer;
}

bool timers_own(const struct machine *machine, const struct thread *thread, int descriptor)
{
    return timerfd_find(machine, thread, descriptor, NULL);
}

void timerfd_publish(struct machine *machine, const struct timer *timer)
{
    uint64_t old = 0;

    if ((read(timer->pipe, &old, sizeof old) < 0 && errno != EAGAIN) ||
        (timer->expirations && write(timer->pipe, &timer->expirations, sizeof old) < 0))
        machine_give_up(machine, "cannot make a timerfd ready: %s", g_strerror(errno));
}

/* Whether a read must be looked at, which costs a call. */
static bool may_concern_timerfd(const struct machine *machine, bool is_short)
{
    for (size_t i = 0; i < machine->timers->len; i++)
        if (timer_at(machine, i)->kind == TIMER_DESCRIPTOR &&
            (is_short || timer_at(machine, i)->expirations))
            return true;
    return false;
}

bool timerfd_allows(struct machine *machine, struct thread *thread, const struct call *call)
{
    bool is_short = call->number == SYS_read && call->arguments[2] < sizeof(uint64_t);
    bool reads =
        call->number == SYS_read || call->number == SYS_readv || call->number == SYS_preadv2;
    struct timer *timer = reads && may_concern_timerfd(machine, is_short)
                              ? timerfd_find(machine, thread, call->arguments[0], NULL)
                              : NULL;

    if (!timer || is_short)
        return !timer;
    timer_forward(machine, timer);
    timerfd_publish(machine, timer);
    timer->expirations = 0;
    return true;
}

/* The kernel judges the clock and the flags, by making a timerfd for the harness. */
static long try_arguments(const struct call *call)
{
    int descriptor = timerfd_create((int)call->arguments[0], (int)call->arguments[1]);

    return descriptor < 0 ? -errno : close(descriptor);
}

void model_timerfd_create(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    long error = try_arguments(&thread->call);
    struct timer timer = {TIMER_DESCRIPTOR, .clock.id = (clockid_t)arguments[0]};
    struct stand_in stand_in;

    if (error) {
        machine_return(machine, thread, error);
    } else if (stand_in_open(machine, thread, arguments[1], "a timerfd", &stand_in)) {
        timer.process = thread->process;
        timer.pipe = stand_in.pipe;
        timer.id = stand_in.inode;
        timer_add(machine, timer);
        stand_in_return(machine, thread, &stand_in);
    }
}

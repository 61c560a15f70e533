/*
 * The ways a call can fail at any time, by its man page. EAGAIN from a descriptor is not among
 * them: it states a fact about a buffer, and the flood scenarios bring it about for real.
 */
#include "machine/kernel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static bool blocks(const struct thread *thread, uint64_t descriptor)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/fdinfo/%d", thread->tracee.cpu.tid, (int)descriptor);
    g_autofree char *text = NULL;
    const char *field =
        g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, "flags:") : NULL;

    return field && !(g_ascii_strtoull(field + strlen("flags:"), NULL, 8) & O_NONBLOCK);
}

const int *call_failures(struct thread *thread)
{
    static const int none[] = {0};
    static const int memory[] = {ENOMEM, 0};
    static const int descriptor[] = {EMFILE, ENOMEM, 0};
    static const int newer_descriptor[] = {EMFILE, ENOMEM, ENOSYS, 0};
    static const int interruption[] = {EINTR, 0};
    static const int newer_wait[] = {EINTR, ENOSYS, 0};
    static const int poll[] = {EINTR, ENOMEM, 0};
    static const int queue_full[] = {EAGAIN, 0};
    static const int process[] = {EAGAIN, ENOMEM, 0};
    const uint64_t *arguments = thread->call.arguments;

    switch (thread->call.number) {
    case MARK_SYSCALL:
        return arguments[0] == MARK_ALLOCATE ? memory : none;
    case SYS_epoll_create1:
    case SYS_eventfd2:
    case SYS_timerfd_create:
    case SYS_pidfd_open:
        return newer_descriptor;
    case SYS_signalfd4:
        return (int)arguments[0] == -1 ? newer_descriptor : none;
    case SYS_epoll_create:
    case SYS_pipe:
    case SYS_pipe2:
    case SYS_socket:
    case SYS_socketpair:
    case SYS_openat:
        return descriptor;
    case SYS_epoll_ctl:
        return (int)arguments[1] == EPOLL_CTL_ADD ? memory : none;
    case SYS_mmap:
        return arguments[3] & MAP_FIXED ? none : memory;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
        return interruption;
    case SYS_epoll_pwait2:
        return newer_wait;
    case SYS_poll:
    case SYS_ppoll:
    case SYS_select:
    case SYS_pselect6:
        return poll;
    case SYS_read:
    case SYS_write:
        return blocks(thread, arguments[0]) ? interruption : none;
    case SYS_tgkill:
        return (int)arguments[2] >= SIGRTMIN ? queue_full : none;
    case SYS_rt_sigqueueinfo:
        return (int)arguments[1] >= SIGRTMIN ? queue_full : none;
    case SYS_clone:
    case SYS_fork:
    case SYS_vfork:
        return process;
    default:
        return none;
    }
}

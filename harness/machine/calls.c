/* What is known of each syscall. Of one that is not listed, the worst is assumed. */
#include "machine/kernel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

/* Memory at argument `pointer`: `unit` bytes, times argument `count` if there is one. From 1. */
struct buffer {
    uint8_t pointer, count;
    uint16_t unit;
};

struct facts {
    uint8_t flags;
    struct buffer buffers[4];
};

enum {
    SLEEPS = CALL_KNOWN,
    INSTANT = CALL_KNOWN | CALL_INSTANT,
    QUIET = INSTANT | CALL_QUIET,
    PRIVATE = QUIET | CALL_PRIVATE,
    FD = CALL_DESCRIPTOR,
    OUTSIDE = CALL_INSTANT | CALL_OUTSIDE,
    REMAPS = CALL_REMAPS,
    ADDRESS = 128,
    PATH = 4096,
    STAT = 256,
    SIGINFO = 128,
    FD_SET_SIZE = 128,
};

/* The models of the calls that have no buffers here report their own accesses. */
static const struct facts table[] = {
    [SYS_read] = {SLEEPS | FD | CALL_PRIVATE, {{2, 3, 1}}},
    [SYS_pread64] = {PRIVATE | FD, {{2, 3, 1}}},
    [SYS_write] = {SLEEPS | FD, {{2, 3, 1}}},
    [SYS_readv] = {.flags = FD},
    [SYS_writev] = {.flags = FD},
    [SYS_sendto] = {SLEEPS | FD, {{2, 3, 1}, {5, 6, 1}}},
    [SYS_recvfrom] = {SLEEPS | FD, {{2, 3, 1}, {5, 0, ADDRESS}, {6, 0, 4}}},
    [SYS_open] = {SLEEPS | CALL_PRIVATE, {{1, 0, PATH}}},
    [SYS_openat] = {SLEEPS | CALL_PRIVATE, {{2, 0, PATH}}},
    [SYS_close] = {.flags = INSTANT | FD | CALL_PRIVATE},
    [SYS_dup] = {.flags = PRIVATE | FD},
    [SYS_dup2] = {.flags = INSTANT | FD},
    [SYS_dup3] = {.flags = INSTANT | FD},
    [SYS_fcntl] = {SLEEPS | FD | CALL_PRIVATE, {{3, 0, 32}}},
    [SYS_ioctl] = {FD | CALL_PRIVATE, {{3, 0, 36}}},
    [SYS_recvmsg] = {.flags = FD},
    [SYS_sendmsg] = {.flags = FD},
    [SYS_accept] = {SLEEPS | FD, {{2, 0, ADDRESS}, {3, 0, 4}}},
    [SYS_accept4] = {SLEEPS | FD, {{2, 0, ADDRESS}, {3, 0, 4}}},
    [SYS_shutdown] = {.flags = INSTANT | FD},
    [SYS_listen] = {.flags = QUIET | FD},
    [SYS_getsockopt] = {QUIET | FD, {{4, 0, 256}, {5, 0, 4}}},
    [SYS_getsockname] = {PRIVATE | FD, {{2, 0, ADDRESS}, {3, 0, 4}}},
    [SYS_close_range] = {.flags = INSTANT},
    [SYS_fsync] = {.flags = QUIET | FD},
    [SYS_fdatasync] = {.flags = QUIET | FD},
    [SYS_pidfd_open] = {.flags = QUIET},
    [SYS_prctl] = {CALL_INSTANT, {{2, 0, 16}}},
    [SYS_setpgid] = {.flags = QUIET},
    [SYS_getpgid] = {.flags = PRIVATE},
    [SYS_setsid] = {.flags = QUIET},
    [SYS_getpriority] = {.flags = PRIVATE},
    [SYS_sched_getattr] = {PRIVATE, {{2, 3, 1}}},
    [SYS_sched_setattr] = {QUIET, {{2, 0, 64}}},
    [SYS_lseek] = {.flags = PRIVATE | FD},
    [SYS_pipe] = {PRIVATE, {{1, 0, 8}}},
    [SYS_pipe2] = {PRIVATE, {{1, 0, 8}}},
    [SYS_socket] = {.flags = PRIVATE},
    [SYS_socketpair] = {PRIVATE, {{4, 0, 8}}},
    [SYS_setsockopt] = {QUIET | FD, {{4, 5, 1}}},
    [SYS_eventfd2] = {.flags = PRIVATE},
    [SYS_signalfd4] = {INSTANT, {{2, 0, 8}}},
    [SYS_epoll_create] = {.flags = PRIVATE},
    [SYS_fstatfs] = {PRIVATE | FD, {{2, 0, STAT}}},
    [SYS_getresuid] = {PRIVATE, {{1, 0, 4}, {2, 0, 4}, {3, 0, 4}}},
    [SYS_getresgid] = {PRIVATE, {{1, 0, 4}, {2, 0, 4}, {3, 0, 4}}},
    [SYS_epoll_create1] = {.flags = PRIVATE},
    [SYS_epoll_ctl] = {INSTANT, {{4, 0, 12}}},
    [SYS_epoll_wait] = {SLEEPS, {{2, 3, 12}}},
    [SYS_epoll_pwait] = {SLEEPS, {{2, 3, 12}}},
    [SYS_epoll_pwait2] = {SLEEPS, {{2, 3, 12}}},
    [SYS_poll] = {SLEEPS, {{1, 2, 8}}},
    [SYS_ppoll] = {SLEEPS, {{1, 2, 8}}},
    [SYS_select] = {SLEEPS, {{2, 0, FD_SET_SIZE}, {3, 0, FD_SET_SIZE}, {4, 0, FD_SET_SIZE}}},
    [SYS_pselect6] = {SLEEPS, {{2, 0, FD_SET_SIZE}, {3, 0, FD_SET_SIZE}, {4, 0, FD_SET_SIZE}}},
    [SYS_pause] = {.flags = SLEEPS},
    [SYS_rt_sigsuspend] = {.flags = SLEEPS},
    [SYS_rt_sigtimedwait] = {SLEEPS, {{2, 0, SIGINFO}}},
    [SYS_wait4] = {SLEEPS, {{2, 0, 4}, {4, 0, 144}}},
    [SYS_waitid] = {SLEEPS, {{3, 0, SIGINFO}, {5, 0, 144}}},

    [SYS_rt_sigaction] = {PRIVATE, {{2, 0, 32}, {3, 0, 32}}},
    [SYS_rt_sigprocmask] = {PRIVATE, {{2, 0, 8}, {3, 0, 8}}},
    [SYS_rt_sigpending] = {QUIET, {{1, 0, 8}}},
    [SYS_rt_sigreturn] = {.flags = QUIET},
    [SYS_sigaltstack] = {PRIVATE, {{1, 0, 24}, {2, 0, 24}}},
    [SYS_kill] = {.flags = INSTANT},
    [SYS_tkill] = {.flags = INSTANT},
    [SYS_tgkill] = {.flags = INSTANT},
    [SYS_rt_sigqueueinfo] = {INSTANT, {{3, 0, SIGINFO}}},
    [SYS_rt_tgsigqueueinfo] = {INSTANT, {{4, 0, SIGINFO}}},

    [SYS_futex] = {.flags = PRIVATE},
    [SYS_sched_yield] = {.flags = QUIET},
    [SYS_clock_gettime] = {.flags = PRIVATE},
    [SYS_clock_getres] = {.flags = PRIVATE},
    [SYS_gettimeofday] = {.flags = PRIVATE},
    [SYS_time] = {.flags = PRIVATE},
    [SYS_times] = {.flags = PRIVATE},
    [SYS_getrusage] = {.flags = PRIVATE},
    [SYS_getrandom] = {.flags = PRIVATE},
    [SYS_nanosleep] = {.flags = SLEEPS},
    [SYS_clock_nanosleep] = {.flags = SLEEPS},
    [SYS_alarm] = {.flags = QUIET},
    [SYS_setitimer] = {.flags = QUIET},
    [SYS_getitimer] = {.flags = QUIET},
    [SYS_timer_settime] = {.flags = QUIET},
    [SYS_timerfd_create] = {.flags = QUIET},
    [SYS_timerfd_settime] = {.flags = QUIET | FD},
    [SYS_timerfd_gettime] = {.flags = QUIET | FD},

    [SYS_clone] = {.flags = INSTANT | REMAPS},
    [SYS_clone3] = {.flags = QUIET},
    [SYS_fork] = {.flags = INSTANT | REMAPS},
    [SYS_vfork] = {.flags = INSTANT | REMAPS},
    [SYS_execve] = {.flags = CALL_PRIVATE},
    [SYS_exit] = {.flags = INSTANT | REMAPS},
    [SYS_exit_group] = {.flags = INSTANT | REMAPS},
    [SYS_set_tid_address] = {.flags = PRIVATE},
    [SYS_set_robust_list] = {.flags = PRIVATE},
    [SYS_rseq] = {.flags = PRIVATE},
    [SYS_arch_prctl] = {PRIVATE, {{2, 0, 8}}},
    [SYS_brk] = {.flags = PRIVATE | REMAPS},
    [SYS_mmap] = {.flags = PRIVATE | REMAPS},
    [SYS_munmap] = {.flags = PRIVATE | REMAPS},
    [SYS_mremap] = {.flags = PRIVATE | REMAPS},
    [SYS_mprotect] = {.flags = PRIVATE | REMAPS},
    [SYS_madvise] = {.flags = PRIVATE | REMAPS},
    [SYS_membarrier] = {.flags = QUIET},

    [SYS_getpid] = {.flags = PRIVATE},
    [SYS_gettid] = {.flags = PRIVATE},
    [SYS_getppid] = {.flags = PRIVATE},
    [SYS_getpgrp] = {.flags = PRIVATE},
    [SYS_getuid] = {.flags = PRIVATE},
    [SYS_geteuid] = {.flags = PRIVATE},
    [SYS_getgid] = {.flags = PRIVATE},
    [SYS_getegid] = {.flags = PRIVATE},
    [SYS_umask] = {.flags = PRIVATE},
    [SYS_uname] = {PRIVATE, {{1, 0, 390}}},
    [SYS_sysinfo] = {PRIVATE, {{1, 0, 128}}},
    [SYS_prlimit64] = {PRIVATE, {{3, 0, 16}, {4, 0, 16}}},
    [SYS_sched_getaffinity] = {PRIVATE, {{3, 2, 1}}},
    [SYS_getcwd] = {PRIVATE, {{1, 2, 1}}},
    [SYS_access] = {PRIVATE, {{1, 0, PATH}}},
    [SYS_faccessat] = {PRIVATE, {{2, 0, PATH}}},
    [SYS_faccessat2] = {PRIVATE, {{2, 0, PATH}}},
    [SYS_readlink] = {PRIVATE, {{1, 0, PATH}, {2, 3, 1}}},
    [SYS_readlinkat] = {PRIVATE, {{2, 0, PATH}, {3, 4, 1}}},
    [SYS_stat] = {PRIVATE, {{1, 0, PATH}, {2, 0, STAT}}},
    [SYS_lstat] = {PRIVATE, {{1, 0, PATH}, {2, 0, STAT}}},
    [SYS_fstat] = {PRIVATE | FD, {{2, 0, STAT}}},
    [SYS_newfstatat] = {PRIVATE, {{2, 0, PATH}, {3, 0, STAT}}},
    [SYS_statx] = {PRIVATE, {{2, 0, PATH}, {5, 0, STAT}}},
    [SYS_statfs] = {PRIVATE, {{1, 0, PATH}, {2, 0, STAT}}},
    [SYS_getdents64] = {PRIVATE | FD, {{2, 3, 1}}},

    [SYS_bind] = {.flags = OUTSIDE},
    [SYS_connect] = {.flags = CALL_OUTSIDE},
    [SYS_creat] = {.flags = OUTSIDE},
    [SYS_flock] = {.flags = CALL_OUTSIDE},
    [SYS_link] = {.flags = OUTSIDE},
    [SYS_linkat] = {.flags = OUTSIDE},
    [SYS_mkdir] = {.flags = OUTSIDE},
    [SYS_mkdirat] = {.flags = OUTSIDE},
    [SYS_mknod] = {.flags = OUTSIDE},
    [SYS_mknodat] = {.flags = OUTSIDE},
    [SYS_mq_open] = {.flags = OUTSIDE},
    [SYS_msgget] = {.flags = OUTSIDE},
    [SYS_openat2] = {.flags = CALL_OUTSIDE},
    [SYS_rename] = {OUTSIDE | CALL_KNOWN, {{1, 0, PATH}, {2, 0, PATH}}},
    [SYS_renameat] = {.flags = OUTSIDE},
    [SYS_renameat2] = {.flags = OUTSIDE},
    [SYS_rmdir] = {.flags = OUTSIDE},
    [SYS_semget] = {.flags = OUTSIDE},
    [SYS_symlink] = {.flags = OUTSIDE},
    [SYS_symlinkat] = {.flags = OUTSIDE},
    [SYS_truncate] = {.flags = OUTSIDE},
    [SYS_unlink] = {OUTSIDE | CALL_KNOWN, {{1, 0, PATH}}},
    [SYS_unlinkat] = {.flags = OUTSIDE},

    [SYS_io_uring_setup] = {.flags = CALL_UNMODELLED},
    [SYS_io_setup] = {.flags = CALL_UNMODELLED},
    [SYS_futex_waitv] = {.flags = CALL_UNMODELLED},
    [SYS_mq_timedreceive] = {.flags = CALL_UNMODELLED},
    [SYS_mq_timedsend] = {.flags = CALL_UNMODELLED},
    [SYS_mq_notify] = {.flags = CALL_UNMODELLED},
    [SYS_semtimedop] = {.flags = CALL_UNMODELLED},
    [SYS_shmat] = {.flags = CALL_UNMODELLED},
    [SYS_ptrace] = {.flags = CALL_UNMODELLED},
    [SYS_userfaultfd] = {.flags = CALL_UNMODELLED},
};

static const struct facts *facts_of(long number)
{
    static const struct facts unknown;

    return (size_t)number < G_N_ELEMENTS(table) ? &table[number] : &unknown;
}

unsigned call_flags(long number)
{
    return facts_of(number)->flags;
}

static bool add(struct buffers *buffers, uint64_t address, uint64_t size)
{
    if (buffers->count == BUFFER_LIMIT)
        return false;
    buffers->ranges[buffers->count++] = (struct range){address, size};
    return true;
}

static bool add_vector(struct buffers *buffers, struct memory *memory, uint64_t address,
                       uint64_t count)
{
    bool fits = add(buffers, address, count * sizeof(struct iovec));

    for (uint64_t i = 0; fits && i < count; i++, address += sizeof(struct iovec))
        fits = add(buffers, memory_word(memory, address),
                   memory_word(memory, address + sizeof address));
    return fits;
}

static bool add_message(struct buffers *buffers, struct memory *memory, uint64_t address)
{
    struct msghdr message = {0};

    memory_read(memory, address, &message, sizeof message);
    return add(buffers, address, sizeof message) &&
           add(buffers, (uintptr_t)message.msg_name, ADDRESS) &&
           add(buffers, (uintptr_t)message.msg_control, message.msg_controllen) &&
           add_vector(buffers, memory, (uintptr_t)message.msg_iov, message.msg_iovlen);
}

bool call_buffers(struct thread *thread, const struct call *call, struct buffers *buffers)
{
    const struct facts *facts = facts_of(call->number);
    const uint64_t *arguments = call->arguments;
    uint32_t command = (uint32_t)arguments[1];

    buffers->count = 0;
    buffers->written = call->number != SYS_write && call->number != SYS_writev &&
                       call->number != SYS_sendto && call->number != SYS_sendmsg;
    for (size_t i = 0; i < G_N_ELEMENTS(facts->buffers) && facts->buffers[i].pointer; i++) {
        const struct buffer *buffer = &facts->buffers[i];
        uint64_t count = buffer->count ? (uint32_t)arguments[buffer->count - 1] : 1;

        g_autofree char *path =
            buffer->unit == PATH ? memory_string(memory_of(thread), arguments[buffer->pointer - 1])
                                 : NULL;

        add(buffers, arguments[buffer->pointer - 1],
            path ? strlen(path) + 1 : count * buffer->unit);
    }
    switch (call->number) {
    case SYS_readv:
    case SYS_writev:
        return add_vector(buffers, memory_of(thread), arguments[1], arguments[2]);
    case SYS_recvmsg:
    case SYS_sendmsg:
        return add_message(buffers, memory_of(thread), arguments[1]);
    case SYS_select:
    case SYS_pselect6:
        return (uint32_t)arguments[0] <= FD_SETSIZE;
    case SYS_fcntl:
        return command != F_SETOWN && command != F_SETOWN_EX && command != F_NOTIFY &&
               command != F_SETLEASE;
    case SYS_ioctl:
        return command == FIONREAD || command == FIONBIO || command == FIOCLEX ||
               command == TCGETS || command == TIOCGWINSZ;
    case SYS_prctl:
        return (int)arguments[0] == PR_SET_NAME || (int)arguments[0] == PR_GET_NAME;
    default:
        return facts->flags & CALL_KNOWN;
    }
}

static bool opens_for_writing(struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments + (thread->call.number == SYS_openat);
    g_autofree char *path = NULL;

    if ((thread->call.number != SYS_open && thread->call.number != SYS_openat) ||
        !(arguments[1] & (O_ACCMODE | O_CREAT | O_TRUNC)))
        return false;
    path = memory_string(memory_of(thread), arguments[0]);
    return !g_str_equal(path, "/dev/null") && !g_str_equal(path, "/dev/tty");
}

bool call_reaches_outside(struct thread *thread)
{
    return (call_flags(thread->call.number) & CALL_OUTSIDE) || opens_for_writing(thread);
}

bool call_is_private(struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    unsigned flags = call_flags(thread->call.number);

    switch (thread->call.number) {
    case SYS_ioctl:
        return (uint32_t)arguments[1] == TCGETS || (uint32_t)arguments[1] == TIOCGWINSZ ||
               (uint32_t)arguments[1] == FIOCLEX;
    case SYS_fcntl:
        return arguments[1] == F_GETFD || arguments[1] == F_SETFD || arguments[1] == F_GETFL ||
               arguments[1] == F_DUPFD || arguments[1] == F_DUPFD_CLOEXEC;
    case SYS_read:
    case SYS_close:
        return (int)arguments[0] > STDERR_FILENO;
    case SYS_madvise:
        return (int)arguments[2] != MADV_DONTFORK && (int)arguments[2] != MADV_WIPEONFORK;
    case SYS_mmap:
        return !(arguments[3] & MAP_SHARED) || !(arguments[2] & PROT_WRITE);
    default:
        return (flags & CALL_PRIVATE) && !opens_for_writing(thread);
    }
}

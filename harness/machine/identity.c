/*
 * Process ids. A subject sees the same ones in every run, so that printing or hashing its pid
 * takes the same instructions each time. They lie above any real pid: one that slips through to
 * the kernel untranslated names nobody.
 */
#include "machine/kernel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t identity_of(const struct run *run, pid_t real)
{
    const struct thread *thread = thread_find(run, real);

    if (thread)
        return FIRST_IDENTITY + thread->number;
    /* The process that runs are forked from leads their group and their session. */
    if (run->subject->origin && real == run->subject->origin->process->pid)
        return FIRST_IDENTITY;
    return real == getpid() ? PARENT_IDENTITY : real;
}

pid_t identity_resolve(const struct run *run, pid_t identity)
{
    size_t number = (size_t)identity - FIRST_IDENTITY;

    return number < run->threads->len ? cpu_of(thread_at(run, number))->tid : identity;
}

pid_t identity_resolve_group(const struct run *run, pid_t identity)
{
    pid_t real = identity_resolve(run, identity);

    return identity == FIRST_IDENTITY ? getpgid(real) : real;
}

static void resolve(const struct run *run, uint64_t *argument)
{
    pid_t identity = (pid_t)*argument;

    if (identity >= FIRST_IDENTITY)
        *argument = identity_resolve(run, identity);
    else if (identity <= -FIRST_IDENTITY && identity > INT32_MIN)
        *argument = -identity_resolve_group(run, -identity);
}

static void resolve_path(const struct run *run, struct thread *thread, uint64_t *argument)
{
    g_autofree char *path = memory_string(memory_of(thread), *argument);
    g_auto(GStrv) parts = NULL;
    bool changed = false;

    if (!g_str_has_prefix(path, "/proc/"))
        return;
    parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part; part++) {
        gint64 identity = 0;

        if (g_ascii_string_to_signed(*part, 10, FIRST_IDENTITY, INT32_MAX, &identity, NULL)) {
            g_free(*part);
            *part = g_strdup_printf("%d", identity_resolve(run, (pid_t)identity));
            changed = true;
        }
    }
    g_free(path);
    path = g_strjoinv("/", parts);
    if (changed)
        *argument = call_scratch(thread, path, strlen(path) + 1);
}

void identity_before_call(const struct run *run, struct thread *thread, struct call *call)
{
    uint64_t *arguments = call->arguments;

    switch (call->number) {
    case SYS_setpgid:
        resolve(run, &arguments[0]);
        arguments[1] = (pid_t)arguments[1] == FIRST_IDENTITY && thread->process->number > 0
                           ? (uint64_t)identity_resolve_group(run, FIRST_IDENTITY)
                           : (uint64_t)identity_resolve(run, (pid_t)arguments[1]);
        break;
    case SYS_tgkill:
    case SYS_rt_tgsigqueueinfo:
        resolve(run, &arguments[1]);
        resolve(run, &arguments[0]);
        break;
    case SYS_kill:
    case SYS_tkill:
    case SYS_rt_sigqueueinfo:
    case SYS_wait4:
    case SYS_getpgid:
    case SYS_getsid:
    case SYS_pidfd_open:
    case SYS_prlimit64:
    case SYS_sched_getaffinity:
    case SYS_sched_setaffinity:
    case SYS_sched_getattr:
    case SYS_sched_setattr:
    case SYS_sched_getparam:
    case SYS_sched_setparam:
    case SYS_sched_getscheduler:
    case SYS_sched_setscheduler:
        resolve(run, &arguments[0]);
        break;
    case SYS_waitid:
    case SYS_getpriority:
    case SYS_setpriority:
        resolve(run, &arguments[1]);
        break;
    case SYS_fcntl:
        if ((int)arguments[1] == F_SETOWN)
            resolve(run, &arguments[2]);
        break;
    case SYS_open:
    case SYS_stat:
    case SYS_access:
    case SYS_readlink:
        resolve_path(run, thread, &arguments[0]);
        break;
    case SYS_openat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_readlinkat:
        resolve_path(run, thread, &arguments[1]);
        break;
    default:
        break;
    }
}

static void disguise(const struct run *run, struct thread *thread, uint64_t address)
{
    pid_t real = 0;
    pid_t identity = 0;

    if (!memory_read(memory_of(thread), address, &real, sizeof real) || real <= 0)
        return;
    identity = identity_of(run, real);
    memory_write(memory_of(thread), address, &identity, sizeof identity);
}

void identity_disguise_info(const struct run *run, struct thread *thread, uint64_t address)
{
    siginfo_t info;

    if (!address || !memory_read(memory_of(thread), address, &info, sizeof info))
        return;
    if (info.si_code == SI_TIMER)
        timers_report_overrun(run, thread, info.si_timerid,
                              address + offsetof(siginfo_t, si_overrun));
    else if (info.si_signo == SIGCHLD || info.si_code == SI_USER || info.si_code == SI_TKILL)
        disguise(run, thread, address + offsetof(siginfo_t, si_pid));
}

/* The same for what a signalfd gives. */
static void disguise_record(const struct run *run, struct thread *thread, uint64_t address)
{
    struct signalfd_siginfo record = {0};

    memory_read(memory_of(thread), address, &record, sizeof record);
    if (record.ssi_code == SI_TIMER)
        timers_report_overrun(run, thread, (int)record.ssi_tid,
                              address + offsetof(struct signalfd_siginfo, ssi_overrun));
    else
        disguise(run, thread, address + offsetof(struct signalfd_siginfo, ssi_pid));
}

static bool reads_signals(const struct thread *thread, const struct call *call)
{
    g_autofree char *path = NULL;
    g_autofree char *target = NULL;

    if (call->result <= 0 || call->result % sizeof(struct signalfd_siginfo) != 0)
        return false;
    path = descriptor_path(thread, call->arguments[0]);
    target = g_file_read_link(path, NULL);
    return g_strcmp0(target, "anon_inode:[signalfd]") == 0;
}

void identity_after_call(const struct run *run, struct thread *thread, struct call *call)
{
    switch (call->number) {
    case SYS_set_tid_address:
    case SYS_getppid:
    case SYS_getpgrp:
    case SYS_getpgid:
    case SYS_getsid:
    case SYS_setsid:
    case SYS_wait4:
        call->result = call->result > 0 ? identity_of(run, (pid_t)call->result) : call->result;
        break;
    case SYS_waitid:
    case SYS_rt_sigtimedwait:
        if (call->result >= 0)
            identity_disguise_info(run, thread,
                                   call->arguments[call->number == SYS_waitid ? 2 : 1]);
        break;
    case SYS_read:
        if (!reads_signals(thread, call))
            break;
        for (long at = 0; at < call->result; at += sizeof(struct signalfd_siginfo))
            disguise_record(run, thread, call->arguments[1] + at);
        break;
    default:
        break;
    }
}

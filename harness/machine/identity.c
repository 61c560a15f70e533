/*
 * Process ids. A subject sees the same ones in every run, so that printing or hashing its pid
 * takes the same instructions each time. They lie above any real pid: one that slips through to
 * the kernel untranslated names nobody.
 */
#include "machine/internal.h"

#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

pid_t identity_of(const struct machine *machine, pid_t real)
{
    const struct thread *thread = thread_find(machine, real);

    if (thread)
        return FIRST_IDENTITY + thread->number;
    /* The process that runs are forked from leads their group and their session. */
    if (machine->origin && real == machine->origin)
        return FIRST_IDENTITY;
    return real == getpid() ? PARENT_IDENTITY : real;
}

pid_t identity_resolve(const struct machine *machine, pid_t identity)
{
    size_t number = (size_t)identity - FIRST_IDENTITY;

    return number < machine->threads->len ? cpu_of(thread_at(machine, number))->tid : identity;
}

pid_t identity_resolve_group(const struct machine *machine, pid_t identity)
{
    pid_t real = identity_resolve(machine, identity);

    return identity == FIRST_IDENTITY ? getpgid(real) : real;
}

static void resolve(const struct machine *machine, uint64_t *argument)
{
    pid_t identity = (pid_t)*argument;

    if (identity >= FIRST_IDENTITY)
        *argument = identity_resolve(machine, identity);
    else if (identity <= -FIRST_IDENTITY && identity > INT32_MIN)
        *argument = -identity_resolve_group(machine, -identity);
}

static void resolve_path(const struct machine *machine, struct thread *thread, uint64_t *argument)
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
            *part = g_strdup_printf("%d", identity_resolve(machine, (pid_t)identity));
            changed = true;
        }
    }
    g_free(path);
    path = g_strjoinv("/", parts);
    if (changed)
        *argument = call_scratch(thread, path, strlen(path) + 1);
}

void identity_before_call(const struct machine *machine, struct thread *thread, struct call *call)
{
    struct syscall row = syscall_facts(thread, call);

    for (size_t i = 0; i < G_N_ELEMENTS(row.ids) && row.ids[i]; i++)
        resolve(machine, &call->arguments[row.ids[i] - 1]);
    if (row.buffers[0].form == PATH)
        resolve_path(machine, thread, &call->arguments[row.buffers[0].pointer - 1]);
}

void model_getpid(struct machine *machine, struct thread *thread)
{
    machine_return(machine, thread, identity_of(machine, thread->process->pid));
}

void model_gettid(struct machine *machine, struct thread *thread)
{
    machine_return(machine, thread, FIRST_IDENTITY + thread->number);
}

/* A child that names the first process's group means the one that it really is in. */
void model_setpgid(struct machine *machine, struct thread *thread)
{
    struct call call = thread->call;
    pid_t group = (pid_t)call.arguments[1];

    call.arguments[1] = group == FIRST_IDENTITY && thread->process->number > 0
                            ? identity_resolve_group(machine, group)
                            : identity_resolve(machine, group);
    call_through(machine, thread, call);
}

static void disguise(const struct machine *machine, struct thread *thread, uint64_t address)
{
    pid_t real = 0;
    pid_t identity = 0;

    if (!memory_read(memory_of(thread), address, &real, sizeof real) || real <= 0)
        return;
    identity = identity_of(machine, real);
    memory_write(memory_of(thread), address, &identity, sizeof identity);
}

void identity_disguise_info(const struct machine *machine, struct thread *thread, uint64_t address)
{
    siginfo_t info;

    if (!address || !memory_read(memory_of(thread), address, &info, sizeof info))
        return;
    if (info.si_code == SI_TIMER)
        timers_report_overrun(machine, thread, info.si_timerid,
                              address + offsetof(siginfo_t, si_overrun));
    else if (info.si_signo == SIGCHLD || info.si_code == SI_USER || info.si_code == SI_TKILL)
        disguise(machine, thread, address + offsetof(siginfo_t, si_pid));
}

/* The same for what a signalfd gives. */
static void disguise_record(const struct machine *machine, struct thread *thread, uint64_t address)
{
    struct signalfd_siginfo record = {0};

    memory_read(memory_of(thread), address, &record, sizeof record);
    if (record.ssi_code == SI_TIMER)
        timers_report_overrun(machine, thread, (int)record.ssi_tid,
                              address + offsetof(struct signalfd_siginfo, ssi_overrun));
    else
        disguise(machine, thread, address + offsetof(struct signalfd_siginfo, ssi_pid));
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

void identity_after_call(const struct machine *machine, struct thread *thread, struct call *call)
{
    if (call->result < 0)
        return;
    if (call->result > 0 && (syscall_row(call->number)->flags & CALL_RETURNS_ID))
        call->result = identity_of(machine, (pid_t)call->result);
    identity_disguise_info(machine, thread, call_buffer(call, SIGINFO));
    if (call->number == SYS_read && reads_signals(thread, call))
        for (long at = 0; at < call->result; at += sizeof(struct signalfd_siginfo))
            disguise_record(machine, thread, call->arguments[1] + at);
}

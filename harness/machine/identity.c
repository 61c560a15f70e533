/*
 * Process ids. A subject sees the same ones in every run, so that printing or hashing its pid
 * takes the same instructions each time. They lie above any real pid: one that slips through to
 * the kernel untranslated names nobody.
 */
#include "machine/internal.h"

#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t identity_of(const struct machine *machine, pid_t real)
{
    const struct thread *thread = thread_find(machine, real);

    if (thread)
        return thread->identity;
    /* The process that runs are forked from leads their group and their session. */
    if (machine->origin && real == machine->origin)
        return FIRST_IDENTITY;
    return real == getpid() ? PARENT_IDENTITY : real;
}

pid_t identity_resolve(const struct machine *machine, pid_t identity)
{
    size_t number = (size_t)identity - FIRST_IDENTITY;

    /* A second thread that execs gives up its own identity. */
    return number < machine->threads->len && thread_at(machine, number)->identity == identity
               ? cpu_of(thread_at(machine, number))->tid
               : identity;
}

pid_t identity_resolve_group(const struct machine *machine, pid_t identity)
{
    pid_t real = identity_resolve(machine, identity);

    if (identity != FIRST_IDENTITY || !machine->origin)
        return real;
    return getpgid(real) == real ? real : machine->origin;
}

/* A negative id names a group. */
static pid_t resolve(const struct machine *machine, pid_t identity, bool is_group)
{
    if (identity <= -FIRST_IDENTITY && identity > INT32_MIN)
        return -identity_resolve_group(machine, -identity);
    return is_group ? identity_resolve_group(machine, identity)
                    : identity_resolve(machine, identity);
}

static pid_t disguise_id(const struct machine *machine, pid_t real)
{
    return real < -1 && real > INT32_MIN ? -identity_of(machine, -real)
                                         : identity_of(machine, real);
}

/* An id that the call is given holds its real value only for as long as the kernel looks. */
static void translate_fields(const struct machine *machine, struct thread *thread,
                             const struct call *call, bool is_over)
{
    id_finder *find = syscall_row(call->number)->id_fields;
    g_autoptr(GArray) fields = NULL;

    if (!find)
        return;
    fields = g_array_new(FALSE, FALSE, sizeof(struct id_field));
    find(thread, call, fields);
    for (size_t i = 0; i < fields->len; i++) {
        struct id_field field = g_array_index(fields, struct id_field, i);
        pid_t old = 0;
        pid_t new = 0;

        if (field.use == ID_RESULT && (!is_over || call->result < 0))
            continue;
        memory_read(memory_of(thread), field.address, &old, sizeof old);
        new = is_over ? disguise_id(machine, old)
                      : resolve(machine, old, field.use == ID_GIVEN_GROUP);
        if (new != old)
            memory_write(memory_of(thread), field.address, &new, sizeof new);
    }
}

void identity_before_call(const struct machine *machine, struct thread *thread, struct call *call)
{
    struct syscall row = syscall_facts(thread, call);

    for (size_t i = 0; i < G_N_ELEMENTS(row.ids) && row.ids[i]; i++)
        call->arguments[row.ids[i] - 1] =
            resolve(machine, (pid_t)argument(call, row.ids[i]), row.ids[i] == row.group);
    if (row.buffers[0].form == PATH)
        procfs_resolve_path(machine, thread, call, row.buffers[0].pointer);
    translate_fields(machine, thread, call, false);
}

bool identity_is_stranger(const struct machine *machine, pid_t given)
{
    int64_t id = ABS((int64_t)given);

    return id > 0 && id < PARENT_IDENTITY && !thread_find(machine, (pid_t)id);
}

bool identity_names_stranger(struct machine *machine, struct thread *thread,
                             const struct syscall *row)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(struct id_field));
    pid_t given = (pid_t)argument(&thread->call, row->ids[0]);

    if (row->id_fields)
        row->id_fields(thread, &thread->call, fields);
    if (fields->len > 0)
        call_read(machine, thread, g_array_index(fields, struct id_field, 0).address, &given,
                  sizeof given);
    return identity_is_stranger(machine, given);
}

void model_getpid(struct machine *machine, struct thread *thread)
{
    machine_return(machine, thread, identity_of(machine, thread->process->pid));
}

void model_gettid(struct machine *machine, struct thread *thread)
{
    machine_return(machine, thread, thread->identity);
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
    if (info.si_signo == SIGCHLD && info.si_code == CLD_STOPPED)
        memory_write(memory_of(thread), address + offsetof(siginfo_t, si_status),
                     &(int){jobs_stop_signal(machine, info.si_pid)}, sizeof(int));
    if (info.si_signo == SIGCHLD || info.si_code == SI_USER || info.si_code == SI_TKILL ||
        info.si_code == SI_MESGQ)
        disguise(machine, thread, address + offsetof(siginfo_t, si_pid));
}

/* The same for what a signalfd gives. */
static void disguise_record(const struct machine *machine, struct thread *thread, uint64_t address)
{
    struct signalfd_siginfo record = {0};

    memory_read(memory_of(thread), address, &record, sizeof record);
    if (record.ssi_signo == SIGCHLD && record.ssi_code == CLD_STOPPED)
        memory_write(memory_of(thread), address + offsetof(struct signalfd_siginfo, ssi_status),
                     &(int){jobs_stop_signal(machine, (pid_t)record.ssi_pid)}, sizeof(int));
    if (record.ssi_code != SI_TIMER)
        disguise(machine, thread, address + offsetof(struct signalfd_siginfo, ssi_pid));
}

bool call_read_signals(const struct thread *thread, const struct call *call)
{
    g_autofree char *path = NULL;
    g_autofree char *target = NULL;

    if (call->result <= 0 || call->result % sizeof(struct signalfd_siginfo) != 0)
        return false;
    path = descriptor_path(thread, call->arguments[0]);
    target = g_file_read_link(path, NULL);
    return g_strcmp0(target, "anon_inode:[signalfd]") == 0;
}

static void correct_stop_status(const struct machine *machine, struct thread *thread,
                                const struct call *call)
{
    int status = 0;

    if (memory_read(memory_of(thread), argument(call, 2), &status, sizeof status) &&
        WIFSTOPPED(status)) {
        status = W_STOPCODE(jobs_stop_signal(machine, (pid_t)call->result));
        memory_write(memory_of(thread), argument(call, 2), &status, sizeof status);
    }
}

void identity_after_call(const struct machine *machine, struct thread *thread, struct call *call)
{
    translate_fields(machine, thread, call, true);
    if (call->number == SYS_wait4 && call->result > 0 && (argument(call, 3) & WUNTRACED))
        correct_stop_status(machine, thread, call);
    /* F_GETOWN gives a group as a negative number, so a small one may be either that or an error.
     */
    if (call->number == SYS_fcntl
            ? (syscall_facts(thread, call).flags & CALL_RETURNS_ID) && call->result != -EBADF
            : (syscall_row(call->number)->flags & CALL_RETURNS_ID) && call->result > 0)
        call->result = disguise_id(machine, (pid_t)call->result);
    if (call->result < 0)
        return;
    identity_disguise_info(machine, thread, call_buffer(call, SIGINFO));
    if (call->number == SYS_read && call_read_signals(thread, call))
        for (long at = 0; at < call->result; at += sizeof(struct signalfd_siginfo))
            disguise_record(machine, thread, call->arguments[1] + at);
}

/*
 * System V IPC and POSIX message queues. The real kernel keeps the objects. This file gives them
 * the same ids in every run, serves their sleepers as promptly as the kernel would, and removes
 * what a run has created, which would otherwise outlive it.
 */
#include "machine/internal.h"

#include <fcntl.h>
#include <mqueue.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum {
    FIRST_ID = 0x7fff0000 /* the subject knows object N as FIRST_ID + N */
};

struct object {
    long maker; /* the call that gives such objects */
    int id;
    char *name;  /* of a POSIX queue, which has no id */
    bool is_own; /* the run has created it, and has not removed it */
};

static struct object *object_at(const struct machine *machine, size_t index)
{
    return machine->ipc_objects->pdata[index];
}

void ipc_remove_object(void *data)
{
    struct object *object = data;

    if (object->is_own && object->maker == SYS_shmget)
        shmctl(object->id, IPC_RMID, NULL);
    else if (object->is_own && object->maker == SYS_semget)
        semctl(object->id, 0, IPC_RMID);
    else if (object->is_own && object->maker == SYS_msgget)
        msgctl(object->id, IPC_RMID, NULL);
    else if (object->is_own)
        syscall(SYS_mq_unlink, object->name);
    g_free(object->name);
    g_free(object);
}

/* An id from another namespace would name a stranger's object in ours. */
static bool shares_namespace(struct thread *thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/ipc", cpu_of(thread)->tid);
    g_autofree char *theirs = g_file_read_link(path, NULL);
    g_autofree char *ours = g_file_read_link("/proc/self/ns/ipc", NULL);

    return g_strcmp0(theirs, ours) == 0;
}

/* Gives the object's place in the run's list, which it joins if it is new. */
static size_t note_object(struct machine *machine, struct thread *thread, int id, bool created)
{
    struct object object = {thread->call.number, id, NULL, created && shares_namespace(thread)};

    if (object.maker == SYS_mq_open)
        object.name = memory_string(memory_of(thread), thread->call.arguments[0]);
    for (size_t i = 0; i < machine->ipc_objects->len && !created; i++)
        if (object_at(machine, i)->maker == object.maker && object_at(machine, i)->id == id &&
            g_strcmp0(object_at(machine, i)->name, object.name) == 0) {
            g_free(object.name);
            return i;
        }
    g_ptr_array_add(machine->ipc_objects, g_memdup2(&object, sizeof object));
    return machine->ipc_objects->len - 1;
}

static void refuse_outside_object(struct machine *machine)
{
    machine_give_up(machine,
                    "the program would use an IPC object from outside the run, and this "
                    "machine refuses the namespaces that would keep it in. To let it, pass "
                    "--no-isolation");
}

/* Only a call that insists on a new object tells whether it has created one, so that goes first. */
void model_ipc_get(struct machine *machine, struct thread *thread)
{
    struct call call = thread->call;
    bool is_posix = call.number == SYS_mq_open;
    uint64_t *flags = &call.arguments[is_posix || call.number == SYS_msgget ? 1 : 2];
    bool creates = is_posix ? *flags & O_CREAT
                            : (*flags & IPC_CREAT) || (key_t)call.arguments[0] == IPC_PRIVATE;

    if (creates)
        *flags |= is_posix ? O_EXCL : IPC_EXCL;
    if (!call_really(machine, thread, &call, false))
        return;
    if (creates && call.result == -EEXIST) {
        creates = false;
        call = thread->call;
        if (!call_really(machine, thread, &call, false))
            return;
    }
    if (call.result >= 0) {
        size_t index = note_object(machine, thread, is_posix ? -1 : (int)call.result, creates);

        if (machine->options.isolation == ISOLATION_GUARD && !object_at(machine, index)->is_own)
            refuse_outside_object(machine);
        call.result = is_posix ? call.result : FIRST_ID + (long)index;
    }
    machine_return(machine, thread, call.result);
}

static bool is_outside_queue(const struct machine *machine, const char *name)
{
    int queue = -1;

    for (size_t i = 0; i < machine->ipc_objects->len; i++)
        if (object_at(machine, i)->is_own && g_strcmp0(object_at(machine, i)->name, name) == 0)
            return false;
    queue = (int)syscall(SYS_mq_open, name, O_RDONLY | O_CLOEXEC, 0, NULL);
    if (queue < 0)
        return errno != ENOENT && errno != ENAMETOOLONG;
    mq_close(queue);
    return true;
}

void model_mq_unlink(struct machine *machine, struct thread *thread)
{
    g_autofree char *name = memory_string(memory_of(thread), thread->call.arguments[0]);

    if (machine->options.isolation == ISOLATION_GUARD && is_outside_queue(machine, name))
        refuse_outside_object(machine);
    else
        call_through(machine, thread, thread->call);
}

static struct object *named_object(const struct machine *machine, const struct call *call)
{
    size_t index = (size_t)(int)call->arguments[0] - FIRST_ID;

    return index < machine->ipc_objects->len ? object_at(machine, index) : NULL;
}

void ipc_before_call(const struct machine *machine, struct call *call)
{
    const struct object *object = named_object(machine, call);

    if (!(syscall_row(call->number)->flags & CALL_IPC) || call_names_descriptor(call))
        return;
    /* An id that the run was never given names nothing, as it would in a namespace. */
    if (object)
        call->arguments[0] = object->id;
    else if (machine->options.isolation == ISOLATION_GUARD && (int)call->arguments[0] >= 0)
        call->arguments[0] = INT32_MAX;
}

/* Of those who came after sleeper number `order`, the first that no signal has woken; or NULL. */
static struct thread *next_sleeper(struct machine *machine, unsigned long order)
{
    struct thread *next = NULL;

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (thread->state == THREAD_IN_KERNEL &&
            (syscall_row(thread->call.number)->flags & CALL_IPC) && thread->sleep.order > order &&
            (!next || thread->sleep.order < next->sleep.order) &&
            !(signals_pending(machine, thread) & ~thread->sleep.mask))
            next = thread;
    }
    return next;
}

/*
 * The kernel completes the sleepers' calls inside the call that lets them go on. If they waited for
 * their turn, they would miss a semaphore that is zero only for a moment.
 */
static void serve_sleepers(struct machine *machine)
{
    struct thread *sleeper = NULL;

    for (unsigned long order = 0; !machine->halted && (sleeper = next_sleeper(machine, order));) {
        memory_sync();
        if (machine_can_move(machine, sleeper))
            sleep_retry(machine, sleeper);
        memory_sync();
        /* One that has been served may have made room for an earlier one. */
        order = sleeper->state == THREAD_IN_KERNEL ? sleeper->sleep.order : 0;
    }
}

void model_ipc_transfer(struct machine *machine, struct thread *thread)
{
    sleep_really(machine, thread);
    if (thread->state == THREAD_RUNNABLE && thread->call.result >= 0)
        serve_sleepers(machine);
}

/* The kernel knows of no sleeper, so GETNCNT and GETZCNT are counted here. */
static long count_sleepers(struct machine *machine, const struct call *call)
{
    long count = 0;

    for (struct thread *sleeper = next_sleeper(machine, 0); sleeper;
         sleeper = next_sleeper(machine, sleeper->sleep.order)) {
        const struct call *waiting = &sleeper->call;
        struct sembuf step = {0};
        bool waits = false;

        if ((waiting->number != SYS_semop && waiting->number != SYS_semtimedop) ||
            (int)waiting->arguments[0] != (int)call->arguments[0])
            continue;
        for (size_t i = 0; i < (uint32_t)waiting->arguments[2]; i++) {
            call_read(machine, sleeper, waiting->arguments[1] + i * sizeof step, &step,
                      sizeof step);
            waits |= step.sem_num == (int)call->arguments[1] &&
                     ((int)call->arguments[2] == GETZCNT ? step.sem_op == 0 : step.sem_op < 0);
        }
        count += waits;
    }
    return count;
}

void model_ipc_control(struct machine *machine, struct thread *thread)
{
    struct call call = thread->call;
    struct object *object = named_object(machine, &call);
    bool is_semaphore = call.number == SYS_semctl;
    int command = (int)call.arguments[is_semaphore ? 2 : 1];

    if (!call_really(machine, thread, &call, false))
        return;
    if (call.result == 0 && command == IPC_RMID && object)
        object->is_own = false;
    else if (call.result > 0 && is_semaphore && command == GETPID)
        call.result = identity_of(machine, (pid_t)call.result);
    else if (call.result >= 0 && is_semaphore && (command == GETNCNT || command == GETZCNT))
        call.result += count_sleepers(machine, &thread->call);
    machine_return(machine, thread, call.result);
    serve_sleepers(machine);
}

void model_segment(struct machine *machine, struct thread *thread)
{
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process->memory == thread->process->memory)
            stores_drain(machine, thread_at(machine, i));
    if (!call_through(machine, thread, thread->call))
        return;
    machine->shares_memory = true;
    memory_remapped(memory_of(thread));
    if (memory_has_aliases(memory_of(thread)))
        machine_give_up(machine, "the program attaches one segment twice, which is not modelled");
}

/* The thread that has waited longest for a message from the queue that `sender` names, or NULL. */
static struct thread *first_receiver(struct machine *machine, const struct thread *sender)
{
    struct stat queue = descriptor_status(sender, sender->call.arguments[0]);
    struct thread *sleeper = next_sleeper(machine, 0);

    for (; sleeper; sleeper = next_sleeper(machine, sleeper->sleep.order)) {
        struct stat awaited = descriptor_status(sleeper, sleeper->call.arguments[0]);

        if (sleeper->call.number == SYS_mq_timedreceive && awaited.st_ino == queue.st_ino &&
            awaited.st_dev == queue.st_dev)
            break;
    }
    return sleeper;
}

/* Whether the kernel would take the message that the thread sends to an empty queue. */
static bool is_acceptable(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    g_autofree char *path = descriptor_path(thread, arguments[0]);
    struct mq_attr limits = {0};
    uint64_t at = call_scratch(thread, &limits, sizeof limits);
    struct call call = {SYS_mq_getsetattr, .arguments = {arguments[0], 0, at}};
    struct stat link;

    return lstat(path, &link) == 0 && (link.st_mode & S_IWUSR) &&
           (uint32_t)arguments[3] < MQ_PRIO_MAX &&
           (!arguments[4] || time_read(machine, thread, arguments[4], 1) >= 0) &&
           call_really(machine, thread, &call, false) &&
           memory_read(memory_of(thread), at, &limits, sizeof limits) &&
           arguments[2] <= (uint64_t)limits.mq_msgsize;
}

/* A message goes straight to a sleeping receiver, or else it would set off mq_notify(). */
void model_mq_send(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    struct thread *receiver = first_receiver(machine, thread);
    uint32_t priority = (uint32_t)arguments[3];
    g_autofree char *message =
        receiver && is_acceptable(machine, thread) ? g_malloc(arguments[2] + 1) : NULL;
    bool stored = false;

    if (!message || !call_read(machine, thread, arguments[1], message, arguments[2])) {
        model_ipc_transfer(machine, thread);
        return;
    }
    memory_sync();
    stored =
        call_write(machine, receiver, receiver->call.arguments[1], message, arguments[2]) &&
        (!receiver->call.arguments[3] ||
         call_write(machine, receiver, receiver->call.arguments[3], &priority, sizeof priority));
    memory_sync();
    machine_return(machine, thread, 0);
    machine_return(machine, receiver, stored ? (long)arguments[2] : -EFAULT);
}

/*
 * A client is another program in the same run, which asks the subject for something. It moves as
 * any process does, but its time stands still unless the run says otherwise. So a client's timeout
 * never ends a sleep that the subject would not have ended itself.
 */
#include "machine/timer.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

/* Copies a list of strings to below `*top`, and gives the address of the list. */
static uint64_t push_strings(struct thread *thread, uint64_t *top, char *const *strings)
{
    g_autoptr(GArray) list = g_array_new(TRUE, FALSE, sizeof(uint64_t));
    size_t size = 0;

    for (; *strings; strings++) {
        *top -= strlen(*strings) + 1;
        memory_write(memory_of(thread), *top, *strings, strlen(*strings) + 1);
        g_array_append_val(list, *top);
    }
    size = (list->len + 1) * sizeof(uint64_t);
    *top = (*top & ~(sizeof(uint64_t) - 1)) - size;
    memory_write(memory_of(thread), *top, list->data, size);
    return *top;
}

/* The copy must not read the subject's input, share its signals, or keep what it has ignored. */
static void set_apart(struct thread *thread, uint64_t pc)
{
    static const char nothing[] = "/dev/null";
    static const uint64_t default_action[4];

    call_slip_in(thread, pc, (struct call){SYS_close, .arguments = {STDIN_FILENO}});
    call_slip_in(thread, pc,
                 (struct call){SYS_openat, .arguments = {AT_FDCWD, call_scratch(thread, nothing,
                                                                                sizeof nothing)}});
    for (int number = 1; number < NSIG; number++)
        if (thread->process->ignored & signal_bit(number))
            call_slip_in(
                thread, pc,
                (struct call){SYS_rt_sigaction, .arguments = {number,
                                                              call_scratch(thread, default_action,
                                                                           sizeof default_action),
                                                              0, sizeof(uint64_t)}});
    thread->process->ignored = 0;
}

static struct thread *add_client(struct machine *machine, const struct snapshot *snapshot)
{
    struct thread *thread =
        machine->threads->len < THREAD_LIMIT ? snapshot_fork(machine, snapshot) : NULL;

    if (!thread) {
        machine_give_up(machine, "cannot start the client, since there are too many processes");
        return NULL;
    }
    thread->process->is_client = true;
    thread->mask = 0;
    thread->call_pc = snapshot->thread->call_pc;
    call_slip_in(thread, thread->call_pc, (struct call){.number = SYS_setsid});
    machine_emit(
        machine, machine->current,
        (struct event){EVENT_CLIENT, .child = {thread->process->number, thread->number, 0}});
    return thread;
}

void machine_fork_client(struct machine *machine, const struct snapshot *loaded)
{
    struct thread *thread = add_client(machine, loaded);

    if (!thread)
        return;
    machine->calls += loaded->calls;
    thread->clear_tid = loaded->thread->clear_tid;
    thread->robust_list = loaded->thread->robust_list;
    /* glibc keeps a thread's id in that word, and its own fork() renews it likewise. */
    memory_write(memory_of(thread), thread->clear_tid, &thread->identity, sizeof thread->identity);
}

/* A copy of the snapshot is in the right namespaces already, so it is made to exec the client. */
void machine_start_client(struct machine *machine, const struct snapshot *snapshot,
                          char *const *argv)
{
    g_auto(GStrv) environment = g_get_environ();
    struct thread *thread = add_client(machine, snapshot);
    uint64_t top = 0;

    if (!thread)
        return;
    set_apart(thread, thread->call_pc);
    top = cpu_sp(cpu_of(thread));
    thread->call = (struct call){.number = SYS_execve};
    thread->call.arguments[2] = push_strings(thread, &top, environment);
    thread->call.arguments[1] = push_strings(thread, &top, argv);
    thread->call.arguments[0] = memory_word(memory_of(thread), top);
    model_exec(machine, thread);
    if (thread->offspring != -1)
        machine_give_up(machine, "cannot run the client %s: %s", argv[0],
                        g_strerror((int)-thread->call.result));
}

int64_t machine_next_client_deadline(const struct machine *machine)
{
    int64_t next = timers_next(machine, true);

    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process->is_client)
            next = MIN(next, thread_deadline(thread_at(machine, i)));
    return next;
}

void clients_postpone(struct machine *machine, int64_t length)
{
    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (thread->process->is_client && thread_deadline(thread) != NEVER)
            thread->sleep.deadline = time_after(thread->sleep.deadline, length);
    }
    for (size_t i = 0; i < machine->timers->len; i++) {
        struct timer *timer = timer_at(machine, i);

        if (timer->process->is_client && !timer->clock.process && timer->deadline != NEVER)
            timer->deadline = time_after(timer->deadline, length);
    }
}

/*
 * Job control. The real kernel stops and continues a process, so it is the kernel that tells the
 * parent and answers its wait. A traced thread takes part only when it is resumed, though. So each
 * is resumed at once, for no instruction, and the machine then keeps a stopped process still.
 */
#include "machine/internal.h"

#include <unistd.h>

bool jobs_is_stop_signal(int signal_number)
{
    return signal_number == SIGSTOP || signal_number == SIGTSTP || signal_number == SIGTTIN ||
           signal_number == SIGTTOU;
}

/* The job that a user's shell would have made of the first process. */
static bool is_in_first_job(const struct machine *machine, const struct process *process)
{
    pid_t first = process_at(machine, 0)->pid;

    return getpgid(process->pid) == getpgid(first) &&
           getsid(process->pid) == (machine->origin ? machine->origin : first);
}

static void report_change(struct machine *machine, struct process *process)
{
    struct thread *parent = process->parent ? process_live_thread(machine, process->parent) : NULL;

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (thread->process != process || thread->state == THREAD_GONE)
            continue;
        thread->sleep.was_stopped = true;
        /* The first pause may only end the delivery of a signal, which skips the report. */
        tracee_deliver(&thread->tracee, 0);
        tracee_deliver(&thread->tracee, 0);
    }
    /* With SA_NOCLDSTOP the kernel has sent nothing. */
    if (parent && (tracee_pending(&parent->tracee) & signal_bit(SIGCHLD)))
        signals_note(machine, process->parent, SIGCHLD, false);
}

void jobs_stop(struct machine *machine, struct thread *thread, int signal_number)
{
    struct process *process = thread->process;
    /* With no shell above it the first job is orphaned, and the kernel would heed only SIGSTOP. */
    struct stop stop = tracee_deliver(&thread->tracee,
                                      is_in_first_job(machine, process) ? SIGSTOP : signal_number);

    readiness_note_delivery(machine);
    if (stop.kind != STOP_PAUSED)
        thread_stopped(machine, thread, stop);
    if (stop.kind != STOP_PAUSED || !jobs_is_stop_signal(stop.value))
        return;
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process == process)
            stores_drain(machine, thread_at(machine, i));
    process->is_stopped = true;
    process->stop_signal = signal_number;
    machine_emit(machine, thread, (struct event){EVENT_STOPPED, .signal.number = signal_number});
    report_change(machine, process);
}

void jobs_note_continued(struct machine *machine, struct process *process)
{
    process->is_stopped = false;
    report_change(machine, process);
}

void jobs_note_orphans(struct machine *machine)
{
    for (size_t i = 0; i < machine->processes->len; i++) {
        struct process *stopped = process_at(machine, i);
        struct thread *thread = stopped->is_stopped ? process_live_thread(machine, stopped) : NULL;

        if (!thread || !(tracee_pending(&thread->tracee) & signal_bit(SIGCONT)))
            continue;
        for (size_t j = 0; j < machine->processes->len; j++) {
            struct process *member = process_at(machine, j);

            if (member->thread_count > 0 && getpgid(member->pid) == getpgid(stopped->pid)) {
                signals_note(machine, member, SIGHUP, false);
                signals_note(machine, member, SIGCONT, false);
            }
        }
    }
}

bool machine_continue_job(struct machine *machine)
{
    struct process *first = process_at(machine, 0);

    if (!first->is_stopped || first->is_stopped_by_another)
        return false;
    for (size_t i = 0; i < machine->processes->len; i++) {
        struct process *member = process_at(machine, i);

        if (member->thread_count > 0 && getpgid(member->pid) == getpgid(first->pid) &&
            kill(member->pid, SIGCONT) == 0)
            signals_note(machine, member, SIGCONT, false);
    }
    /* A thread that raised the stop is still inside that call, so a handler cuts nothing short. */
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process == first &&
            (thread_at(machine, i)->invited & signal_bit(first->stop_signal)))
            thread_at(machine, i)->invited |= signal_bit(SIGCONT);
    return true;
}

int jobs_stop_signal(const struct machine *machine, pid_t real)
{
    const struct thread *thread = thread_find(machine, real);

    return thread && thread->process->stop_signal ? thread->process->stop_signal : SIGSTOP;
}

/* Who gets a signal: the first process, its group, the terminal's foreground, or one worker. */
#include "drivers/internal.h"

#include <sys/syscall.h>

static uint64_t from_terminal(const struct program *program)
{
    return program->target == TARGET_TERMINAL ? signal_bit(SIGINT) | signal_bit(SIGQUIT) |
                                                    signal_bit(SIGTSTP) | signal_bit(SIGWINCH)
                                              : 0;
}

static bool has_job(const struct run *run)
{
    for (size_t i = 1; i < run->machine.processes->len; i++)
        if (run_is_job(run, (int)i) && process_at(&run->machine, i)->thread_count > 0)
            return true;
    return false;
}

void targets_send(struct run *run, struct process *process, int signal_number)
{
    const struct program *program = program_of(run);
    struct machine *machine = &run->machine;
    bool is_pressed = from_terminal(program) & signal_bit(signal_number);

    /* It may throw away a line that has been typed, or end the job that was to answer it. */
    if ((is_pressed && signal_number != SIGWINCH) ||
        (program->target == TARGET_GROUP && has_job(run)))
        machine_emit(
            machine, process_live_thread(machine, process),
            (struct event){EVENT_UPSET,
                           .spares_line = !is_pressed || !machine_has_unread_input(machine)});
    if (is_pressed)
        machine_press(machine, signal_number);
    else if (program->target == TARGET_GROUP)
        machine_send_to_group(machine, signal_number);
    else
        machine_send(machine, process, signal_number);
}

/* Those that it handles, or blocks in its first thread. */
static uint64_t kept_by(const struct machine *machine, const struct process *process)
{
    const struct thread *thread = process_live_thread(machine, process);

    return thread ? process->handled | thread->mask : 0;
}

/* A worker begins with its parent's handlers. They count as its own once it has gone to sleep. */
static uint64_t charged_by_worker(const struct run *run, size_t number)
{
    const struct process *process = process_at(&run->machine, number);

    return process->is_client ? 0 : kept_by(&run->machine, process) & state_of(run)->ready[number];
}

uint64_t targets_charged(const struct run *run)
{
    const struct program *program = program_of(run);
    const struct process *first = process_at(&run->machine, 0);
    uint64_t charged = 0;

    /* A shell ignores the keys that are meant for its jobs. */
    if (program->target != TARGET_CHILDREN)
        return program->signals &
               (kept_by(&run->machine, first) | (first->ignored & from_terminal(program)));
    for (size_t i = 1; i < run->machine.processes->len; i++)
        charged |= charged_by_worker(run, i);
    return program->signals & charged;
}

void targets_offer_workers(struct run *run)
{
    for (size_t i = 1; i < run->machine.processes->len; i++)
        run->offers[i] = program_of(run)->signals & charged_by_worker(run, i);
}

void targets_observe(struct run *run, const struct event *event)
{
    if (event->type == EVENT_ASLEEP)
        state_of(run)->ready[event->process] = UINT64_MAX;
    else if (event->type == EVENT_EXEC)
        state_of(run)->ready[event->process] = 0;
    else if (event->type == EVENT_FORK)
        state_of(run)->ready[event->child.process] = 0;
}

void targets_before_call(struct run *run, struct thread *thread)
{
    const struct call *call = &thread->call;

    if (call->number == SYS_rt_sigaction && call->arguments[1] && call->arguments[0] - 1 < NSIG - 1)
        state_of(run)->ready[thread->process->number] |= signal_bit((int)call->arguments[0]);
}

struct process *targets_next(struct run *run, int signal_number)
{
    const struct expectations *owed = &program_of(run)->owed;
    g_autoptr(GPtrArray) workers = g_ptr_array_new();

    if (!owed->by_workers)
        return process_at(&run->machine, 0);
    for (size_t i = 1; i < run->machine.processes->len; i++)
        if (charged_by_worker(run, i) & signal_bit(signal_number))
            g_ptr_array_add(workers, process_at(&run->machine, i));
    if (workers->len == 0)
        return NULL;
    /* One that leaves makes way for the next by itself. */
    if (expectations_end_worker(owed, signal_number))
        return workers->pdata[0];
    return workers->pdata[state_of(run)->position.signal_rounds++ % workers->len];
}

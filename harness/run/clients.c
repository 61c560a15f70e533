/*
 * Most of a short client's life goes into loading its libraries. So that is done once, and each
 * request is a fork of the loaded client. The loader alone has run by then, so the client has yet
 * to read anything that the subject might write for it, such as a file with a port in it.
 */
#include "run/internal.h"

static void ignore_event(void *user, struct thread *thread, const struct event *event)
{
    (void)user;
    (void)thread;
    (void)event;
}

static void ignore_call(void *user)
{
    (void)user;
}

static bool stop_after_loader(void *user, struct thread *thread)
{
    struct run *run = user;

    if (!symbols_is_loader(run->machine.options.symbols, thread->call_pc))
        run_take_snapshot(run);
    run->machine.halted |= !call_is_private(thread);
    return false;
}

/* The snapshot stays empty if the client has no such loader, or cannot be loaded yet. */
static struct snapshot load(struct subject *subject, char *const *argv)
{
    static const struct plan undisturbed = {.step_from = UINT32_MAX};
    struct snapshot loaded = {0};
    struct observer observer;
    struct run run;
    struct machine *machine = &run.machine;

    run_begin(&run, subject, &undisturbed);
    observer = *machine->options.observer;
    observer.event = ignore_event;
    observer.before_call = stop_after_loader;
    observer.after_call = ignore_call;
    machine->options.observer = &observer;
    machine->origin = subject->snapshot.thread->process->pid;
    machine_start_client(machine, &subject->snapshot, argv);
    if (!machine->halted && symbols_is_loader(machine_symbols(machine, machine->current),
                                              cpu_pc(cpu_of(machine->current))))
        while (!machine->halted && machine->current->state == THREAD_RUNNABLE)
            machine_move(machine, machine->current);
    if (run.took_snapshot && !machine->problem)
        loaded = machine_snapshot(machine);
    run_finish(&run);
    run_result_clear(&run.result);
    return loaded;
}

void clients_load(struct subject *subject)
{
    for (; subject->steps_loaded < subject->step_count; subject->steps_loaded++)
        if (subject->steps[subject->steps_loaded].kind == STEP_CLIENT)
            subject->clients[subject->steps_loaded] =
                load(subject, subject->steps[subject->steps_loaded].argv);
}

void clients_unload(struct subject *subject)
{
    while (subject->steps_loaded > 0)
        snapshot_clear(&subject->clients[--subject->steps_loaded]);
}

void clients_start(struct run *run, int step_number)
{
    const struct subject *subject = run->subject;

    if (subject->clients[step_number].thread)
        machine_fork_client(&run->machine, &subject->clients[step_number]);
    else
        machine_start_client(&run->machine, &subject->snapshot, subject->steps[step_number].argv);
}

/* Steers each run of an unmodified program, by what its start-up and its controls have shown. */
#include "drivers/internal.h"

enum {
    IDLE_CALLS = 10000,     /* after which a program has been left to itself for long enough */
    STARTUP_TIMEOUTS = 256, /* that a program may sleep through before it takes charge */
};

void set_breakpoints(struct run *run)
{
    const struct expectations *owed = &program_of(run)->owed;
    struct program_state *state = state_of(run);
    struct thread *thread = process_live_thread(&run->machine, process_at(&run->machine, 0));

    state->breakpoints_image = thread->process->image;
    g_array_set_size(run->breakpoints, 0);
    for (size_t i = 0; i < owed->count; i++) {
        const char *function = owed->list[i].text;

        if (owed->list[i].kind != EXPECT_CALL)
            continue;
        const GArray *addresses = symbols_find(machine_symbols(&run->machine, thread), function);

        state->start_up.found |= (unsigned)(addresses->len > 0) << i;
        for (size_t j = 0; j < addresses->len; j++) {
            struct breakpoint breakpoint = {g_array_index(addresses, uint64_t, j), (int)i,
                                            function};

            g_array_append_val(run->breakpoints, breakpoint);
        }
    }
}

/* Offers each signal from the call after which the scouting run was in charge of it. */
static void open_sweep(struct run *run)
{
    const struct machine *machine = &run->machine;
    const struct program *program = program_of(run);
    const struct program_state *state = state_of(run);
    const unsigned long *charge = state->start_up.charge;

    for (int number = 1; run->offers[0] != program->signals && number < NSIG; number++)
        if (charge[number] && charge[number] <= machine->calls + 1)
            run->offers[0] |= signal_bit(number);
    run->sweeping = run->offers[0] || (program->owed.reaps && machine->processes->len > 1);
    run->starting = machine->calls < state->start_up.ready_call;
    if (run->sweeping && state->breakpoints_image != process_at(machine, 0)->image)
        set_breakpoints(run);
}

static void after_call(struct run *run)
{
    if (run->booting || process_at(&run->machine, 0)->thread_count == 0)
        return;
    if (state_of(run)->scouting)
        start_up_after_call(run);
    else
        open_sweep(run);
}

static void run_before_command(struct run *run)
{
    char *argv[] = {"/bin/sh", "-c", program_of(run)->before, NULL};
    g_autoptr(GError) error = NULL;
    int status = 0;

    tracee_stop_watchdog();
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status,
                      &error) ||
        !g_spawn_check_wait_status(status, &error))
        machine_give_up(&run->machine, "the --before command failed: %s", error->message);
    tracee_start_watchdog();
}

static void begin(struct run *run)
{
    const struct program *program = program_of(run);
    struct program_state *state = state_of(run);

    run->starting = true;
    if (run->booting)
        return;
    if (program->before)
        run_before_command(run);
    run->offers_exits = program->owed.reaps;
    run->sweeps_after_stimuli = program->skips_startup;
    run->always_breaks = state->unprovoked;
    state->breakpoints_image = 0;
    if (!state->scouting && (!state->unprovoked || program->stimulus == STIMULUS_INPUT))
        run_queue(run, (struct stimulus){program->stimulus, run->machine.current,
                                         program->signal_number, .line = program->input});
    after_call(run);
}

static bool before_call(struct run *run, struct thread *thread)
{
    const struct expectations *owed = &program_of(run)->owed;
    g_autofree char *strings = NULL;

    if (run->booting || state_of(run)->scouting)
        start_up_before_call(run, thread);
    for (size_t i = 0; i < owed->count && !strings && run->sweeping; i++)
        if (owed->list[i].kind == EXPECT_SYSCALL && owed->list[i].number == thread->call.number)
            strings = call_strings(thread);
    if (strings)
        machine_emit(&run->machine, thread,
                     (struct event){EVENT_SYSCALL, .syscall = {thread->call.number, strings}});
    return false;
}

/* A new program has taken charge of nothing yet. */
static void observe(struct run *run, const struct event *event)
{
    state_of(run)->past_charge &= event->type != EVENT_EXEC;
}

/* On its way out, a program may hand a signal back, to be killed by the next. */
static uint64_t withheld(const struct run *run, const struct process *process)
{
    uint64_t had_handler = 0;

    for (int number = 1; judge_awaits_exit(run->result.judge) && number < NSIG; number++)
        if (state_of(run)->start_up.handled_since[number])
            had_handler |= signal_bit(number);
    return had_handler & ~process->handled;
}

static int idle_timeouts(const struct run *run)
{
    const struct machine *machine = &run->machine;
    const struct program_state *state = state_of(run);

    /* A nap in a handler is on the way to something else. */
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->state == THREAD_ON_TIMER && thread_at(machine, i)->handler_count)
            return STARTUP_TIMEOUTS;
    if (run->starting)
        return STARTUP_TIMEOUTS;
    return machine->calls - state->start_up.ready_call < IDLE_CALLS ? state->idle_timeouts : 0;
}

static void end(struct run *run)
{
    if (state_of(run)->scouting)
        start_up_conclude(run);
    else if (process_at(&run->machine, 0)->thread_count == 0 && run->fired == 0 &&
             !g_queue_is_empty(&run->stimuli))
        machine_give_up(&run->machine,
                        "the program did not repeat itself: this time it exits with status %d "
                        "before it sleeps. If it leaves files behind, reset them with --before",
                        judge_verdict(run->result.judge)->exit_status);
}

static struct judge *new_judge(const struct subject *subject)
{
    const struct program *program = subject->job->settings;

    return judge_expectations(&program->owed);
}

const struct driver program_driver = {
    .has_terminal = true,
    .signals_from_anywhere = true, /* a signal may be passed on to a child */
    .hides_start_up = true,
    .open = start_up_open,
    .new_judge = new_judge,
    .begin = begin,
    .before_call = before_call,
    .after_call = after_call,
    .observe = observe,
    .withheld = withheld,
    .idle_timeouts = idle_timeouts,
    .end = end,
};

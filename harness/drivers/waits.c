/*
 * A client that goes on talking wakes the program, and so can hide a lost signal: the loop sleeps
 * with its flag set, and sees the flag when the next request comes. But a program may also put a
 * signal off on purpose, until it has finished a request.
 *
 * To tell the two apart, calm runs send the signal in each sleep in which the program waits for
 * its client. Where that always brings the reaction at once, to sleep on the signal is to lose it.
 */
#include "drivers/internal.h"

#include <sys/syscall.h>

enum {
    WAIT_LIMIT = 12 /* each costs a run; nothing is learnt from a dialogue that has more */
};

static bool waits_for_client(struct run *run)
{
    struct machine *machine = &run->machine;

    if (machine->current->process->is_client || process_at(machine, 0)->thread_count == 0 ||
        !judge_has_client(run->result.judge))
        return false;
    for (size_t i = 0; i < machine->threads->len; i++)
        if (!thread_at(machine, i)->process->is_client &&
            machine_can_move(machine, thread_at(machine, i)))
            return false;
    return true;
}

/* Tells one wait from another by the stacks of all that sleep. */
static void *site_of_wait(struct machine *machine)
{
    uint64_t site = 0;

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (!thread->process->is_client && thread->state != THREAD_GONE)
            site +=
                symbols_site(machine_symbols(machine, thread), cpu_of(thread), memory_of(thread));
    }
    return GSIZE_TO_POINTER(site);
}

static bool is_reading(const struct thread *thread)
{
    long number = thread->call.number;

    return number == SYS_read || number == SYS_readv || number == SYS_recvfrom ||
           number == SYS_recvmsg;
}

/*
 * Sends the signal in one wait. The client then stands still, and the run ends at the next rest.
 * A program that drops its request when a read is interrupted is no more alert than one that goes
 * on reading. So it must come back to the wait, or else leave from one that is no plain read.
 */
static void try_wait(struct run *run, struct wait_trial *trial)
{
    if (!waits_for_client(run))
        return;
    if (trial->site) {
        trial->is_alert |= trial->site == site_of_wait(&run->machine);
    } else if (trial->waits_left-- == 0) {
        trial->site = site_of_wait(&run->machine);
        trial->is_alert = expectations_end_with(&program_of(run)->owed, trial->signal_number) &&
                          !is_reading(run->machine.current);
        run->holds_clients = true;
        targets_send(run, process_at(&run->machine, 0), trial->signal_number);
    }
}

void waits_before_move(struct run *run)
{
    const struct program *program = program_of(run);
    struct control *control = state_of(run)->control;

    if (control && control->trial.signal_number) {
        try_wait(run, &control->trial);
    } else if (g_hash_table_size(program->alert_waits) > 0 &&
               judge_owes_signal(run->result.judge) && waits_for_client(run)) {
        void *signals = g_hash_table_lookup(program->alert_waits, site_of_wait(&run->machine));

        judge_note_wait(run->result.judge, GPOINTER_TO_SIZE(signals), run->machine.now,
                        machine_next_deadline(&run->machine));
    }
}

static void add_signal(GHashTable *waits, void *site, int signal_number)
{
    uint64_t signals = GPOINTER_TO_SIZE(g_hash_table_lookup(waits, site));

    g_hash_table_insert(waits, site, GSIZE_TO_POINTER(signals | signal_bit(signal_number)));
}

void waits_learn(struct controls *controls, int signal_number)
{
    g_autoptr(GPtrArray) alert = g_ptr_array_new();
    g_autoptr(GPtrArray) busy = g_ptr_array_new();

    for (int skipped = 0; skipped <= WAIT_LIMIT; skipped++) {
        struct wait_trial trial = {signal_number, .waits_left = skipped};
        bool has_reacted = rehearse_with_signal(controls, &trial);

        if (trial.site) {
            g_ptr_array_add(has_reacted && trial.is_alert ? alert : busy, trial.site);
            continue;
        }
        for (size_t i = 0; i < alert->len; i++)
            if (!g_ptr_array_find(busy, alert->pdata[i], NULL))
                add_signal(controls->program->alert_waits, alert->pdata[i], signal_number);
        return;
    }
}

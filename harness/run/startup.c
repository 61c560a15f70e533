/*
 * An unmodified program sends no marks, so a scouting run finds what a scenario would have said:
 * how late a fork is still a fresh start, and after which call it is in charge of each signal.
 */
#include "machine/kernel.h"

#include <sys/syscall.h>

static bool holds_only_stdio(const struct thread *thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", thread->process->pid);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    int count = 0;

    while (directory && g_dir_read_name(directory))
        count++;
    return count == 3;
}

static bool may_take_charge(const struct run *run, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    uint64_t signals = run->program->signals | signal_bit(SIGCHLD) * run->program->reaps;

    switch (thread->call.number) {
    case SYS_rt_sigaction:
        return arguments[1] && arguments[0] - 1 < 64 && (signals & signal_bit((int)arguments[0]));
    case SYS_rt_sigprocmask:
        return arguments[1] && (signals & memory_word(memory_of(thread), arguments[1]));
    default:
        return false;
    }
}

void startup_before_call(struct run *run, struct thread *thread)
{
    struct subject *subject = run->subject;
    bool boots = run->purpose == PURPOSE_BOOT;

    if (run->purpose == PURPOSE_JUDGE || subject->spoilt)
        return;
    if (!subject->too_far && (!boots || run->calls >= subject->snapshot_call) &&
        holds_only_stdio(thread)) {
        subject->scouting.snapshot_call = run->calls;
        subject->origin = boots ? thread : subject->origin;
        run->over |= boots;
        if (boots)
            return;
    }
    subject->too_far |= may_take_charge(run, thread);
    subject->spoilt = !call_is_private(thread);
    run->over |= boots && subject->spoilt;
}

static void note_since(unsigned long *since, bool holds, unsigned long call)
{
    if (!holds || !*since)
        *since = holds ? call : 0;
}

/* The first thread's mask says what is meant. Another that leaves the signal open is a finding. */
static void scout(struct run *run)
{
    struct subject *subject = run->subject;
    const struct process *process = run->processes->pdata[0];
    uint64_t blocked = process_live_thread(run, process)->mask;
    uint64_t charged = (process->handled | blocked) & run->program->signals;

    for (int number = 1; number < NSIG; number++) {
        uint64_t bit = signal_bit(number);

        note_since(&subject->handled_since[number], process->handled & bit, run->calls + 1);
        note_since(&subject->charge[number], charged & bit, run->calls + 1);
        /* A block that only guarded the installing of the handler was no promise. */
        if (charged & ~blocked & bit)
            subject->charge[number] = subject->handled_since[number];
    }
    subject->scouting.charged = charged;
    subject->scouting.has_children = run->processes->len > 1;
}

static void find_landmarks(struct run *run, struct process *process)
{

    run->landmarks_image = process->image;
    g_array_set_size(run->landmarks, 0);
    for (size_t i = 0; i < run->program->expectation_count; i++) {
        if (run->program->expectations[i].kind != EXPECT_CALL)
            continue;
        symbols_track(run->subject->symbols, cpu_of(process_live_thread(run, process))->tid,
                      process->image);
        const GArray *addresses =
            symbols_find(run->subject->symbols, run->program->expectations[i].text);
        run->subject->scouting.found |= (unsigned)(addresses->len > 0) << i;
        for (size_t j = 0; j < addresses->len; j++) {
            struct landmark landmark = {g_array_index(addresses, uint64_t, j), (int)i};

            g_array_append_val(run->landmarks, landmark);
        }
    }
}

void startup_after_call(struct run *run)
{
    struct process *process = run->processes->pdata[0];

    if (run->purpose == PURPOSE_BOOT || process->thread_count == 0)
        return;
    if (run->purpose == PURPOSE_SCOUT) {
        scout(run);
        return;
    }
    for (int number = 1; process->offers != run->program->signals && number < NSIG; number++)
        if (run->subject->charge[number] && run->subject->charge[number] <= run->calls + 1)
            process->offers |= signal_bit(number);
    run->sweeping = process->offers || (run->program->reaps && run->processes->len > 1);
    if (run->sweeping && run->landmarks_image != process->image)
        find_landmarks(run, process);
}

bool startup_is_done(const struct run *run)
{
    const struct scouting *scouting = &run->subject->scouting;

    if (run->purpose == PURPOSE_JUDGE)
        return run->calls >= run->subject->ready_call;
    return run->purpose == PURPOSE_SCOUT && scouting->charged == run->program->signals &&
           (scouting->has_children || !run->program->reaps);
}

void startup_begin(struct run *run)
{
    static const enum errand_kind errands[] = {[STIMULUS_SIGNAL] = ERRAND_SIGNAL,
                                               [STIMULUS_INPUT] = ERRAND_INPUT,
                                               [STIMULUS_TIMEOUT] = ERRAND_TIMEOUT,
                                               [STIMULUS_CHILD_EXIT] = ERRAND_CHILD_EXITS};
    const struct program *program = run->program;

    if (run->purpose == PURPOSE_JUDGE &&
        (!run->plan->unprovoked || program->stimulus == STIMULUS_INPUT))
        rest_queue(run, (struct errand){errands[program->stimulus], run->current,
                                        .signal_number = program->signal_number});
    startup_after_call(run);
}

void startup_conclude(struct run *run)
{
    struct subject *subject = run->subject;
    struct process *process = run->processes->pdata[0];

    if (run->purpose == PURPOSE_JUDGE) {
        if (process->thread_count == 0 && run->fired == 0 && !g_queue_is_empty(&run->errands))
            run_give_up(run,
                        "the program did not repeat itself: this time it exits with status %d "
                        "before it sleeps. If it leaves files behind, reset them with --before",
                        judge_verdict(run->result.judge)->exit_status);
        return;
    }
    subject->scouting.slept = run->idle_timeouts > 0;
    subject->scouting.has_timeout = run->result.has_timeout;
    subject->scouting.exit_status = judge_verdict(run->result.judge)->exit_status;
    for (int number = 1; number < NSIG; number++)
        subject->ready_call = MAX(subject->ready_call, MAX(subject->charge[number], 1) - 1);
    subject->ready_call = run->idle_timeouts > 0 ? run->calls : subject->ready_call;
    if (process->thread_count > 0)
        find_landmarks(run, process);
}

/* Steers each run of a test, and answers the requests of wakecheck.h. */
#include "drivers/suite.h"
#include "subject/wakecheck.h"

#include <unistd.h>

enum {
    CALM_TIMEOUTS = 20000, /* after which a test is taken to hang */
    IDLE_TIMEOUTS = 16,    /* of one that may sleep, and so has no end */
    SKIPPED = 77,          /* the status by which Automake, CTest and Meson know a skipped test */
};

static struct test *test_of(const struct run *run)
{
    return run->subject->job->settings;
}

static struct test_state *state_of(const struct run *run)
{
    return run->subject->state;
}

/* The index of the name at this address. */
static int find_name(struct run *run, struct thread *thread, uint64_t address)
{
    const char **names = state_of(run)->run.names;
    g_autofree char *bytes = memory_string(memory_of(thread), address);
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    const char *name = g_intern_string(valid);

    for (int i = 0; i < WATCHER_LIMIT; i++) {
        if (!names[i] || names[i] == name) {
            names[i] = name;
            return i;
        }
    }
    machine_give_up(&run->machine, "the test owes more than %d different things", WATCHER_LIMIT);
    return 0;
}

static void tell(struct run *run, struct thread *thread, enum event_type type, int index)
{
    machine_emit(&run->machine, thread,
                 (struct event){type, .watcher = {index, .name = state_of(run)->run.names[index]}});
}

static void offer(struct run *run, struct thread *thread, int signal_number, uint64_t name)
{
    if (signal_number < 1 || signal_number >= NSIG || signal_number == SIGKILL ||
        signal_number == SIGSTOP) {
        machine_give_up(&run->machine, "the test offers %d, which is no signal that can be handled",
                        signal_number);
        return;
    }
    run->offers[thread->process->number] |= signal_bit(signal_number);
    state_of(run)->run.owed_for[signal_number] = name ? 1 + find_name(run, thread, name) : 0;
}

static void obey(struct run *run, struct thread *thread)
{
    struct test_state *state = state_of(run);
    int value = (int)thread->call.arguments[1];
    uint64_t name = thread->call.arguments[2];

    switch (thread->call.arguments[0]) {
    case WAKECHECK_IS_RUNNING:
        break;
    case WAKECHECK_SWEEP:
        test_of(run)->narrows_sweep |= state->is_calm && value;
        run->sweeping = value && state->run.has_begun;
        break;
    case WAKECHECK_OFFER:
        offer(run, thread, value, name);
        break;
    case WAKECHECK_WITHDRAW:
        run->offers[thread->process->number] &=
            value > 0 && value < NSIG ? ~signal_bit(value) : EVERY;
        break;
    case WAKECHECK_OWE:
    case WAKECHECK_PAY:
        tell(run, thread, thread->call.arguments[0] == WAKECHECK_OWE ? EVENT_OWE : EVENT_ENTER,
             find_name(run, thread, name));
        break;
    case WAKECHECK_MAY_SLEEP:
        state->run.may_sleep = value;
        machine_emit(&run->machine, thread, (struct event){EVENT_IDLE, .idle = value});
        break;
    default:
        machine_give_up(&run->machine, "the test was built with a newer wakecheck.h");
    }
    machine_return(&run->machine, thread, 0);
}

/* A reading of the clock may be the first of two, and a stall must be able to come between them. */
static void boot(struct run *run, struct thread *thread)
{
    struct test *test = test_of(run);

    if (!state_of(run)->finds_snapshot) {
        if (run->machine.calls >= test->snapshot_call && thread_has_only_stdio(thread))
            run_take_snapshot(run);
    } else if (thread_has_only_stdio(thread)) {
        test->snapshot_call = run->machine.calls;
    }
    run->machine.halted |= !call_is_private(thread) || call_reads_clock(thread->call.number);
}

static void open_sweep(struct run *run)
{
    state_of(run)->run.has_begun = true;
    run->sweeping = !test_of(run)->narrows_sweep;
}

static bool before_call(struct run *run, struct thread *thread)
{
    if (run->booting) {
        boot(run, thread);
        return false;
    }
    if (thread->process->number == test_of(run)->process && !state_of(run)->run.has_begun)
        open_sweep(run);
    if (thread->call.number != WAKECHECK_SYSCALL)
        return suite_before_call(run, thread);
    machine_emit(&run->machine, thread, (struct event){.type = EVENT_MARK});
    obey(run, thread);
    return true;
}

static void begin(struct run *run)
{
    state_of(run)->run = (struct test_run){0};
    run->first_tested = test_of(run)->process;
    if (state_of(run)->listing)
        g_array_set_size(state_of(run)->listing, 0);
}

static void observe(struct run *run, const struct event *event)
{
    struct test_run *current = &state_of(run)->run;

    if (event->type == EVENT_FORK && event->process == 0)
        current->last_child = event->child.process;
    else if (event->type == EVENT_EXIT && event->process == test_of(run)->process)
        run->sweeping = false;
    else if (event->type == EVENT_SENT && event->signal.by_harness &&
             current->owed_for[event->signal.number])
        tell(run, thread_at(&run->machine, event->thread), EVENT_OWE,
             current->owed_for[event->signal.number] - 1);
}

/* A timed event may cost the test some more timeouts than a calm run needs, but not without end. */
static bool sleeps_on(struct run *run)
{
    const struct test_state *state = state_of(run);
    int limit = state->run.may_sleep ? IDLE_TIMEOUTS
                : state->is_calm || state->listing
                    ? CALM_TIMEOUTS
                    : MIN(4 * test_of(run)->timeouts + 1024, CALM_TIMEOUTS);

    /* A test that hangs has shown all its code long before it is given up. */
    run->paused =
        !state->run.may_sleep && run->idle_timeouts > test_of(run)->timeouts + IDLE_TIMEOUTS;
    return machine_next_deadline(&run->machine) != NEVER && run->idle_timeouts < limit;
}

static void end(struct run *run)
{
    struct test *test = test_of(run);

    if (!state_of(run)->is_calm)
        return;
    if (run->idle_timeouts < CALM_TIMEOUTS)
        test->timeouts = run->idle_timeouts;
    test->has_overtaken = run->has_overtaken;
    test->thread_count = 0;
    for (size_t i = run->machine.threads->len; i-- > 0;) {
        if (thread_at(&run->machine, i)->process->number >= test->process) {
            test->first_thread = (int)i;
            test->thread_count++;
        }
    }
}

static bool open_test(struct subject *subject, GError **error)
{
    struct test *test = subject->job->settings;
    struct test_state *state = subject->state = g_new0(struct test_state, 1);

    /* Its stdin is empty, as under a test runner. */
    close(subject->input[1]);
    subject->input[1] = -1;
    subject->options.observers_call = WAKECHECK_SYSCALL;
    subject->options.statistics = test->statistics;
    subject->options.isolation = test->isolation;
    subject->options.stale_is_in_vain = true;
    subject->facts.skip_reason = g_strdup(test->skip_reason);
    if (test->snapshot_call == ULONG_MAX) {
        state->finds_snapshot = true;
        subject_boot(subject, NULL);
        state->finds_snapshot = false;
    }
    if (subject_boot(subject, NULL))
        return true;
    /* How far a program gets by a given call can differ a little between starts. */
    test->snapshot_call = 0;
    return subject_boot(subject, error);
}

static struct judge *new_judge(const struct subject *subject)
{
    const struct test *test = subject->job->settings;

    return judge_test(test->process, test->allows_any_delay);
}

const struct driver test_driver = {
    .has_terminal = true,
    .hides_start_up = true,
    .hides_progress = true,
    .has_main_thread = true,
    .open = open_test,
    .new_judge = new_judge,
    .begin = begin,
    .before_call = before_call,
    .observe = observe,
    .at_rest = sleeps_on,
    .is_clutter = suite_is_clutter,
    .end = end,
};

bool test_prepare(struct job *job, GError **error)
{
    struct test *test = job->settings;
    struct subject *subject = subject_open(job, error);
    struct run_result result;

    if (!subject)
        return false;
    ((struct test_state *)subject->state)->is_calm = true;
    result = run_subject(subject,
                         &(struct plan){.step_from = UINT32_MAX, .give_up_at = test->give_up_at});
    /* If the usual order fails, others would only tell the same story again. */
    if (result.problem || judge_verdict(result.judge)->violations->len > 0)
        test->thread_count = 0;
    if (!job->eager && judge_verdict(result.judge)->exit_status == SKIPPED)
        test->skip_reason = "the test exits with status 77";
    /* A test that leaves files changed may read them as it starts, so it must start afresh. */
    if (result.touched_outside)
        test->snapshot_call = 0;
    job->runs_alone = result.touched_outside && test->isolation != ISOLATION_NAMESPACES;
    job->endless = g_hash_table_ref(subject->endless);
    run_result_clear(&result);
    subject_close(subject);
    return true;
}

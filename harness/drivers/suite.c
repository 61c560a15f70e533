/*
 * Check's runner forks a process for each test, waits for it, and can be asked to print a line of
 * TAP about it. Those lines give the names of the tests and their outcomes, so the suite needs
 * neither a change nor its symbols. Tests that are not being searched are ended as they start.
 */
#include "drivers/suite.h"

#include <sys/syscall.h>

static bool is_skipped(const struct run *run, const struct process *process)
{
    const struct test *test = run->subject->job->settings;
    const struct test_state *state = run->subject->state;

    if (state->listing)
        return !state->only_watches && process->parent == process_at(&run->machine, 0);
    for (size_t i = 0; test->others && process->number != test->process && i < test->others->len;
         i++)
        if (g_array_index(test->others, struct listed, i).process == process->number)
            return true;
    return false;
}

static void read_outcome(struct run *run, struct thread *thread)
{
    static GRegex *form;
    const struct test *test = run->subject->job->settings;
    struct test_state *state = run->subject->state;
    g_autofree char *line = call_strings(thread);
    g_autoptr(GMatchInfo) match = NULL;

    if (!form)
        form = g_regex_new("^(not )?ok \\d+ - [^:\\n]*:([^\\n]*?):(\\w+): (.*)",
                           G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    state->run.is_empty |= g_str_equal(line, "1..0\n") || g_str_has_suffix(line, "\n1..0\n");
    if (!state->run.last_child || !g_regex_match(form, line, 0, &match))
        return;

    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *name = g_strconcat(parts[2], "/", parts[3], NULL);
    g_autofree char *message = g_strconcat("the test fails: ", parts[4], NULL);

    state->run.has_failed |= parts[1][0] != 0;
    if (state->listing) {
        struct listed listed = {g_utf8_make_valid(name, -1), state->run.last_child};

        g_array_append_val(state->listing, listed);
    } else if (state->run.last_child == test->process) {
        if (parts[1][0])
            machine_emit(&run->machine, thread,
                         (struct event){EVENT_FAULT, .fault = {.kind = "", .message = message}});
        machine_emit(&run->machine, thread, (struct event){.type = EVENT_END});
        run->machine.halted = true;
    }
    state->run.last_child = 0;
}

bool suite_before_call(struct run *run, struct thread *thread)
{
    const struct test *test = run->subject->job->settings;
    struct test_state *state = run->subject->state;

    if ((!state->listing && !test->others) || thread->call.number != SYS_write)
        return false;
    /* A suite may have named a file of its own for the TAP. */
    if (thread->process->number == 0)
        read_outcome(run, thread);
    else if (thread->process->number == test->process && !state->run.own_writes++)
        state->run.channel = thread->call.arguments[0];
    /* The runner gives up on a test that has told it nothing, so the first write goes through. */
    if (!is_skipped(run, thread->process) || !state->run.writes[thread->process->number]++)
        return false;
    machine_end_process(&run->machine, thread);
    return true;
}

/* Check reports each assertion to its runner, and tries out a timer before the test starts. */
bool suite_is_clutter(const struct run *run, const struct thread *thread)
{
    const struct test *test = run->subject->job->settings;
    const struct test_run *current = &((const struct test_state *)run->subject->state)->run;
    long call = thread->call.number;

    if (!test->others || thread->process->number != test->process)
        return false;
    if (call == SYS_write)
        return thread->call.arguments[0] == current->channel;
    return current->own_writes == 0 ||
           (current->own_writes == 1 && (call == SYS_timer_create || call == SYS_timer_delete));
}

/* A test that fails explains a bad exit status of its runner, but not a crash or a hang. */
static bool has_own_fault(const struct run_result *result, bool has_failed_test)
{
    const struct judgement *verdict = judge_verdict(result->judge);

    if (result->problem)
        return !has_failed_test;
    return verdict->violations->len > 0 &&
           !(has_failed_test && verdict->exit_status > 0 && verdict->exit_status < 128);
}

/* A fixture that the runner calls belongs to no test, and nor does the rest of main(). */
bool test_add_runner(GArray *jobs, struct job whole, GError **error)
{
    struct test *test = whole.settings;
    g_autoptr(GArray) listing = g_array_new(FALSE, FALSE, sizeof(struct listed));
    struct subject *subject = NULL;
    struct test_state *state = NULL;
    struct run_result result;
    bool is_in_test = false;

    if (g_array_index(jobs, struct job, 0).settings == test)
        return true;
    /* The tests have sweeps of their own. */
    test->narrows_sweep = true;
    whole.counted = "the runner exits with status 0, since each of its tests passes";
    subject = subject_open(&whole, error);
    if (!subject)
        return false;
    state = subject->state;
    state->listing = listing;
    state->only_watches = true;
    result = run_subject(subject,
                         &(struct plan){.step_from = UINT32_MAX, .give_up_at = test->give_up_at});
    for (size_t i = 0; i < jobs->len; i++)
        is_in_test |= ((struct test *)g_array_index(jobs, struct job, i).settings)->process ==
                      state->run.last_child;
    if (!is_in_test && has_own_fault(&result, state->run.has_failed))
        g_array_append_val(jobs, whole);
    for (size_t i = 0; i < listing->len; i++)
        g_free(g_array_index(listing, struct listed, i).name);
    run_result_clear(&result);
    subject_close(subject);
    return true;
}

static GArray *list_tests(const struct job *whole, GError **error)
{
    const struct test *test = whole->settings;
    struct subject *subject = subject_open(whole, error);
    GArray *listing = NULL;
    struct run_result result;

    if (!subject)
        return NULL;
    listing = g_array_new(FALSE, FALSE, sizeof(struct listed));
    ((struct test_state *)subject->state)->listing = listing;
    result = run_subject(subject,
                         &(struct plan){.step_from = UINT32_MAX, .give_up_at = test->give_up_at});
    if (listing->len > 0 && result.problem) {
        g_set_error(error, WAKECHECK_ERROR, STATUS_INCOMPLETE,
                    "cannot list the suite's tests: %s. Choose fewer with CK_RUN_CASE",
                    result.problem);
        g_clear_pointer(&listing, g_array_unref);
    } else if (listing->len == 0 && ((struct test_state *)subject->state)->run.is_empty &&
               judge_verdict(result.judge)->violations->len == 0) {
        g_set_error(error, WAKECHECK_ERROR, STATUS_BAD_INPUT,
                    "the suite runs no test; are CK_RUN_SUITE and CK_RUN_CASE right?");
        g_clear_pointer(&listing, g_array_unref);
    }
    run_result_clear(&result);
    subject_close(subject);
    return listing;
}

GArray *test_jobs(struct job whole, GError **error)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *listing = NULL;
    GArray *jobs = NULL;

    /* A hang is ours to find, and a stall would make Check's own timeout run out. */
    g_setenv("CK_TIMEOUT_MULTIPLIER", "0", TRUE);
    g_setenv("CK_TAP_LOG_FILE_NAME", "-", TRUE);
    listing = list_tests(&whole, error);
    if (!listing)
        return NULL;
    jobs = g_array_new(FALSE, FALSE, sizeof(struct job));
    for (size_t i = 0; i < listing->len; i++) {
        const struct listed *listed = &g_array_index(listing, struct listed, i);
        unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(counts, listed->name));
        struct test *test = g_memdup2(whole.settings, sizeof *test);
        struct job job = whole;

        /* The turns of a looping test share a name. */
        g_hash_table_insert(counts, listed->name, GUINT_TO_POINTER(earlier + 1));
        job.scenario = earlier ? g_strdup_printf("%s/%u", listed->name, earlier) : listed->name;
        job.words = g_strdupv(whole.words);
        g_free(job.words[1]);
        job.words[1] = g_strdup(job.scenario);
        job.counted = "passes";
        job.settings = test;
        test->process = listed->process;
        test->others = listing;
        g_array_append_val(jobs, job);
    }
    if (listing->len == 0) {
        g_array_unref(listing);
        g_array_append_val(jobs, whole);
    }
    return jobs;
}

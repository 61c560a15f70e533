/*
 * Check's runner forks a process for each test, waits for it, and can be asked to print a line of
 * TAP about it. Those lines give the names of the tests and their outcomes, so the suite needs
 * neither a change nor its symbols. Tests that are not being searched are ended as they start.
 */
#include "drivers/suite.h"

#include <sys/syscall.h>
#include <unistd.h>

static bool is_skipped(const struct run *run, const struct process *process)
{
    const struct test *test = run->subject->job->settings;
    const struct test_state *state = run->subject->state;

    if (state->listing)
        return process->parent == process_at(&run->machine, 0);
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
    if (!state->run.last_child || !g_regex_match(form, line, 0, &match))
        return;

    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *name = g_strconcat(parts[2], "/", parts[3], NULL);
    g_autofree char *message = g_strconcat("the test fails: ", parts[4], NULL);

    if (state->listing) {
        struct listed listed = {g_utf8_make_valid(name, -1), state->run.last_child};

        g_array_append_val(state->listing, listed);
    } else if (state->run.last_child == test->process) {
        if (parts[1][0])
            machine_emit(&run->machine, thread,
                         (struct event){EVENT_FAULT, .fault = {"", message}});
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
    if (thread->process->number == 0 && thread->call.arguments[0] == STDOUT_FILENO)
        read_outcome(run, thread);
    /* The runner gives up on a test that has told it nothing, so the first write goes through. */
    if (!is_skipped(run, thread->process) || !state->run.writes[thread->process->number]++)
        return false;
    machine_end_process(&run->machine, thread);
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

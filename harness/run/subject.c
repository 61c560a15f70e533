/* Starts a subject once, and forks each run from it before it owns anything that a fork shares. */
#include "run/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct winsize first_size = {.ws_row = 24, .ws_col = 80};

/* A program's output goes to a terminal, so that stdio does not hold its lines back. */
static bool open_streams(struct subject *subject, GError **error)
{
    struct stat status = {0};
    bool opened = pipe2(subject->input, O_CLOEXEC) == 0;

    if (subject->job->driver->has_terminal)
        opened =
            opened && openpty(&subject->terminal[0], &subject->terminal[1], NULL, NULL, NULL) == 0;
    else
        subject->terminal[1] = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (!opened || fstat(subject->terminal[1], &status) != 0) {
        g_set_error(error, WAKECHECK_ERROR, STATUS_FAULT, "cannot open the program's streams: %s",
                    g_strerror(errno));
        return false;
    }
    if (subject->job->driver->has_terminal) {
        subject->options.terminal = status.st_rdev;
        subject->options.slave = subject->terminal[1];
        tcgetattr(subject->terminal[1], &subject->modes);
    }
    return true;
}

static void reset_streams(const struct subject *subject)
{
    char unread[4096];

    fcntl(subject->input[0], F_SETFL, O_NONBLOCK);
    while (read(subject->input[0], unread, sizeof unread) > 0)
        continue;
    fcntl(subject->input[0], F_SETFL, 0);
    fcntl(subject->terminal[1], F_SETFL, 0);
    if (subject->options.is_interactive) {
        tcsetattr(subject->terminal[1], TCSANOW, &subject->modes);
        tcflush(subject->terminal[1], TCIOFLUSH);
        ioctl(subject->terminal[0], TIOCSWINSZ, &first_size);
    }
}

static void explain_failed_boot(const struct run *run, GError **error)
{
    const GPtrArray *violations = judge_verdict(run->result.judge)->violations;
    const char *why = violations->len > 0 ? ((struct violation *)violations->pdata[0])->message
                      : run->machine.threads->len > 1
                          ? "it starts a thread while it is being loaded"
                          : "it goes to sleep while it is being loaded";

    g_set_error(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, "the program does not start: %s",
                run->machine.problem ? run->machine.problem : why);
}

bool subject_boot(struct subject *subject, GError **error)
{
    static const struct plan undisturbed = {.step_from = UINT32_MAX};
    bool is_interactive = subject->options.is_interactive;
    const int stdio[] = {is_interactive ? subject->terminal[1] : subject->input[0],
                         subject->terminal[1], subject->terminal[1]};
    struct run run;

    subject->options.input = is_interactive ? subject->terminal[0] : subject->input[1];
    if (is_interactive)
        reset_streams(subject);
    run_begin(&run, subject, &undisturbed);
    run.booting = true;
    if (machine_spawn(&run.machine, subject->job->argv, stdio, error)) {
        driver_of(&run)->begin(&run);
        scheduler_run(&run);
        if (run.took_snapshot && run.machine.threads->len == 1)
            subject->snapshot = machine_snapshot(&run.machine);
        else
            explain_failed_boot(&run, error);
    }
    run_finish(&run);
    run_result_clear(&run.result);
    return subject->snapshot.thread;
}

/* The inode numbers that a run sees must not depend on the runs before it. */
static bool must_repeat(const struct run *run)
{
    return run->progress.has_learnt || run->machine.wants_cover ||
           (run->machine.saw_new_inode && run->subject->has_spent_inodes);
}

bool subject_try_run(struct subject *subject, const struct plan *plan, struct run_result *result)
{
    const struct driver *driver = subject->job->driver;
    g_autoptr(GError) error = NULL;
    struct run run;
    bool is_done = false;

    /* Only a new start gives new namespaces. */
    if (subject->is_used_up) {
        clients_unload(subject);
        snapshot_clear(&subject->snapshot);
        subject->is_used_up = !subject_boot(subject, &error);
        subject->has_spent_inodes = false;
    }
    if (!error)
        clients_load(subject);
    run_begin(&run, subject, plan);
    if (driver->has_terminal)
        reset_streams(subject);
    if (error || subject->unfolding_problem) {
        machine_give_up(&run.machine, "%s", error ? error->message : subject->unfolding_problem);
    } else if (machine_fork(&run.machine, &subject->snapshot)) {
        driver->begin(&run);
        scheduler_run(&run);
        if (driver->end && !must_repeat(&run))
            driver->end(&run);
        if (driver->clear)
            driver->clear(&run);
    } else {
        machine_give_up(&run.machine,
                        "cannot fork the program; the machine may be out of processes or memory");
    }
    run_finish(&run);
    subject->is_used_up |= subject->options.isolation == ISOLATION_NAMESPACES &&
                           (run.result.touched_outside || run.machine.wants_cover);
    *result = run.result;
    is_done = !must_repeat(&run);
    if (is_done && subject->calls_seen == 0)
        subject->calls_seen = run.machine.calls;
    subject->has_spent_inodes |= run.machine.made_files;
    return is_done;
}

struct run_result run_subject(struct subject *subject, const struct plan *plan)
{
    struct run_result result;

    subject->is_settled |= plan->reference || plan->schedule.count > 0;
    if (plan->recording) {
        plan->recording->subject = subject;
        plan->recording->schedule = plan->schedule;
        plan->recording->step_from = plan->step_from;
        plan->recording->give_up_at = plan->give_up_at;
    }
    while (!subject_try_run(subject, plan, &result)) {
        run_result_clear(&result);
        if (plan->recording)
            recording_empty(plan->recording);
    }
    return result;
}

static void copy_fact(void *fact, void *same, void *facts)
{
    g_hash_table_insert(facts, fact, same);
}

/* A stop costs far less on one CPU, and a subject that counts its CPUs must always find as many. */
static void stay_on_this_cpu(struct subject *subject)
{
    cpu_set_t here;

    sched_getaffinity(0, sizeof subject->cpus, &subject->cpus);
    CPU_ZERO(&here);
    CPU_SET(MAX(sched_getcpu(), 0), &here);
    sched_setaffinity(0, sizeof here, &here);
}

struct subject *subject_open(const struct job *job, GError **error)
{
    struct subject *subject = g_new(struct subject, 1);

    *subject = (struct subject){.job = job, .input = {-1, -1}, .terminal = {-1, -1}};
    subject->options.symbols = symbols_new(job->runtime);
    subject->endless = g_hash_table_new(NULL, NULL);
    if (job->endless)
        g_hash_table_foreach(job->endless, copy_fact, subject->endless);
    stay_on_this_cpu(subject);
    tracee_start_watchdog();
    if (open_streams(subject, error) && job->driver->open(subject, error))
        return subject;
    subject_close(subject);
    return NULL;
}

void subject_close(struct subject *subject)
{
    clients_unload(subject);
    snapshot_clear(&subject->snapshot);
    tracee_stop_watchdog();
    sched_setaffinity(0, sizeof subject->cpus, &subject->cpus);
    for (size_t i = 0; i < 2; i++) {
        close(subject->input[i]);
        close(subject->terminal[i]);
    }
    cpu_trim_code();
    symbols_free(subject->options.symbols);
    g_hash_table_unref(subject->endless);
    g_free(subject->unfolding_problem);
    g_free(subject->facts.problem);
    g_free(subject->facts.refusal);
    g_free(subject->facts.skip_reason);
    g_free(subject->state);
    g_free(subject);
}

const struct subject_facts *subject_facts(const struct subject *subject)
{
    return &subject->facts;
}

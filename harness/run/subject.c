/* Starts a subject once, and forks each run from it before it owns anything that a fork shares. */
#include "machine/kernel.h"

#include <fcntl.h>
#include <pty.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static const struct plan undisturbed = {.step_from = UINT32_MAX};

/* A program's output goes to a terminal, so that stdio does not hold its lines back. */
static bool open_streams(struct subject *subject, GError **error)
{
    struct stat status = {0};
    bool opened = pipe2(subject->input, O_CLOEXEC) == 0;

    if (subject->job->program)
        opened =
            opened && openpty(&subject->terminal[0], &subject->terminal[1], NULL, NULL, NULL) == 0;
    else
        subject->terminal[1] = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (!opened || fstat(subject->terminal[1], &status) != 0) {
        g_set_error(error, WAKECHECK_ERROR, STATUS_FAULT, "cannot open the subject's streams: %s",
                    g_strerror(errno));
        return false;
    }
    subject->terminal_device = status.st_rdev;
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
}

static void run_before_command(struct run *run)
{
    char *argv[] = {"/bin/sh", "-c", run->program->before, NULL};
    g_autoptr(GError) error = NULL;
    int status = 0;

    tracee_stop_watchdog();
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status,
                      &error) ||
        !g_spawn_check_wait_status(status, &error))
        run_give_up(run, "the --before command failed: %s", error->message);
    tracee_start_watchdog();
}

static void keep_origin(struct subject *subject, struct run *run)
{
    struct thread *origin = subject->origin;

    tracee_skip(&origin->tracee);
    cpu_set_call(cpu_of(origin), &origin->call, false);
    cpu_jump(cpu_of(origin), origin->call_pc);
    memory_sync();
    cpu_return_vectors(cpu_of(origin));
    origin->process->relocated = false;
    subject->calls = run->calls;
    subject->now = run->now;
    g_ptr_array_steal_index(run->threads, 0);
    g_ptr_array_steal_index(run->processes, 0);
}

static void explain_failed_boot(const struct run *run, GError **error)
{
    const GPtrArray *violations = judge_verdict(run->result.judge)->violations;
    const char *why = violations->len > 0     ? ((struct violation *)violations->pdata[0])->message
                      : run->threads->len > 1 ? "it starts a thread while it is being loaded"
                                              : "it goes to sleep while it is being loaded";

    g_set_error(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, "the subject does not start: %s",
                run->result.problem ? run->result.problem : why);
}

static bool boot(struct subject *subject, GError **error)
{
    const int stdio[] = {subject->input[0], subject->terminal[1], subject->terminal[1]};
    struct tracee tracee;
    struct thread *thread = NULL;
    struct run run;

    if (!tracee_spawn(&tracee, subject->job->argv, stdio, error))
        return false;
    run_begin(&run, subject, &undisturbed, PURPOSE_BOOT);
    thread = thread_add(&run, process_add(&run, tracee.cpu.tid, NULL), tracee.cpu.tid);
    thread->tracee = tracee;
    process_prepare_image(thread);
    run_to_end(&run);
    if (subject->origin && run.threads->len == 1) {
        keep_origin(subject, &run);
    } else {
        subject->origin = NULL;
        explain_failed_boot(&run, error);
    }
    run_finish(&run);
    run_result_clear(&run.result);
    return subject->origin;
}

/* The copy is our child, not the origin's. */
static bool fork_origin(struct run *run)
{
    struct thread *origin = run->subject->origin;
    struct registers registers = cpu_save(cpu_of(origin));
    struct call call = {SYS_clone, .arguments = {CLONE_PARENT | SIGCHLD}};
    struct stop stop = tracee_enter(&origin->tracee, origin->call_pc, &call);
    struct thread *thread = NULL;

    if (stop.kind == STOP_ENTRY)
        stop = tracee_proceed(&origin->tracee, false);
    if (stop.kind == STOP_CLONE) {
        tracee_proceed(&origin->tracee, false);
        thread = thread_add(run, process_add(run, stop.value, origin->process), stop.value);
        tracee_adopt(&thread->tracee, stop.value);
        cpu_restore(cpu_of(thread), &registers);
        thread->mask = origin->mask;
        thread->clear_tid = origin->clear_tid;
    }
    cpu_restore(cpu_of(origin), &registers);
    return thread;
}

static struct run_result run_for(struct subject *subject, const struct plan *plan,
                                 enum purpose purpose)
{
    struct run run;

    run_begin(&run, subject, plan, purpose);
    if (run.program)
        reset_streams(subject);
    if (run.program && run.program->before)
        run_before_command(&run);
    if (!fork_origin(&run))
        run_give_up(&run, "cannot fork the subject; the machine may be out of processes or memory");
    else if (run.program)
        startup_begin(&run);
    run_to_end(&run);
    if (run.program && run.threads->len > 0)
        startup_conclude(&run);
    run_finish(&run);
    return run.result;
}

struct run_result run_subject(struct subject *subject, const struct plan *plan)
{
    return run_for(subject, plan, PURPOSE_JUDGE);
}

static bool boot_program(struct subject *subject, GError **error)
{
    struct plan plan = undisturbed;
    struct run_result scouted;

    /* How far a program gets by a given call can differ a little between starts. */
    subject->snapshot_call = subject->job->program->snapshot_call;
    if (subject->snapshot_call == 0 || !boot(subject, NULL)) {
        subject->snapshot_call = 0;
        subject->spoilt = subject->too_far = false;
        if (!boot(subject, error))
            return false;
    }
    plan.give_up_at = subject->job->program->give_up_at;
    scouted = run_for(subject, &plan, PURPOSE_SCOUT);
    subject->scouting.problem = g_steal_pointer(&scouted.problem);
    run_result_clear(&scouted);
    return true;
}

struct subject *subject_open(const struct job *job, GError **error)
{
    struct subject *subject = g_new(struct subject, 1);

    *subject = (struct subject){.job = job, .input = {-1, -1}, .terminal = {-1, -1}};
    subject->symbols = symbols_new(job->program ? NULL : job->argv[0]);
    tracee_start_watchdog();
    if (open_streams(subject, error) &&
        (job->program ? boot_program(subject, error) : boot(subject, error)))
        return subject;
    subject_close(subject);
    return NULL;
}

void subject_close(struct subject *subject)
{
    if (subject->origin) {
        kill(subject->origin->process->pid, SIGKILL);
        tracee_reap(subject->origin->process->pid);
        process_free(subject->origin->process);
        thread_free(subject->origin);
    }
    tracee_stop_watchdog();
    for (size_t i = 0; i < 2; i++) {
        close(subject->input[i]);
        close(subject->terminal[i]);
    }
    cpu_forget_code();
    symbols_free(subject->symbols);
    g_free(subject->scouting.problem);
    g_free(subject->skip_reason);
    g_free(subject);
}

const char *subject_skip_reason(const struct subject *subject)
{
    return subject->skip_reason;
}

int subject_least_depth(const struct subject *subject)
{
    return subject->least_depth;
}

const struct scouting *subject_scouting(const struct subject *subject)
{
    return &subject->scouting;
}

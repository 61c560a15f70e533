/* Hands a run over to gdb, stopped at the point where its last timed event lands. */
#include "machine/kernel.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Makes a call in the thread and puts it back as it was. */
static void slip_in(struct thread *thread, uint64_t pc, struct call call)
{
    struct registers registers = cpu_save(cpu_of(thread));

    tracee_set_mask(&thread->tracee, UINT64_MAX);
    tracee_enter(&thread->tracee, pc, &call);
    tracee_proceed(&thread->tracee, false);
    tracee_set_mask(&thread->tracee, thread->mask);
    cpu_restore(cpu_of(thread), &registers);
}

static void let_go(struct run *run, struct thread *thread)
{
    uint64_t pc = thread->call_pc ? thread->call_pc : run->subject->origin->call_pc;

    stores_drain(run, thread);
    if (thread->state != THREAD_RUNNABLE && thread->state != THREAD_PARKED &&
        thread->state != THREAD_IN_VFORK) {
        cpu_set_call(cpu_of(thread), &thread->call, false);
        cpu_jump(cpu_of(thread), thread->call_pc);
    }
    /* Yama lets only the named process and its descendants attach. */
    slip_in(thread, pc, (struct call){SYS_prctl, .arguments = {PR_SET_PTRACER, getpid()}});
    slip_in(thread, pc, (struct call){SYS_prctl, .arguments = {PR_SET_PDEATHSIG, SIGKILL}});
}

static void run_gdb(struct run *run, const struct thread *thread, const struct action *action)
{
    g_autofree char *pid = g_strdup_printf("%d", thread->process->pid);
    g_autofree char *select = g_strdup_printf(
        "python [t.switch() for t in gdb.selected_inferior().threads() if t.ptid[1] == %d]",
        thread->tracee.cpu.tid);
    g_autofree char *note =
        action && action->kind == ACTION_SIGNAL
            ? g_strdup_printf("echo wakecheck: %s is pending, and lands here when you continue\\n",
                              signal_name(action->value))
            : g_strdup("echo wakecheck: stopped at the last timed event or, with none, where the "
                       "sweep begins\\n");
    g_autofree char *home = g_path_get_dirname(run->subject->job->argv[0]);
    g_autofree char *installed = g_build_filename(home, "src", NULL);
    char *argv[] = {"gdb",
                    "-d",
                    !run->program && g_file_test(installed, G_FILE_TEST_IS_DIR) ? installed : ".",
                    "-q",
                    "-iex",
                    "set auto-load libthread-db off",
                    "-p",
                    pid,
                    "-ex",
                    "pipe handle all nostop noprint pass | cat >/dev/null",
                    "-ex",
                    "pipe handle SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT stop | cat >/dev/null",
                    "-ex",
                    "pipe handle SIGSTOP nostop noprint nopass | cat >/dev/null",
                    "-ex",
                    thread->tracee.cpu.tid == thread->process->pid ? "echo" : select,
                    "-ex",
                    "backtrace",
                    "-ex",
                    note,
                    NULL};
    g_autoptr(GError) error = NULL;
    void (*interrupt)(int) = signal(SIGINT, SIG_IGN); /* Ctrl-C is gdb's now */

    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, NULL,
                      NULL, NULL, NULL, NULL, &error))
        run_give_up(run, "cannot start gdb: %s", error->message);
    (void)signal(SIGINT, interrupt);
}

void debugger_take_over(struct run *run, struct thread *thread, const struct action *action)
{
    struct process *process = thread->process;

    tracee_stop_watchdog();
    run->fired = run->plan->schedule.count;
    run->over = true;
    for (size_t i = 0; i < run->threads->len; i++)
        if (thread_at(run, i)->process == process && thread_at(run, i)->state != THREAD_GONE)
            let_go(run, thread_at(run, i));
    for (size_t i = 0; i < run->threads->len; i++) {
        struct thread *other = thread_at(run, i);

        if (other->process == process && other->state != THREAD_GONE) {
            tracee_detach(&other->tracee, process->pid);
            other->state = THREAD_GONE;
        }
    }
    if (process->number == 0)
        waitid(P_PID, process->pid, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
    if (action && action->kind == ACTION_SIGNAL)
        kill(process->pid, action->value);
    run_gdb(run, thread, action);
    tracee_start_watchdog();
}

/* Starts the first tracee. */
#include "tracer/namespaces.h"
#include "tracer/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
              PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE,
};

/* Exits with errno if the program cannot be run. */
static _Noreturn void become(char *const *argv, const int stdio[3], bool isolated,
                             const int gate[2])
{
    const uint64_t default_action[4] = {0};
    sigset_t none;
    char go = 0;

    close(gate[1]);
    if (read(gate[0], &go, 1) != 1)
        _exit(ECHILD);
    if (isolated && !namespaces_enter())
        _exit(errno);
    setsid();
    for (int descriptor = 0; descriptor < 3; descriptor++)
        dup2(stdio[descriptor], descriptor);
    closefrom(3);
    ioctl(STDIN_FILENO, TIOCSCTTY, 0); /* which fails unless it is a terminal */
    /* The raw call reaches the signals that libc keeps for itself, too. */
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* Where this is refused, searches of a program that execs are slower but find the same. */
    personality(ADDR_NO_RANDOMIZE);
    setenv("LD_BIND_NOW", "1", 1);
    /* Reading the cycle counter then faults, and the harness answers. */
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    execvp(argv[0], argv);
    _exit(errno);
}

static struct stop run_to_exec(pid_t pid)
{
    int status = 0;

    for (;;) {
        if (waitpid(pid, &status, __WALL) < 0) {
            if (errno != EINTR)
                return (struct stop){STOP_GONE, W_EXITCODE(errno, 0)};
        } else if (!WIFSTOPPED(status)) {
            return (struct stop){STOP_GONE, status};
        } else if (status >> 16 == PTRACE_EVENT_EXEC) {
            return (struct stop){STOP_EXEC, 0};
        } else {
            /* An exec that fails late raises SIGSEGV, again and again if that is held back. */
            ptrace(PTRACE_CONT, pid, NULL,
                   GINT_TO_POINTER(WSTOPSIG(status) == SIGSEGV ? SIGSEGV : 0));
        }
    }
}

static bool seize(pid_t pid, int gate, GError **error)
{
    if (ptrace(PTRACE_SEIZE, pid, NULL, OPTIONS) == 0 && write(gate, "", 1) == 1)
        return true;
    g_set_error(error, WAKECHECK_ERROR, STATUS_CANNOT_TRACE,
                "ptrace is not allowed here (%s). Set kernel.yama.ptrace_scope to 0 or 1, allow "
                "ptrace in the container's seccomp profile, and run under no debugger or emulator; "
                "`wakecheck doctor` says which applies",
                g_strerror(errno));
    kill(pid, SIGKILL);
    tracee_reap(pid);
    return false;
}

static bool refuse(const char *program, const char *why, GError **error)
{
    g_set_error(error, WAKECHECK_ERROR, STATUS_BAD_INPUT, "cannot run %s: %s", program, why);
    return false;
}

bool tracee_spawn(struct tracee *tracee, char *const *argv, const int stdio[3], bool isolated,
                  GError **error)
{
    g_autofree char *path = g_find_program_in_path(argv[0]);
    const char *fault = path ? executable_fault(path) : NULL;
    struct stop stop;
    bool seized = false;
    int gate[2] = {-1, -1};
    pid_t pid = -1;

    if (fault)
        return refuse(argv[0], fault, error);
    /* An ignored SIGCHLD would hide exits from us, and an orphan must be ours to reap. */
    (void)signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (pipe2(gate, O_CLOEXEC) == 0)
        pid = fork();
    if (pid == 0)
        become(argv, stdio, isolated, gate);
    if (pid < 0)
        g_set_error(error, WAKECHECK_ERROR, STATUS_FAULT, "cannot start a process: %s",
                    g_strerror(errno));
    else
        seized = seize(pid, gate[1], error);
    close(gate[0]);
    close(gate[1]);
    if (!seized)
        return false;

    stop = run_to_exec(pid);
    *tracee = (struct tracee){.cpu.tid = pid, .entered = true};
    if (stop.kind == STOP_EXEC && tracee_image_fault(tracee)) {
        kill(pid, SIGKILL);
        tracee_reap(pid);
        return refuse(argv[0], "its interpreter is truncated, or is no 64-bit program", error);
    }
    if (stop.kind == STOP_EXEC && tracee_proceed(tracee, false).kind == STOP_RETURN)
        return true;
    if (WIFSIGNALED(stop.value))
        return refuse(argv[0], "the kernel cannot load it, so it may be damaged", error);
    if (path && WEXITSTATUS(stop.value) == ENOENT)
        return refuse(argv[0], "the interpreter or loader that it names is missing", error);
    return refuse(argv[0], g_strerror(WEXITSTATUS(stop.value)), error);
}

#include "base/stop.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", command_run, "check event loops against scenarios"},
    {"exec", command_exec, "check an unmodified program"},
    {"test", command_test, "run a test binary under every schedule"},
    {"bisect", command_bisect, "search with the exit statuses of `git bisect run`"},
    {"replay", command_replay, "repeat one finding, or stop at it in gdb"},
    {"merge", command_merge, "join the shards of one search"},
    {"list", command_list, "name the bundled loops and scenarios"},
    {"trace", command_trace, "show, compare and check normalised strace logs"},
    {"stress", command_stress, "race a loop on real cores, untraced"},
    {"doctor", command_doctor, "say whether this machine can trace, and what to change"},
    {"explain", command_explain, "say what a kind of finding means"},
    {"lab", command_lab, "work through the course"},
    {"grade", command_grade, "grade submissions to a lab"},
};

static pid_t first_process;

static void print_usage(FILE *stream)
{
    fputs("Usage: wakecheck COMMAND [ARGUMENT...]\n\n"
          "Find lost wakeups by trying a signal at every instruction.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExit status:\n"
          "  0   everything asked for was explored, with no finding\n"
          "  1   a finding\n"
          "  2   bad usage or input, or nothing ran\n"
          "  3   no finding, but the search is incomplete\n"
          "  77  this machine cannot trace\n"
          "  99  a fault in wakecheck itself\n\n"
          "See also `wakecheck COMMAND --help` and `wakecheck --version`.\n",
          stream);
}

/* Runs at exit, because --help exits from inside the option parser. */
static void check_output(void)
{
    if (getpid() != first_process || (fflush(stdout) == 0 && !ferror(stdout)))
        return;

    /*
     * A reader such as `head` may leave early, and then the command's own status stands. We ask
     * the pipe, because errno may have changed since the write failed.
     */
    const char *why = g_strerror(errno);
    struct pollfd output = {.fd = STDOUT_FILENO};

    if (poll(&output, 1, 0) <= 0 || !(output.revents & (POLLERR | POLLHUP)))
        _exit(bisect_fatal_status(cli_refuse("cannot write to standard output: %s", why)));
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* Undoes whatever a parent may have left that would change a result. */
static void settle_process(void)
{
    /* No file may take a closed stream's number. Writes to this stand-in still fail. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            _exit(STATUS_FAULT);

    /* A failed write is reported. Unlike SIG_IGN, a handler does not pass to subjects. */
    struct sigaction survive = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &survive, NULL);
    sigaction(SIGXFSZ, &survive, NULL);
    signal(SIGCHLD, SIG_DFL);

    setlocale(LC_CTYPE, "C.UTF-8");
    first_process = getpid();
    atexit(check_output);
}

static int dispatch(int argc, char **argv)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[0], commands[i].name)) {
            g_autofree char *name = g_strconcat("wakecheck ", argv[0], NULL);
            g_set_prgname(name);
            return commands[i].run(argc, argv);
        }
    }
    return cli_refuse("unknown %s '%s'; see `wakecheck --help`",
                      argv[0][0] == '-' ? "option" : "command", argv[0]);
}

int main(int argc, char **argv)
{
    static const char *const help[] = {"--help", "-h", "help", NULL};

    settle_process();
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("wakecheck " WAKECHECK_VERSION);
        return STATUS_PASS;
    }
    if (!g_strv_contains(help, argv[1])) {
        int status = dispatch(argc - 1, argv + 1);

        if (stop_signal())
            fflush(stdout);
        stop_pass_on_signal();
        return status;
    }
    if (argc > 2)
        return dispatch(2, (char *[]){argv[2], "--help", NULL});
    print_usage(stdout);
    return STATUS_PASS;
}

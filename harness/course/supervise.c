#include "course/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_MILLISECONDS = 100,
    /* Looks that find every process asleep. One that waits for a CPU or a disk is not. */
    SLEEP_LIMIT = 50,
    LOOK_LIMIT = 18000, /* the only limit in wall-clock time, and it gives no grade */
    OUTPUT_LIMIT_MEGABYTES = 8
};

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum field {
    FIELD_STATE = 0,
    FIELD_PARENT = 1,
    FIELD_FIRST_TIME = 11,
    FIELD_LAST_TIME = 14,
    FIELD_THREADS = 17,
    FIELD_PAGES = 21
};

struct process {
    pid_t pid, parent;
    bool awake;
    long ticks, threads, pages;
};

static volatile sig_atomic_t interrupted;

static void note_interruption(int number)
{
    (void)number;
    interrupted = true;
}

void supervise_catch_interruptions(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction present;

        /* Under nohup, a hang-up stays ignored. */
        sigaction(endings[i], NULL, &present);
        if (present.sa_handler != SIG_IGN || endings[i] == SIGTERM)
            sigaction(endings[i], &(struct sigaction){.sa_handler = note_interruption}, NULL);
    }
}

bool supervise_interrupted(void)
{
    return interrupted;
}

static bool read_process(const char *name, struct process *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%s/stat", name);
    g_autofree char *text = NULL;
    g_auto(GStrv) fields = NULL;

    if (!g_ascii_isdigit(name[0]) || !g_file_get_contents(path, &text, NULL, NULL) ||
        !strrchr(text, ')'))
        return false;
    fields = g_strsplit(strrchr(text, ')') + 2, " ", FIELD_PAGES + 2);
    if (g_strv_length(fields) <= FIELD_PAGES)
        return false;
    *process = (struct process){.pid = (pid_t)strtol(name, NULL, 10),
                                .parent = (pid_t)strtol(fields[FIELD_PARENT], NULL, 10),
                                .awake = strchr("RD", fields[FIELD_STATE][0]),
                                .threads = strtol(fields[FIELD_THREADS], NULL, 10),
                                .pages = strtol(fields[FIELD_PAGES], NULL, 10)};
    for (int field = FIELD_FIRST_TIME; field <= FIELD_LAST_TIME; field++)
        process->ticks += strtol(fields[field], NULL, 10);
    return true;
}

/* Orphans come to us, so none escapes this list. */
static GArray *descendants(void)
{
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct process));
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct process));
    struct process process;

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (read_process(name, &process))
            g_array_append_val(all, process);
    for (guint done = 0; done <= found->len && done <= all->len; done++) {
        pid_t parent = done == 0 ? getpid() : g_array_index(found, struct process, done - 1).pid;

        for (guint i = 0; i < all->len; i++)
            if (g_array_index(all, struct process, i).parent == parent)
                g_array_append_val(found, g_array_index(all, struct process, i));
    }
    return found;
}

static void end_descendants(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
        g_autoptr(GArray) left = reaped == 0 ? descendants() : NULL;

        /* A stopped process keeps its place in the count, so the others cannot fork to refill it.
         */
        for (guint i = 0; left && i < left->len; i++)
            kill(g_array_index(left, struct process, i).pid, SIGSTOP);
        for (guint i = 0; left && i < left->len; i++)
            kill(g_array_index(left, struct process, i).pid, SIGKILL);
    }
}

static double reaped_seconds(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
}

struct watch {
    int looks, sleeps;
    long ticks;
};

/* Gives the limit that is passed, or NULL. */
static char *look(const struct sandbox *sandbox, struct watch *watch)
{
    g_autoptr(GArray) processes = descendants();
    struct process sum = {0};

    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = &g_array_index(processes, struct process, i);

        sum.awake |= process->awake;
        sum.ticks += process->ticks;
        sum.threads += process->threads;
        sum.pages += process->pages;
    }
    watch->looks++;
    watch->sleeps += !sum.awake && sum.ticks == watch->ticks;
    watch->ticks = sum.ticks;
    if (sum.threads > TASK_LIMIT)
        return g_strdup_printf("it starts more than %d processes and threads", TASK_LIMIT);
    if (sum.pages * sysconf(_SC_PAGESIZE) > (long)MEMORY_LIMIT_MEGABYTES << 20)
        return g_strdup_printf("it needs more than %d MiB of memory", MEMORY_LIMIT_MEGABYTES);
    if ((double)sum.ticks > sandbox->cpu_seconds * (double)sysconf(_SC_CLK_TCK))
        return g_strdup(EXCESS_CPU);
    return watch->sleeps > SLEEP_LIMIT ? g_strdup("it sleeps where no check can wake it") : NULL;
}

static _Noreturn void start(const struct sandbox *sandbox, enum stage stage,
                            const char *const *argv, int out, int err)
{
    const char *failed = "redirect its streams";

    setsid();
    if (dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0 &&
        dup2(err, STDERR_FILENO) >= 0) {
        closefrom(STDERR_FILENO + 1);
        failed = sandbox_enter(sandbox, stage);
    }
    if (!failed) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execv(argv[0], (char **)argv);
    }
    dprintf(STDERR_FILENO, "the sandbox cannot %s%s: %s", failed ? failed : "run ",
            failed ? "" : argv[0], g_strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

static void collect(struct pollfd *stream, GString *text)
{
    char bytes[1 << 16];
    ssize_t size = stream->revents ? read(stream->fd, bytes, sizeof bytes) : -1;

    if (size > 0)
        g_string_append_len(text, bytes, size);
    else if (size == 0)
        stream->fd = -1;
}

/* False if it is given up for a cause that is not its own. */
static bool await_end(const struct sandbox *sandbox, pid_t child, struct pollfd streams[2],
                      struct ending *ending)
{
    struct watch watch = {0};
    gint64 last_look = g_get_monotonic_time();
    int status = 0;

    while (!ending->excess && !interrupted && watch.looks < LOOK_LIMIT) {
        bool open = streams[0].fd >= 0 || streams[1].fd >= 0;

        if (!open && waitpid(child, &status, WNOHANG) == child) {
            ending->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            return true;
        }
        if (poll(streams, 2, open ? LOOK_MILLISECONDS : 1) > 0) {
            collect(&streams[0], ending->out);
            collect(&streams[1], ending->err);
        }
        if (ending->out->len + ending->err->len > OUTPUT_LIMIT_MEGABYTES << 20) {
            ending->excess = g_strdup_printf("it prints more than %d MiB", OUTPUT_LIMIT_MEGABYTES);
        } else if (g_get_monotonic_time() - last_look >= LOOK_MILLISECONDS * 1000L) {
            ending->excess = look(sandbox, &watch);
            last_look = g_get_monotonic_time();
        }
    }
    return ending->excess;
}

bool supervise(const struct sandbox *sandbox, enum stage stage, const char *const *argv,
               struct ending *ending, GError **error)
{
    double before = reaped_seconds();
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    pid_t child = -1;
    bool ended = false;

    *ending = (struct ending){.status = -1, .out = g_string_new(NULL), .err = g_string_new(NULL)};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0)
        child = fork();
    if (child == 0)
        start(sandbox, stage, argv, out[1], err[1]);
    const char *why = child < 0 ? g_strerror(errno) : "the machine is too slow";
    close(out[1]);
    close(err[1]);
    ended =
        child > 0 && await_end(sandbox, child,
                               (struct pollfd[]){{out[0], POLLIN, 0}, {err[0], POLLIN, 0}}, ending);
    end_descendants();
    close(out[0]);
    close(err[0]);
    ending->cpu_seconds = reaped_seconds() - before;
    if (!ended)
        return harness_fault(error, "%s", interrupted ? "interrupted" : why);
    return ending->status != STATUS_NOT_STARTED || harness_fault(error, "%s", ending->err->str);
}

void ending_clear(struct ending *ending)
{
    g_free(ending->excess);
    g_string_free(ending->out, TRUE);
    g_string_free(ending->err, TRUE);
}

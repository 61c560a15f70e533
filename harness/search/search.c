/* Starts the workers, and puts their parts together. */
#include "search/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROGRESS_INTERVAL_MS = 200
};

struct crew {
    size_t size;
    pid_t pids[CPU_SETSIZE];
    struct pollfd pipes[CPU_SETSIZE];
    GString *inboxes[CPU_SETSIZE];
};

/* A stop costs half as much when tracer and subject share a CPU. Ours comes first. */
static int nth_cpu(const cpu_set_t *allowed, int start, size_t index)
{
    int cpu = start;

    for (index %= CPU_COUNT(allowed); !CPU_ISSET(cpu, allowed) || index-- > 0;)
        cpu = (cpu + 1) % CPU_SETSIZE;
    return cpu;
}

static _Noreturn void become_worker(const struct assignment *assignment, pid_t parent, int cpu,
                                    int output)
{
    cpu_set_t one;

    /* Subjects die with their worker, and a worker with us, however we end. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(STATUS_FAULT);
    (void)signal(SIGINT, SIG_IGN);
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    worker_run(assignment, output);
    _exit(0);
}

static size_t crew_size(const struct assignment *assignment, const cpu_set_t *allowed)
{
    for (size_t i = 0; i < assignment->count; i++) {
        const struct program *program = assignment->jobs[i].program;

        if (program && (program->touches_world || program->before))
            return 1;
    }
    return MIN(assignment->options->workers > 0 ? assignment->options->workers : CPU_COUNT(allowed),
               CPU_SETSIZE);
}

static bool hire(struct crew *crew, const struct assignment *assignment, GError **error)
{
    pid_t self = getpid();
    int start = MAX(sched_getcpu(), 0);
    cpu_set_t allowed;

    sched_getaffinity(0, sizeof allowed, &allowed);
    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t wanted = crew_size(assignment, &allowed); crew->size < wanted; crew->size++) {
        int ends[2];
        pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

        if (pid < 0) {
            g_set_error(error, WAKECHECK_ERROR, STATUS_FAULT, "cannot start a worker: %s",
                        g_strerror(errno));
            return false;
        }
        if (pid == 0)
            become_worker(assignment, self, nth_cpu(&allowed, start, crew->size), ends[1]);
        close(ends[1]);
        crew->pids[crew->size] = pid;
        crew->pipes[crew->size] = (struct pollfd){ends[0], POLLIN, 0};
        crew->inboxes[crew->size] = g_string_new(NULL);
    }
    return true;
}

static bool is_finished(const struct job_board *board, int depth)
{
    return board->units > 0 && board->done[depth] == board->units;
}

static void show_progress(const struct assignment *assignment)
{
    const struct board *board = assignment->board;
    int depth = 1;
    size_t done = 0;

    while (depth < assignment->options->depth && board->next_job[depth + 1] > 0)
        depth++;
    for (size_t i = 0; i < assignment->count; i++)
        done += board->jobs[i].depth < 0 || is_finished(&board->jobs[i], depth);
    if (assignment->options->progress)
        assignment->options->progress(depth, done, assignment->count, board->runs);
}

static bool take_parts(GString *inbox, json_t *results, GError **error)
{
    for (const char *end = NULL; (end = memchr(inbox->str, '\n', inbox->len));) {
        json_auto_t *part = json_loadb(inbox->str, end - inbox->str, 0, NULL);

        g_string_erase(inbox, 0, end - inbox->str + 1);
        if (json_object_get(part, "status")) {
            g_set_error_literal(error, WAKECHECK_ERROR, (int)field_number(part, "status"),
                                field_text(part, "reason"));
            return false;
        }
        result_add(json_array_get(results, field_number(part, "job")), part);
    }
    return true;
}

static bool gather(struct crew *crew, const struct assignment *assignment, json_t *results,
                   GError **error)
{
    static char bytes[1 << 16];

    for (size_t open = crew->size; open > 0; show_progress(assignment)) {
        if (poll(crew->pipes, crew->size, PROGRESS_INTERVAL_MS) <= 0)
            continue;
        for (size_t i = 0; i < crew->size; i++) {
            ssize_t size =
                crew->pipes[i].revents ? read(crew->pipes[i].fd, bytes, sizeof bytes) : -1;

            if (size == 0) {
                close(crew->pipes[i].fd);
                crew->pipes[i].fd = -1;
                open--;
            }
            if (size > 0 &&
                !take_parts(g_string_append_len(crew->inboxes[i], bytes, size), results, error))
                return false;
        }
    }
    return true;
}

static bool dismiss(struct crew *crew, bool succeeded, GError **error)
{
    for (size_t i = 0; i < crew->size; i++) {
        int status = 0;

        if (!succeeded)
            kill(crew->pids[i], SIGKILL);
        while (waitpid(crew->pids[i], &status, 0) < 0 && errno == EINTR)
            continue;
        if (succeeded && status != 0) {
            g_set_error(error, WAKECHECK_ERROR, STATUS_FAULT, "a worker died: %s",
                        WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it gave up");
            succeeded = false;
        }
        close(crew->pipes[i].fd);
        g_string_free(crew->inboxes[i], TRUE);
    }
    return succeeded;
}

static void conclude_job(json_t *result, const struct job_board *board)
{
    int depth = 0;

    while (depth < DEPTH_LIMIT && board->depth != 0 && is_finished(board, depth + 1))
        depth++;
    json_object_set_new(result, "depth", json_integer(depth));
    if (!field_text(result, "reason")[0] && (depth < board->depth || !is_finished(board, 1)))
        result_set_reason(result, "incomplete", budget_spent);
    if (strcmp(field_text(result, "reason"), budget_spent) == 0) {
        g_autofree char *reason =
            depth > 0 ? g_strdup_printf("%s; depth %d was finished", budget_spent, depth)
                      : g_strdup_printf("%s before depth 1 was finished", budget_spent);

        result_set_reason(result, "incomplete", reason);
    }
    result_conclude(result);
}

static json_t *shard_label(const struct assignment *assignment)
{
    const struct search_options *options = assignment->options;
    g_autoptr(GString) all = g_string_new(NULL);
    g_autofree char *digest = NULL;

    g_string_printf(all, "%d %d", options->depth, options->reduce);
    for (size_t i = 0; i < assignment->count; i++) {
        g_autofree char *token = token_make(&assignment->jobs[i], &(struct schedule){0});

        g_string_append(all, token);
    }
    digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, all->str, -1);
    return json_pack("{si si ss}", "index", options->shard, "count", options->shards, "search",
                     digest);
}

json_t *search(const struct job *jobs, size_t count, const struct search_options *options,
               GError **error)
{
    size_t size = sizeof(struct board) + count * sizeof(struct job_board);
    struct assignment assignment = {
        jobs, count, options,
        .board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    struct crew *crew = g_new0(struct crew, 1);
    json_auto_t *results = json_array();
    json_t *document = NULL;

    if (assignment.board == MAP_FAILED)
        g_error("out of memory");
    for (size_t i = 0; i < count; i++)
        json_array_append_new(results, result_new(&jobs[i]));
    if (dismiss(crew, hire(crew, &assignment, error) && gather(crew, &assignment, results, error),
                error)) {
        for (size_t i = 0; i < count; i++)
            conclude_job(json_array_get(results, i), &assignment.board->jobs[i]);
        document = json_pack("{si sO}", "format", DOCUMENT_FORMAT, "results", results);
        if (options->shards > 1)
            json_object_set_new(document, "shard", shard_label(&assignment));
    }
    munmap(assignment.board, size);
    g_free(crew);
    return document;
}

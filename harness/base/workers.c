#include "base/workers.h"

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

/* Goes before each message. With any status but STATUS_PASS, the message is an error's text. */
struct header {
    size_t status, size;
};

struct pool {
    const struct workers *workers;
    size_t started, open;
    pid_t *pids;
    struct pollfd *pipes;
    GString **inboxes;
    GError *error; /* the first */
};

static int to_parent = -1;

static void write_all(const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(to_parent, bytes, size));

        if (written < 0)
            _exit(STATUS_FAULT);
        bytes += written;
        size -= written;
    }
}

static void send_message(struct header header, const char *message)
{
    write_all((const char *)&header, sizeof header);
    write_all(message, header.size);
}

void workers_send(const void *message, size_t size)
{
    send_message((struct header){STATUS_PASS, size}, message);
}

void workers_fail(enum exit_status status, const char *reason)
{
    send_message((struct header){status, strlen(reason) + 1}, reason);
    _exit(0);
}

void *workers_share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        g_error("out of memory");
    return memory;
}

size_t workers_cpus(void)
{
    cpu_set_t allowed;

    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/* A ptrace stop costs half as much when tracer and subject share a CPU. */
static void pin(int cpu, size_t index)
{
    cpu_set_t set;

    if (sched_getaffinity(0, sizeof set, &set) != 0)
        return;
    for (index %= CPU_COUNT(&set); !CPU_ISSET(cpu, &set) || index-- > 0;)
        cpu = (cpu + 1) % CPU_SETSIZE;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static _Noreturn void become_worker(const struct pool *pool, pid_t parent, int first_cpu)
{
    const struct workers *workers = pool->workers;
    GError *error = NULL;

    /* The parent may have died before we asked to be told. */
    if (prctl(PR_SET_PDEATHSIG, workers->interrupted ? SIGTERM : SIGKILL) != 0 ||
        getppid() != parent)
        _exit(STATUS_FAULT);
    /* With a reading end left open here, a write could wait for ever for a dead parent. */
    for (size_t i = 0; i <= pool->started; i++)
        close(pool->pipes[i].fd);
    if (!workers->interrupted)
        (void)signal(SIGINT, SIG_IGN);
    if (workers->pinned)
        pin(first_cpu, pool->started);
    if (!workers->work(workers->data, pool->started, &error))
        workers_fail(error->domain == WAKECHECK_ERROR ? error->code : STATUS_FAULT, error->message);
    _exit(0);
}

static void start_workers(struct pool *pool)
{
    pid_t self = getpid();
    int first_cpu = MAX(sched_getcpu(), 0);

    (void)signal(SIGCHLD, SIG_DFL);
    for (; pool->started < pool->workers->count; pool->started++, pool->open++) {
        int ends[2] = {-1, -1};
        pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

        pool->pipes[pool->started] = (struct pollfd){ends[0], POLLIN, 0};
        if (pid == 0) {
            to_parent = ends[1];
            become_worker(pool, self, first_cpu);
        }
        if (pid < 0) {
            g_set_error(&pool->error, WAKECHECK_ERROR, STATUS_FAULT, "cannot start a worker: %s",
                        g_strerror(errno));
            close(ends[0]);
            close(ends[1]);
            return;
        }
        close(ends[1]);
        pool->pids[pool->started] = pid;
        pool->inboxes[pool->started] = g_string_new(NULL);
    }
}

static void read_messages(struct pool *pool, struct pollfd *from, GString *inbox)
{
    static char bytes[1 << 16];
    ssize_t size = read(from->fd, bytes, sizeof bytes);
    struct header header;

    if (size == 0) {
        close(from->fd);
        from->fd = -1;
        pool->open--;
    }
    g_string_append_len(inbox, bytes, MAX(size, 0));
    while (inbox->len >= sizeof header) {
        const char *message = inbox->str + sizeof header;

        memcpy(&header, inbox->str, sizeof header);
        if (inbox->len < sizeof header + header.size)
            return;
        if (header.status == STATUS_PASS)
            pool->workers->receive(pool->workers->data, message, header.size);
        else if (!pool->error)
            g_set_error_literal(&pool->error, WAKECHECK_ERROR, (int)header.status, message);
        g_string_erase(inbox, 0, (gssize)(sizeof header + header.size));
    }
}

static void gather(struct pool *pool)
{
    const struct workers *workers = pool->workers;

    while (pool->open > 0 && (!pool->error || workers->interrupted)) {
        bool ready = poll(pool->pipes, pool->started, PROGRESS_INTERVAL_MS) > 0;

        for (size_t i = 0; i < pool->started; i++) {
            if (workers->interrupted && workers->interrupted())
                kill(pool->pids[i], SIGTERM);
            if (ready && pool->pipes[i].revents)
                read_messages(pool, &pool->pipes[i], pool->inboxes[i]);
        }
        if (workers->progress)
            workers->progress(workers->data);
    }
}

static void end_worker(struct pool *pool, size_t index)
{
    int status = 0;

    if (pool->pipes[index].fd >= 0) {
        kill(pool->pids[index], SIGKILL);
        close(pool->pipes[index].fd);
    }
    TEMP_FAILURE_RETRY(waitpid(pool->pids[index], &status, 0));
    if (status != 0 && !pool->error)
        g_set_error(&pool->error, WAKECHECK_ERROR, STATUS_FAULT, "a worker died: %s",
                    WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it gave up");
    g_string_free(pool->inboxes[index], TRUE);
}

bool workers_run(const struct workers *workers, GError **error)
{
    g_autofree pid_t *pids = g_new0(pid_t, workers->count);
    g_autofree struct pollfd *pipes = g_new0(struct pollfd, workers->count);
    g_autofree GString **inboxes = g_new0(GString *, workers->count);
    struct pool pool = {workers, .pids = pids, .pipes = pipes, .inboxes = inboxes};

    start_workers(&pool);
    gather(&pool);
    for (size_t i = 0; i < pool.started; i++)
        end_worker(&pool, i);
    if (!pool.error)
        return true;
    g_propagate_error(error, pool.error);
    return false;
}

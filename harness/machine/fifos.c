/*
 * Opening a FIFO waits for the other end, but two calls are never in the kernel together. So when
 * the second comes, the harness holds both ends open until the two have returned.
 */
#include "machine/internal.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A path by which we reach the file that the thread's call opens. */
static char *opened_path(struct thread *thread)
{
    const struct call *call = &thread->call;
    g_autofree char *path = memory_string(memory_of(thread), call_buffer(call, PATH));
    int folder = call->number == SYS_openat ? (int)call->arguments[0] : AT_FDCWD;
    pid_t tid = cpu_of(thread)->tid;

    if (path[0] != '/' && folder != AT_FDCWD)
        return g_strdup_printf("/proc/%d/fd/%d/%s", tid, folder, path);
    return g_strdup_printf("/proc/%d/%s/%s", tid, path[0] == '/' ? "root" : "cwd", path);
}

static uint64_t access_mode(const struct call *call)
{
    return argument(call, syscall_row(call->number)->buffers[0].pointer + 1) & (O_ACCMODE | O_PATH);
}

static bool waits_for(struct thread *sleeper, struct thread *opener)
{
    g_autofree char *awaited = NULL;
    g_autofree char *opened = NULL;
    struct stat one;
    struct stat other;

    if (sleeper->state != THREAD_IN_KERNEL ||
        !(syscall_row(sleeper->call.number)->flags & CALL_OPENS) ||
        access_mode(&sleeper->call) == access_mode(&opener->call) ||
        (access_mode(&opener->call) & O_PATH))
        return false;
    awaited = opened_path(sleeper);
    opened = opened_path(opener);
    return stat(awaited, &one) == 0 && stat(opened, &other) == 0 && S_ISFIFO(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static void meet(struct machine *machine, struct thread *thread)
{
    g_autofree char *path = opened_path(thread);
    int both_ends = open(path, O_RDWR | O_CLOEXEC);

    if (both_ends < 0) {
        machine_give_up(machine, "cannot open a FIFO of the program: %s", g_strerror(errno));
        return;
    }
    sleep_really(machine, thread);
    for (size_t i = 0; i < machine->threads->len && !machine->halted; i++) {
        memory_sync();
        if (thread->call.result >= 0 && waits_for(thread_at(machine, i), thread))
            sleep_retry(machine, thread_at(machine, i));
    }
    memory_sync();
    close(both_ends);
}

void model_open(struct machine *machine, struct thread *thread)
{
    for (size_t i = 0; i < machine->threads->len; i++)
        if (waits_for(thread_at(machine, i), thread)) {
            meet(machine, thread);
            return;
        }
    sleep_really(machine, thread);
}

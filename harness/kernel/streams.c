/* What a program prints is kept by the harness, and what it draws at random is the same each time.
 */
#include "kernel/kernel.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum {
    OUTPUT_LIMIT = 64 << 20,
    WRITE_LIMIT = 1 << 20,
    TRACKED_DESCRIPTORS = 64
};

char *descriptor_path(const struct thread *thread, uint64_t descriptor)
{
    return g_strdup_printf("/proc/%d/fd/%d", thread->tracee.cpu.tid, (int)descriptor);
}

static void append(GString *bytes, struct thread *thread, uint64_t address, size_t size)
{
    size_t start = bytes->len;

    size = MIN(size, WRITE_LIMIT - start);
    g_string_set_size(bytes, start + size);
    if (!memory_read(memory_of(thread), address, bytes->str + start, size))
        g_string_truncate(bytes, start);
}

/* The start of what a write, or with `gathered` a writev, is given. */
GString *written_bytes(struct thread *thread, bool gathered)
{
    const uint64_t *arguments = thread->call.arguments;
    GString *bytes = g_string_new(NULL);
    struct iovec part;

    if (!gathered)
        append(bytes, thread, arguments[1], arguments[2]);
    for (size_t i = 0; gathered && i < MIN(arguments[2], UIO_MAXIOV); i++)
        if (memory_read(memory_of(thread), arguments[1] + i * sizeof part, &part, sizeof part))
            append(bytes, thread, (uintptr_t)part.iov_base, part.iov_len);
    return bytes;
}

static bool is_terminal(const struct run *run, const struct thread *thread, uint64_t descriptor)
{
    g_autofree char *path = descriptor_path(thread, descriptor);
    struct stat status;

    return stat(path, &status) == 0 && S_ISCHR(status.st_mode) &&
           status.st_rdev == run->subject->terminal_device;
}

static void print(struct run *run, struct thread *thread)
{
    g_autoptr(GString) bytes = written_bytes(thread, thread->call.number == SYS_writev);

    call_touch_buffers(run, thread);
    run->output_size += bytes->len;
    if (run->output_size > OUTPUT_LIMIT)
        run_give_up(run, "a run prints more than %d MiB", OUTPUT_LIMIT >> 20);
    if (run->sweeping)
        run_emit(run, thread, (struct event){EVENT_OUTPUT, .text = bytes->str, .size = bytes->len});
    call_return(run, thread, (long)bytes->len);
}

static void fill_randomly(struct run *run, struct thread *thread, uint64_t address, size_t size)
{
    GRand *random = g_rand_new_with_seed((guint32)run->calls);
    g_autofree uint8_t *bytes = g_malloc(size);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    call_write(run, thread, address, bytes, size);
    g_rand_free(random);
}

/* False if the call is not one of ours. */
bool streams_call(struct run *run, struct thread *thread)
{
    const struct call *call = &thread->call;

    if (call->number == SYS_getrandom) {
        fill_randomly(run, thread, call->arguments[0], MIN(call->arguments[1], WRITE_LIMIT));
        call_return(run, thread, (long)MIN(call->arguments[1], WRITE_LIMIT));
        return true;
    }
    if (call->number == SYS_close && call->arguments[0] < TRACKED_DESCRIPTORS)
        thread->process->random_descriptors &= ~(UINT64_C(1) << call->arguments[0]);
    if ((call->number != SYS_write && call->number != SYS_writev) || !run->program ||
        !is_terminal(run, thread, call->arguments[0]))
        return false;
    print(run, thread);
    return true;
}

void streams_after_call(struct run *run, struct thread *thread)
{
    const struct call *call = &thread->call;
    uint64_t *descriptors = &thread->process->random_descriptors;

    if (call->result < 0)
        return;
    if (call->number == SYS_read && call->arguments[0] < TRACKED_DESCRIPTORS &&
        (*descriptors >> call->arguments[0] & 1)) {
        fill_randomly(run, thread, call->arguments[1], call->result);
    } else if ((call->number == SYS_open || call->number == SYS_openat) &&
               call->result < TRACKED_DESCRIPTORS) {
        g_autofree char *path =
            memory_string(memory_of(thread), call->arguments[call->number == SYS_openat]);

        if (g_str_equal(path, "/dev/urandom") || g_str_equal(path, "/dev/random"))
            *descriptors |= UINT64_C(1) << call->result;
    }
}

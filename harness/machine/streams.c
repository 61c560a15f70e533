/* Files: the harness keeps what a program prints, and fixes what it draws at random. */
#include "machine/internal.h"

#include <linux/major.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    OUTPUT_LIMIT = 64 << 20,
    WRITE_LIMIT = 1 << 20
};

char *descriptor_path(const struct thread *thread, uint64_t descriptor)
{
    return g_strdup_printf("/proc/%d/fd/%d", thread->tracee.cpu.tid, (int)descriptor);
}

struct stat descriptor_status(const struct thread *thread, uint64_t descriptor)
{
    g_autofree char *path = descriptor_path(thread, descriptor);
    struct stat status = {0};

    stat(path, &status);
    return status;
}

static void append(GString *bytes, struct thread *thread, uint64_t address, size_t size)
{
    size_t start = bytes->len;

    size = MIN(size, WRITE_LIMIT - start);
    g_string_set_size(bytes, start + size);
    if (!memory_read(memory_of(thread), address, bytes->str + start, size))
        g_string_truncate(bytes, start);
}

/* The start of what a call that sends is given. */
GString *written_bytes(struct thread *thread)
{
    bool gathered = call_buffer(&thread->call, IOVEC);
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

static bool is_terminal(const struct machine *machine, const struct thread *thread,
                        uint64_t descriptor)
{
    struct stat status =
        machine->options.terminal ? descriptor_status(thread, descriptor) : (struct stat){0};

    return S_ISCHR(status.st_mode) && status.st_rdev == machine->options.terminal;
}

static long print(struct machine *machine, struct thread *thread, const GString *bytes)
{
    call_touch_buffers(machine, thread);
    machine->output_size += bytes->len;
    if (machine->output_size > OUTPUT_LIMIT)
        machine_give_up(machine, "a run prints more than %d MiB", OUTPUT_LIMIT >> 20);
    machine_emit(machine, thread, (struct event){EVENT_OUTPUT, .output = {bytes->str, bytes->len}});
    return (long)bytes->len;
}

long streams_print(struct machine *machine, struct thread *thread)
{
    g_autoptr(GString) bytes = NULL;

    if (!is_terminal(machine, thread, thread->call.arguments[0]))
        return -1;
    bytes = written_bytes(thread);
    return print(machine, thread, bytes);
}

static void fill_randomly(struct machine *machine, struct thread *thread, uint64_t address,
                          size_t size)
{
    GRand *random = g_rand_new_with_seed((guint32)machine->calls);
    uint8_t *bytes = g_malloc(size);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    call_write(machine, thread, address, bytes, size);
    g_rand_free(random);
    g_free(bytes);
}

void model_write(struct machine *machine, struct thread *thread)
{
    long printed = streams_print(machine, thread);

    if (printed >= 0)
        machine_return(machine, thread, printed);
    else
        sleep_really(machine, thread);
}

/* Reads the file that sendfile() would print. Gives 0 or an error. */
static long read_source(struct machine *machine, struct thread *thread, GString *bytes)
{
    static const char room[1024];
    const uint64_t *arguments = thread->call.arguments;
    uint64_t offset = 0;
    long result = 0;

    if (arguments[2] && !call_read(machine, thread, arguments[2], &offset, sizeof offset))
        return -EFAULT;
    do {
        uint64_t size = MIN(MIN(arguments[3], WRITE_LIMIT) - bytes->len, sizeof room);
        struct call call = {
            arguments[2] ? SYS_pread64 : SYS_read,
            .arguments = {arguments[1], call_scratch(thread, room, sizeof room), size, offset}};

        result = call_really(machine, thread, &call, false) ? call.result : -EINTR;
        append(bytes, thread, call.arguments[1], MAX(result, 0));
        offset += MAX(result, 0);
    } while (result > 0);
    if (arguments[2])
        call_write(machine, thread, arguments[2], &offset, sizeof offset);
    return bytes->len ? 0 : result;
}

/* Some kernels cannot splice to a terminal, so programs that try it fall back on write(). */
void model_splice(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    bool splices = thread->call.number == SYS_splice;
    g_autoptr(GString) bytes = g_string_new(NULL);
    long failure = -EINVAL;

    if (!is_terminal(machine, thread, arguments[splices ? 2 : 0])) {
        sleep_really(machine, thread);
        return;
    }
    if (!splices && S_ISREG(descriptor_status(thread, arguments[1]).st_mode))
        failure = read_source(machine, thread, bytes);
    if (!failure)
        machine_return(machine, thread, print(machine, thread, bytes));
    else if (failure != -EINTR)
        machine_return(machine, thread, failure);
}

void model_getrandom(struct machine *machine, struct thread *thread)
{
    size_t size = MIN(thread->call.arguments[1], WRITE_LIMIT);

    fill_randomly(machine, thread, thread->call.arguments[0], size);
    machine_return(machine, thread, (long)size);
}

static bool is_random_device(struct stat status)
{
    enum {
        RANDOM = 8,
        URANDOM
    };

    return S_ISCHR(status.st_mode) && (status.st_rdev == makedev(MEM_MAJOR, RANDOM) ||
                                       status.st_rdev == makedev(MEM_MAJOR, URANDOM));
}

/* Asking what a descriptor is takes time, so nobody asks until such a device has been opened. */
long streams_after_call(struct machine *machine, struct thread *thread, long result)
{
    const struct call *call = &thread->call;

    if (result >= 0 && (syscall_row(call->number)->flags & CALL_OPENS)) {
        g_autofree char *path = memory_string(memory_of(thread), call_buffer(call, PATH));

        thread->process->reads_random |= g_str_has_suffix(path, "random");
    } else if (result > 0 && call->number == SYS_read && thread->process->reads_random &&
               is_random_device(descriptor_status(thread, call->arguments[0]))) {
        fill_randomly(machine, thread, call->arguments[1], result);
    }
    return result;
}

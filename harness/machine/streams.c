/* Files: the harness keeps what a program prints, and fixes what it draws at random. */
#include "machine/internal.h"

#include <fcntl.h>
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

    return S_ISCHR(status.st_mode) &&
           (status.st_rdev == machine->options.terminal ||
            (status.st_rdev == makedev(TTYAUX_MAJOR, 0) && machine->options.is_interactive &&
             getsid(thread->process->pid) == getsid(process_at(machine, 0)->pid)));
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

/* The arguments of sendfile() and splice(), which come in different orders. */
struct copy {
    uint64_t from, offset_address, to, size;
    bool may_sleep;
};

static struct copy copy_of(const struct call *call)
{
    const uint64_t *arguments = call->arguments;

    if (call->number == SYS_sendfile)
        return (struct copy){arguments[1], arguments[2], arguments[0], arguments[3], true};
    return (struct copy){arguments[0], arguments[1], arguments[2], arguments[4],
                         !(arguments[5] & SPLICE_F_NONBLOCK)};
}

bool streams_is_copy_to_terminal(const struct machine *machine, const struct thread *thread)
{
    return syscall_row(thread->call.number)->model == model_splice &&
           is_terminal(machine, thread, copy_of(&thread->call).to);
}

bool streams_print_copy(struct machine *machine, struct thread *thread, long *result)
{
    static const char room[1024];
    struct copy copy = copy_of(&thread->call);
    g_autoptr(GString) bytes = g_string_new(NULL);
    uint64_t offset = 0;

    *result = -EFAULT;
    if (copy.offset_address &&
        !call_read(machine, thread, copy.offset_address, &offset, sizeof offset))
        return true;
    do {
        uint64_t size = MIN(MIN(copy.size, WRITE_LIMIT) - bytes->len, sizeof room);
        struct call call = {
            copy.offset_address ? SYS_pread64 : SYS_read,
            .arguments = {copy.from, call_scratch(thread, room, sizeof room), size, offset}};

        if (!call_really(machine, thread, &call, true))
            return false;
        *result = call.result;
        append(bytes, thread, call.arguments[1], MAX(*result, 0));
        offset += MAX(*result, 0);
    } while (*result > 0);
    if (copy.offset_address)
        call_write(machine, thread, copy.offset_address, &offset, sizeof offset);
    if (bytes->len > 0)
        *result = print(machine, thread, bytes);
    else if (is_interruption(*result) && !copy.may_sleep)
        *result = -EAGAIN;
    return true;
}

/* Towards a terminal, splice() takes only a pipe, and sendfile() only a file. */
void model_splice(struct machine *machine, struct thread *thread)
{
    mode_t wanted = thread->call.number == SYS_splice ? S_IFIFO : S_IFREG;

    if (streams_is_copy_to_terminal(machine, thread) &&
        (descriptor_status(thread, copy_of(&thread->call).from).st_mode & S_IFMT) != wanted)
        machine_return(machine, thread, -EINVAL);
    else
        sleep_really(machine, thread);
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

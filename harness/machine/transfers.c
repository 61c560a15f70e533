/*
 * Reads and writes that sleep. A blocking write to a pipe or a stream socket, or a read with
 * MSG_WAITALL, goes on until all is done. The probe cuts it short, so the rest is asked for anew.
 */
#include "machine/internal.h"

#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/time.h>

static uint64_t flags_of(const struct call *call)
{
    return argument(call, syscall_row(call->number)->transfer.flags);
}

/* An option of the socket that the thread's call names, or all zero. None is longer than this. */
static struct timeval socket_option(struct machine *machine, struct thread *thread, int name)
{
    struct {
        struct timeval value;
        uint64_t size;
    } option = {.size = sizeof option.value};
    uint64_t at = call_scratch(thread, &option, sizeof option);
    struct call call = {SYS_getsockopt, .arguments = {thread->call.arguments[0], SOL_SOCKET, name,
                                                      at, at + sizeof option.value}};

    if (call_really(machine, thread, &call, false))
        memory_read(memory_of(thread), at, &option.value, sizeof option.value);
    return option.value;
}

int64_t transfer_timeout(struct machine *machine, struct thread *thread)
{
    const struct syscall *row = syscall_row(thread->call.number);
    struct timeval timeout = {0};

    if (row->transfer.timeout_option && machine->has_socket_timeouts)
        timeout = socket_option(machine, thread, row->transfer.timeout_option);
    if (!timerisset(&timeout) || timeout.tv_sec > INT32_MAX)
        return NEVER;
    return (timeout.tv_sec * G_USEC_PER_SEC + timeout.tv_usec) * 1000;
}

/* What is left of the first buffer that is not yet done. */
static struct range remainder_of(struct thread *thread, uint64_t done)
{
    const uint64_t *arguments = thread->call.arguments;
    struct memory *memory = memory_of(thread);
    uint64_t vector = arguments[1];
    uint64_t count = arguments[2];

    if (syscall_row(thread->call.number)->buffers[0].form == BYTES)
        return (struct range){arguments[1] + done, arguments[2] - done};
    if (call_buffer(&thread->call, MSGHDR)) {
        vector = memory_word(memory, arguments[1] + offsetof(struct msghdr, msg_iov));
        count = memory_word(memory, arguments[1] + offsetof(struct msghdr, msg_iovlen));
    }
    for (; count > 0; count--, vector += sizeof(struct iovec)) {
        uint64_t size = memory_word(memory, vector + offsetof(struct iovec, iov_len));

        if (done < size)
            return (struct range){memory_word(memory, vector) + done, size - done};
        done -= size;
    }
    return (struct range){0};
}

static struct stat status_of(const struct thread *thread)
{
    g_autofree char *path = descriptor_path(thread, thread->call.arguments[0]);
    struct stat status = {0};

    stat(path, &status);
    return status;
}

static bool is_stream(struct machine *machine, struct thread *thread)
{
    struct stat status = status_of(thread);

    return S_ISFIFO(status.st_mode) ||
           (S_ISSOCK(status.st_mode) &&
            socket_option(machine, thread, SO_TYPE).tv_sec == SOCK_STREAM);
}

bool transfer_goes_on(struct machine *machine, struct thread *thread, long moved)
{
    const struct syscall *row = syscall_row(thread->call.number);
    uint64_t done = thread->sleep.transferred + moved;

    if (!row->transfer.timeout_option || row->transfer.rest < 0 || moved <= 0 ||
        remainder_of(thread, done).size == 0)
        return false;
    /* /dev/zero and /dev/urandom look for a signal after each page. */
    if (row->transfer.rest == SYS_read)
        return moved == MEMORY_PAGE && major(status_of(thread).st_rdev) == MEM_MAJOR;
    if (row->transfer.rest == SYS_recvfrom &&
        (flags_of(&thread->call) & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL)
        return false;
    return is_stream(machine, thread);
}

struct call transfer_rest(struct thread *thread)
{
    const struct call *call = &thread->call;
    const struct syscall *row = syscall_row(call->number);
    struct range rest = remainder_of(thread, thread->sleep.transferred);

    return (struct call){row->transfer.rest, .arguments = {call->arguments[0], rest.address,
                                                           rest.size, flags_of(call)}};
}

/* Asking a socket for its timeouts costs a call, so nobody asks until one has been set. */
void model_setsockopt(struct machine *machine, struct thread *thread)
{
    int level = (int)thread->call.arguments[1];
    int name = (int)thread->call.arguments[2];

    machine->has_socket_timeouts |=
        level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO);
    call_through(machine, thread, thread->call);
}

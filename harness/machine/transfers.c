/*
 * Reads and writes that sleep. A blocking write to a pipe or a stream socket, or a read with
 * MSG_WAITALL, goes on until all is done. The probe cuts it short, so the rest is asked for anew.
 */
#include "machine/kernel.h"

#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/time.h>

enum {
    NO_DATA = -1
};

/* Arguments count from 1. */
struct transfer {
    long number;
    long plain; /* the call that does the same with a single buffer */
    int flags;
    int timeout_option;
};

static const struct transfer *transfer_of(long number)
{
    static const struct transfer transfers[] = {
        {SYS_write, SYS_write, 0, SO_SNDTIMEO},       {SYS_writev, SYS_write, 0, SO_SNDTIMEO},
        {SYS_sendto, SYS_sendto, 4, SO_SNDTIMEO},     {SYS_sendmsg, SYS_sendto, 3, SO_SNDTIMEO},
        {SYS_read, SYS_read, 0, SO_RCVTIMEO},         {SYS_readv, SYS_read, 0, SO_RCVTIMEO},
        {SYS_recvfrom, SYS_recvfrom, 4, SO_RCVTIMEO}, {SYS_recvmsg, SYS_recvfrom, 3, SO_RCVTIMEO},
        {SYS_accept, NO_DATA, 0, SO_RCVTIMEO},        {SYS_accept4, NO_DATA, 0, SO_RCVTIMEO},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(transfers); i++)
        if (transfers[i].number == number)
            return &transfers[i];
    return NULL;
}

static uint64_t flags_of(const struct call *call, const struct transfer *transfer)
{
    return transfer->flags ? call->arguments[transfer->flags - 1] : 0;
}

/* An option of the socket that the thread's call names, or all zero. None is longer than this. */
static struct timeval socket_option(struct run *run, struct thread *thread, int name)
{
    struct {
        struct timeval value;
        uint64_t size;
    } option = {.size = sizeof option.value};
    uint64_t at = call_scratch(thread, &option, sizeof option);
    struct call call = {SYS_getsockopt, .arguments = {thread->call.arguments[0], SOL_SOCKET, name,
                                                      at, at + sizeof option.value}};

    if (call_really(run, thread, &call, false))
        memory_read(memory_of(thread), at, &option.value, sizeof option.value);
    return option.value;
}

int64_t transfer_timeout(struct run *run, struct thread *thread)
{
    const struct transfer *transfer = transfer_of(thread->call.number);
    struct timeval timeout = {0};

    if (transfer && run->has_socket_timeouts)
        timeout = socket_option(run, thread, transfer->timeout_option);
    if (!timerisset(&timeout) || timeout.tv_sec > INT32_MAX)
        return NEVER;
    return (timeout.tv_sec * G_USEC_PER_SEC + timeout.tv_usec) * 1000;
}

/* What is left of the first buffer that is not yet done. */
static struct range remainder_of(struct thread *thread, const struct transfer *transfer,
                                 uint64_t done)
{
    const uint64_t *arguments = thread->call.arguments;
    struct memory *memory = memory_of(thread);
    uint64_t vector = arguments[1];
    uint64_t count = arguments[2];

    if (transfer->number == transfer->plain)
        return (struct range){arguments[1] + done, arguments[2] - done};
    if (transfer->flags) {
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

static bool is_stream(struct run *run, struct thread *thread)
{
    struct stat status = status_of(thread);

    return S_ISFIFO(status.st_mode) ||
           (S_ISSOCK(status.st_mode) && socket_option(run, thread, SO_TYPE).tv_sec == SOCK_STREAM);
}

bool transfer_goes_on(struct run *run, struct thread *thread, long moved)
{
    const struct transfer *transfer = transfer_of(thread->call.number);
    uint64_t done = thread->sleep.transferred + moved;

    if (!transfer || transfer->plain == NO_DATA || moved <= 0 ||
        remainder_of(thread, transfer, done).size == 0)
        return false;
    /* /dev/zero and /dev/urandom look for a signal after each page. */
    if (transfer->plain == SYS_read)
        return moved == MEMORY_PAGE && major(status_of(thread).st_rdev) == MEM_MAJOR;
    if (transfer->plain == SYS_recvfrom &&
        (flags_of(&thread->call, transfer) & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL)
        return false;
    return is_stream(run, thread);
}

struct call transfer_rest(struct thread *thread)
{
    const struct call *call = &thread->call;
    const struct transfer *transfer = transfer_of(call->number);
    struct range rest = remainder_of(thread, transfer, thread->sleep.transferred);

    return (struct call){transfer->plain, .arguments = {call->arguments[0], rest.address, rest.size,
                                                        flags_of(call, transfer)}};
}

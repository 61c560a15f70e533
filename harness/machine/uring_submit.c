/* What the kernel checks and copies when it takes a submission from a ring. See uring.h. */
#include "machine/uring.h"

#include <sys/epoll.h>
#include <sys/uio.h>

enum {
    LINKS = IOSQE_IO_LINK | IOSQE_IO_HARDLINK,
    CANCEL_FLAGS = IORING_ASYNC_CANCEL_ALL | IORING_ASYNC_CANCEL_FD | IORING_ASYNC_CANCEL_ANY,
    TIMEOUT_FLAGS = IORING_TIMEOUT_ABS | IORING_TIMEOUT_CLOCK_MASK | IORING_TIMEOUT_ETIME_SUCCESS |
                    TIMEOUT_MULTISHOT,
};

static int refuse_opcode(struct machine *machine, unsigned opcode)
{
    g_auto(GStrv) names = g_strsplit(
        "NOP READV WRITEV FSYNC READ_FIXED WRITE_FIXED POLL_ADD POLL_REMOVE SYNC_FILE_RANGE "
        "SENDMSG RECVMSG TIMEOUT TIMEOUT_REMOVE ACCEPT ASYNC_CANCEL LINK_TIMEOUT CONNECT FALLOCATE "
        "OPENAT CLOSE FILES_UPDATE STATX READ WRITE FADVISE MADVISE SEND RECV OPENAT2 EPOLL_CTL "
        "SPLICE PROVIDE_BUFFERS REMOVE_BUFFERS TEE SHUTDOWN RENAMEAT UNLINKAT MKDIRAT SYMLINKAT "
        "LINKAT MSG_RING FSETXATTR SETXATTR FGETXATTR GETXATTR SOCKET URING_CMD SEND_ZC SENDMSG_ZC "
        "READ_MULTISHOT WAITID FUTEX_WAIT FUTEX_WAKE FUTEX_WAITV FIXED_FD_INSTALL FTRUNCATE BIND "
        "LISTEN RECV_ZC EPOLL_WAIT READV_FIXED WRITEV_FIXED PIPE",
        " ", -1);
    g_autofree char *name = opcode < g_strv_length(names)
                                ? g_strconcat("IORING_OP_", names[opcode], NULL)
                                : g_strdup_printf("opcode %u", opcode);

    return uring_refuse(machine, name);
}

static int copy_operand(struct machine *machine, struct request *request, size_t size)
{
    g_byte_array_set_size(request->operand, size);
    return call_read(machine, request->thread, request->entry.addr, request->operand->data, size)
               ? 0
               : -EFAULT;
}

/* Unlike other calls, this one carries surplus nanoseconds over. */
int64_t uring_read_time(struct machine *machine, struct thread *thread, uint64_t address)
{
    const int64_t second = 1000000000;
    struct __kernel_timespec time;

    if (!call_read(machine, thread, address, &time, sizeof time))
        return -EFAULT;
    if (time.tv_sec < 0 || time.tv_nsec < 0)
        return -EINVAL;
    if (time.tv_sec > NEVER / 2 / second || time.tv_nsec > NEVER / 2)
        return NEVER;
    return time.tv_sec * second + time.tv_nsec;
}

static int copy_time(struct machine *machine, struct request *request, uint64_t address)
{
    request->time = uring_read_time(machine, request->thread, address);
    return (int)MIN(request->time, 0);
}

static int prepare_transfer(struct machine *machine, struct request *request)
{
    const struct io_uring_sqe *entry = &request->entry;

    if (entry->rw_flags & ~RWF_NOWAIT)
        return uring_refuse(machine, "RWF_ flags other than RWF_NOWAIT");
    if (entry->opcode == IORING_OP_READ || entry->opcode == IORING_OP_WRITE)
        return 0;
    return entry->len > UIO_MAXIOV
               ? -EINVAL
               : copy_operand(machine, request, entry->len * sizeof(struct iovec));
}

/* Gives 0, or the error that the request ends with. `previous` is the one that it is linked to. */
static int prepare(struct machine *machine, struct request *request, const struct request *previous)
{
    const struct io_uring_sqe *entry = &request->entry;

    if (entry->flags & IOSQE_FIXED_FILE)
        return uring_refuse(machine, "IOSQE_FIXED_FILE");
    if (entry->flags & IOSQE_IO_DRAIN)
        return uring_refuse(machine, "IOSQE_IO_DRAIN");
    if (entry->flags & IOSQE_BUFFER_SELECT)
        return uring_refuse(machine, "IOSQE_BUFFER_SELECT");
    switch (entry->opcode) {
    case IORING_OP_NOP:
    case IORING_OP_POLL_REMOVE:
        return 0;
    case IORING_OP_POLL_ADD:
        return entry->addr || entry->off || (entry->len & ~IORING_POLL_ADD_MULTI) ? -EINVAL : 0;
    case IORING_OP_READ:
    case IORING_OP_WRITE:
    case IORING_OP_READV:
    case IORING_OP_WRITEV:
        return prepare_transfer(machine, request);
    case IORING_OP_ACCEPT:
        return entry->file_index || (entry->ioprio & ~IORING_ACCEPT_MULTISHOT)
                   ? uring_refuse(machine, "IORING_OP_ACCEPT with a fixed file or a newer flag")
                   : 0;
    case IORING_OP_LINK_TIMEOUT:
        if (!previous || previous->entry.opcode == IORING_OP_LINK_TIMEOUT || entry->off)
            return -EINVAL;
        __attribute__((fallthrough));
    case IORING_OP_TIMEOUT:
        return entry->len != 1 || (entry->timeout_flags & ~TIMEOUT_FLAGS)
                   ? -EINVAL
                   : copy_time(machine, request, entry->addr);
    case IORING_OP_TIMEOUT_REMOVE:
        return entry->timeout_flags & IORING_TIMEOUT_UPDATE_MASK
                   ? copy_time(machine, request, entry->addr2)
                   : 0;
    case IORING_OP_ASYNC_CANCEL:
        return entry->cancel_flags & ~CANCEL_FLAGS
                   ? uring_refuse(machine, "IORING_OP_ASYNC_CANCEL by opcode or fixed file")
                   : 0;
    case IORING_OP_EPOLL_CTL:
        return entry->len == EPOLL_CTL_DEL
                   ? 0
                   : copy_operand(machine, request, sizeof(struct epoll_event));
    default:
        return refuse_opcode(machine, entry->opcode);
    }
}

/* If one request of a chain is malformed, none of them runs. */
static void start_chain(struct machine *machine, struct request *first)
{
    bool is_malformed = false;

    for (const struct request *request = first; request; request = request->next)
        is_malformed |= request->error != 0;
    for (struct request *request = first; request && is_malformed; request = request->next)
        request->error = request->error ? request->error : -ECANCELED;
    g_queue_push_tail(&first->ring->requests, first);
    if (!machine->halted)
        request_advance(machine, first);
}

uint32_t ring_submit(struct machine *machine, struct thread *thread, struct ring *ring,
                     uint32_t count)
{
    struct request *first = NULL;
    struct request *last = NULL;
    struct io_uring_sqe entry;
    uint32_t taken = 0;
    bool stops = false;

    while (taken < count && !stops && !machine->halted &&
           ring_take(machine, thread, ring, &entry)) {
        struct request *request = request_new(ring, thread, &entry);

        taken++;
        request->error = prepare(machine, request, last);
        if (last)
            last->next = request;
        else
            first = request;
        last = request;
        if (entry.flags & LINKS)
            continue;
        stops = request->error && !(ring->parameters.flags & IORING_SETUP_SUBMIT_ALL);
        start_chain(machine, first);
        last = NULL;
    }
    if (last)
        start_chain(machine, first);
    return taken;
}

/* A request of io_uring, from its submission to its completion. See uring.h. */
#include "machine/uring.h"

#include <sys/uio.h>
#include <unistd.h>

static bool is(const struct request *request, enum io_uring_op opcode)
{
    return request && request->entry.opcode == opcode;
}

static void release_edges(struct request *request)
{
    if (request->edges >= 0)
        close(request->edges);
    request->edges = -1;
    request->signals_seen = ULONG_MAX;
}

struct request *request_new(struct ring *ring, struct thread *thread,
                            const struct io_uring_sqe *entry)
{
    const struct request request = {
        .entry = *entry,
        .ring = ring,
        .thread = thread,
        .operand = g_byte_array_new(),
        .file = -1,
        .edges = -1,
        .signals_seen = ULONG_MAX,
        .deadline = NEVER,
    };

    return g_memdup2(&request, sizeof request);
}

void request_free(void *data)
{
    for (struct request *request = data, *next = NULL; request; request = next) {
        next = request->next;
        release_edges(request);
        if (request->file >= 0)
            close(request->file);
        g_byte_array_unref(request->operand);
        g_free(request);
    }
}

/* The timeout that runs while this request is the first of its chain, or NULL. */
static struct request *timeout_of(struct request *request)
{
    if (is(request->next, IORING_OP_LINK_TIMEOUT) &&
        (!is(request, IORING_OP_TIMEOUT) || request->next->deadline < request->deadline))
        return request->next;
    return is(request, IORING_OP_TIMEOUT) ? request : NULL;
}

static void arm(struct machine *machine, struct request *timeout)
{
    uint32_t flags = timeout->entry.timeout_flags;
    clockid_t clock = flags & IORING_TIMEOUT_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;

    timeout->deadline = flags & IORING_TIMEOUT_ABS ? clock_from(machine, clock, timeout->time)
                                                   : time_after(machine->now, timeout->time);
    timeout->has_expired = timeout->deadline <= machine->now;
    clock_note_deadline(machine, timeout->thread, timeout->deadline);
}

static int await_count(struct machine *machine, struct request *timeout)
{
    uint32_t completions = timeout->ring->completions;
    bool counts = timeout->entry.off && !(timeout->entry.timeout_flags & TIMEOUT_MULTISHOT);

    if (!timeout->has_started) {
        timeout->last_completion = completions + timeout->entry.off;
        arm(machine, timeout);
    }
    return counts && completions >= timeout->last_completion ? 0 : STILL_PENDING;
}

/* The pending request of this kind that `request` names, or NULL. */
static struct request *target_of(const struct request *request, enum io_uring_op opcode)
{
    for (GList *link = request->ring->requests.head; link; link = link->next) {
        struct request *first = link->data;
        struct request *target = opcode == IORING_OP_LINK_TIMEOUT ? first->next : first;

        if (first->has_started && !first->error && is(target, opcode) &&
            target->entry.user_data == request->entry.addr)
            return target;
    }
    return NULL;
}

static int change_timeout(struct machine *machine, struct request *request)
{
    uint32_t flags = request->entry.timeout_flags;
    struct request *timeout = target_of(
        request, flags & IORING_LINK_TIMEOUT_UPDATE ? IORING_OP_LINK_TIMEOUT : IORING_OP_TIMEOUT);

    if (!timeout)
        return -ENOENT;
    if (!(flags & IORING_TIMEOUT_UPDATE_MASK)) {
        timeout->error = -ECANCELED;
        return 0;
    }
    timeout->time = request->time;
    timeout->entry.off = 0;
    timeout->entry.timeout_flags &= ~IORING_TIMEOUT_ABS;
    timeout->entry.timeout_flags |= flags & IORING_TIMEOUT_ABS;
    arm(machine, timeout);
    return 0;
}

static int change_poll(const struct request *request)
{
    const struct io_uring_sqe *entry = &request->entry;
    struct request *poll = target_of(request, IORING_OP_POLL_ADD);

    if (!poll)
        return -ENOENT;
    if (entry->len & IORING_POLL_UPDATE_EVENTS)
        poll->entry.poll_events = entry->poll_events;
    if (entry->len & IORING_POLL_UPDATE_USER_DATA)
        poll->entry.user_data = entry->off;
    if (!(entry->len & (IORING_POLL_UPDATE_EVENTS | IORING_POLL_UPDATE_USER_DATA)))
        poll->error = -ECANCELED;
    release_edges(poll);
    return 0;
}

static bool is_cancelled_by(const struct request *other, const struct request *request)
{
    const struct io_uring_sqe *entry = &request->entry;

    if (!other->has_started || other->error)
        return false;
    if (entry->cancel_flags & IORING_ASYNC_CANCEL_FD)
        return other->file >= 0 && descriptor_names(request->thread, entry->fd, other->file);
    return (entry->cancel_flags & IORING_ASYNC_CANCEL_ANY) || other->entry.user_data == entry->addr;
}

static int cancel(const struct request *request)
{
    int count = 0;
    bool takes_all =
        request->entry.cancel_flags & (IORING_ASYNC_CANCEL_ALL | IORING_ASYNC_CANCEL_ANY);

    for (GList *link = request->ring->requests.head; link; link = link->next) {
        struct request *other = link->data;

        if (!is_cancelled_by(other, request))
            continue;
        other->error = -ECANCELED;
        count++;
        if (!takes_all)
            return 0;
    }
    return takes_all ? count : -ENOENT;
}

static int perform(struct machine *machine, struct request *request)
{
    switch (request->entry.opcode) {
    case IORING_OP_NOP:
        return 0;
    case IORING_OP_POLL_ADD:
        return request_poll(machine, request);
    case IORING_OP_POLL_REMOVE:
        return change_poll(request);
    case IORING_OP_TIMEOUT:
        return await_count(machine, request);
    case IORING_OP_TIMEOUT_REMOVE:
        return change_timeout(machine, request);
    case IORING_OP_ASYNC_CANCEL:
        return cancel(request);
    case IORING_OP_EPOLL_CTL:
        return request_epoll_ctl(machine, request);
    default:
        return request_transfer(machine, request);
    }
}

/* A short transfer is a failure too, as far as its chain is concerned. */
static bool has_failed(const struct request *request, int result)
{
    const struct iovec *vector = (const void *)request->operand->data;
    size_t asked = 0;

    if (result == -ETIME && is(request, IORING_OP_TIMEOUT))
        return !(request->entry.timeout_flags & IORING_TIMEOUT_ETIME_SUCCESS);
    if (result < 0)
        return true;
    if (is(request, IORING_OP_READ) || is(request, IORING_OP_WRITE))
        asked = request->entry.len;
    if (is(request, IORING_OP_READV) || is(request, IORING_OP_WRITEV))
        for (size_t i = 0; i < request->entry.len; i++)
            asked += vector[i].iov_len;
    return (size_t)result < asked;
}

/* Frees the first request of a chain, and gives the rest. */
static struct request *drop_first(struct request *request)
{
    struct request *next = g_steal_pointer(&request->next);

    request_free(request);
    return next;
}

static void finish(struct machine *machine, struct request *request, int result)
{
    struct ring *ring = request->ring;
    bool failed = has_failed(request, result);
    bool skips = request->entry.flags & IOSQE_CQE_SKIP_SUCCESS;
    bool breaks = failed && !(request->entry.flags & IOSQE_IO_HARDLINK);

    if (failed || !skips)
        ring_post(machine, request, result, 0);
    ring->timeouts += is(request, IORING_OP_TIMEOUT) && !request->error;
    g_queue_remove(&ring->requests, request);
    request = drop_first(request);
    for (; request && (breaks || is(request, IORING_OP_LINK_TIMEOUT));
         request = drop_first(request))
        if (!(failed && skips))
            ring_post(machine, request, request->error ? request->error : -ECANCELED, 0);
    if (request)
        g_queue_push_tail(&ring->requests, request);
}

bool request_advance(struct machine *machine, struct request *request)
{
    struct thread *thread = request->thread;
    int result = request->error;

    if (thread->state == THREAD_IN_VFORK || thread->process->is_stopped)
        return false;
    if (thread->state == THREAD_GONE || !ring_is_mapped(request->ring, thread))
        result = -ECANCELED;
    if (!result)
        result = perform(machine, request);
    if (result != STILL_PENDING) {
        finish(machine, request, result);
        return true;
    }
    if (!request->has_started && is(request->next, IORING_OP_LINK_TIMEOUT))
        arm(machine, request->next);
    request->has_started = true;
    return false;
}

static void time_out(struct machine *machine, struct request *request)
{
    struct request *timeout = timeout_of(request);

    if (timeout != request) {
        ring_post(machine, timeout, -ETIME, 0);
        request->next = drop_first(timeout);
        finish(machine, request, -ECANCELED);
    } else if ((request->entry.timeout_flags & TIMEOUT_MULTISHOT) && request->entry.off != 1) {
        request->entry.off -= request->entry.off > 0;
        request->ring->timeouts++;
        ring_post(machine, request, -ETIME, IORING_CQE_F_MORE);
        request->time = MAX(request->time, 1);
        arm(machine, request);
    } else {
        finish(machine, request, -ETIME);
    }
}

/* Ends one request, if any can end. Timeouts come last, and in the order of their deadlines. */
static bool end_one(struct machine *machine, const struct ring *ring)
{
    struct request *earliest = NULL;

    for (GList *link = ring->requests.head; link && !machine->halted; link = link->next) {
        struct request *request = link->data;
        const struct request *timeout = NULL;

        if (request_advance(machine, request))
            return true;
        timeout = timeout_of(request);
        if (timeout && timeout->has_expired &&
            (!earliest || timeout->deadline < timeout_of(earliest)->deadline))
            earliest = request;
    }
    if (earliest)
        time_out(machine, earliest);
    return earliest;
}

/* True if that posted anything. */
static bool settle(struct machine *machine, const struct ring *ring)
{
    uint32_t before = ring->completions + ring->timeouts;

    if (ring->requests.length == 0)
        return false;
    do
        memory_sync(); /* a request may be another process's, which has its own cache */
    while (!machine->halted && end_one(machine, ring));
    memory_sync();
    return ring->completions + ring->timeouts != before;
}

/* One request may make another ready, so this goes on until nothing more is posted. */
void uring_settle(struct machine *machine, bool has_news)
{
    has_news |= readiness_note_rings(machine);
    while (has_news && !machine->halted) {
        has_news = false;
        for (size_t i = 0; i < machine->rings->len; i++)
            has_news |= settle(machine, ring_at(machine, i));
    }
    readiness_note_rings(machine);
}

static void each_running_timeout(const struct machine *machine, GFunc visit, void *user)
{
    for (size_t i = 0; i < machine->rings->len; i++)
        for (GList *link = ring_at(machine, i)->requests.head; link; link = link->next) {
            struct request *timeout = timeout_of(link->data);

            if (timeout && timeout->deadline != NEVER && !timeout->has_expired &&
                timeout->thread->state != THREAD_GONE)
                visit(timeout, user);
        }
}

static void list_deadline(void *data, void *deadlines)
{
    const struct request *timeout = data;
    bool repeats = timeout->entry.timeout_flags & TIMEOUT_MULTISHOT;
    struct deadline deadline = {timeout->deadline, NULL, repeats ? timeout->time : 0,
                                scramble(repeats ? timeout->time : 0) - timeout->entry.opcode, 0};

    g_array_append_val(deadlines, deadline);
}

void uring_add_deadlines(const struct machine *machine, GArray *deadlines)
{
    each_running_timeout(machine, list_deadline, deadlines);
}

static void keep_earliest(void *data, void *user)
{
    const struct request *timeout = data;
    int64_t *next = user;

    *next = MIN(*next, timeout->deadline);
}

int64_t uring_next_deadline(const struct machine *machine)
{
    int64_t next = NEVER;

    each_running_timeout(machine, keep_earliest, &next);
    return next;
}

static void expire(void *data, void *user)
{
    struct request *timeout = data;
    struct machine *machine = user;

    timeout->has_expired = timeout->deadline <= machine->now;
    if (timeout->has_expired)
        machine_emit(machine, machine->current, (struct event){.type = EVENT_TIMER});
}

void uring_expire(struct machine *machine)
{
    each_running_timeout(machine, expire, machine);
}

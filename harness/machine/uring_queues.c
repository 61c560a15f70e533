/* The two queues that a ring shares with the subject. See uring.h. */
#include "machine/uring.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* The completions follow this, and then the indices of the submissions. */
struct header {
    uint32_t sq_head, sq_tail, cq_head, cq_tail;
    uint32_t sq_mask, cq_mask, sq_entries, cq_entries;
    uint32_t dropped, sq_flags, cq_flags, overflow;
    uint32_t padding[4];
};

#define AT(field) offsetof(struct header, field)

void ring_lay_out(struct io_uring_params *parameters)
{
    parameters->sq_off = (struct io_sqring_offsets){
        .head = AT(sq_head),
        .tail = AT(sq_tail),
        .ring_mask = AT(sq_mask),
        .ring_entries = AT(sq_entries),
        .flags = AT(sq_flags),
        .dropped = AT(dropped),
    };
    parameters->cq_off = (struct io_cqring_offsets){
        .head = AT(cq_head),
        .tail = AT(cq_tail),
        .ring_mask = AT(cq_mask),
        .ring_entries = AT(cq_entries),
        .overflow = AT(overflow),
        .cqes = sizeof(struct header),
        .flags = AT(cq_flags),
    };
    if (!(parameters->flags & SETUP_NO_SQARRAY))
        parameters->sq_off.array =
            sizeof(struct header) + parameters->cq_entries * sizeof(struct io_uring_cqe);
}

void ring_format(struct machine *machine, struct thread *thread, const struct ring *ring,
                 uint64_t address)
{
    const struct header header = {
        .sq_mask = ring->parameters.sq_entries - 1,
        .cq_mask = ring->parameters.cq_entries - 1,
        .sq_entries = ring->parameters.sq_entries,
        .cq_entries = ring->parameters.cq_entries,
    };

    call_write(machine, thread, address, &header, sizeof header);
}

/* A program may map the two queues apart, or both at once. */
static const struct mapping *area_of(const struct ring *ring, enum ring_area area)
{
    if (area != AREA_ENTRIES && !ring->areas[area].start)
        area = area == AREA_SUBMISSIONS ? AREA_COMPLETIONS : AREA_SUBMISSIONS;
    return &ring->areas[area];
}

bool ring_is_mapped(const struct ring *ring, const struct thread *thread)
{
    const struct mapping *area = area_of(ring, AREA_COMPLETIONS);

    return area->start && memory_mapping(memory_of(thread), area->start).file == area->file;
}

static uint32_t load(struct machine *machine, struct thread *thread, uint64_t address)
{
    uint32_t value = 0;

    call_read(machine, thread, address, &value, sizeof value);
    return value;
}

static void store(struct machine *machine, struct thread *thread, uint64_t address, uint32_t value)
{
    call_write(machine, thread, address, &value, sizeof value);
}

bool ring_take(struct machine *machine, struct thread *thread, const struct ring *ring,
               struct io_uring_sqe *entry)
{
    const struct io_uring_params *parameters = &ring->parameters;
    uint64_t queue = area_of(ring, AREA_SUBMISSIONS)->start;
    uint32_t head = load(machine, thread, queue + AT(sq_head));
    uint32_t index = head % parameters->sq_entries;

    if (head == load(machine, thread, queue + AT(sq_tail)))
        return false;
    store(machine, thread, queue + AT(sq_head), head + 1);
    if (parameters->sq_off.array)
        index = load(machine, thread, queue + parameters->sq_off.array + index * sizeof index);
    if (index < parameters->sq_entries)
        return call_read(machine, thread, ring->areas[AREA_ENTRIES].start + index * sizeof *entry,
                         entry, sizeof *entry);
    store(machine, thread, queue + AT(dropped), load(machine, thread, queue + AT(dropped)) + 1);
    return false;
}

uint32_t ring_unread(struct machine *machine, struct thread *thread, const struct ring *ring)
{
    uint64_t queue = area_of(ring, AREA_COMPLETIONS)->start;

    return load(machine, thread, queue + AT(cq_tail)) - load(machine, thread, queue + AT(cq_head));
}

static bool is_full(struct machine *machine, struct thread *thread, const struct ring *ring)
{
    return ring_unread(machine, thread, ring) >= ring->parameters.cq_entries;
}

static void append(struct machine *machine, struct thread *thread, const struct ring *ring,
                   const struct io_uring_cqe *completion)
{
    uint64_t queue = area_of(ring, AREA_COMPLETIONS)->start;
    uint32_t tail = load(machine, thread, queue + AT(cq_tail));
    uint64_t slot = tail % ring->parameters.cq_entries * sizeof *completion;

    call_write(machine, thread, queue + sizeof(struct header) + slot, completion,
               sizeof *completion);
    store(machine, thread, queue + AT(cq_tail), tail + 1);
}

/* The flags tell a program that it must enter the kernel to get the backlog. */
static void show_backlog(struct machine *machine, struct thread *thread, const struct ring *ring)
{
    uint32_t flags = 0;

    if (ring->backlog->len > 0 &&
        (!(ring->parameters.flags & IORING_SETUP_DEFER_TASKRUN) || is_full(machine, thread, ring)))
        flags = IORING_SQ_CQ_OVERFLOW;
    else if (ring->backlog->len > 0 && (ring->parameters.flags & IORING_SETUP_TASKRUN_FLAG))
        flags = IORING_SQ_TASKRUN;
    store(machine, thread, area_of(ring, AREA_SUBMISSIONS)->start + AT(sq_flags), flags);
}

static void set_readable(struct machine *machine, struct ring *ring, bool readable)
{
    char byte = 0;

    /* Writing the byte afresh gives epoll a new edge. */
    if ((ring->is_readable && read(ring->pipe, &byte, 1) < 0) ||
        (readable && write(ring->pipe, &byte, 1) < 0))
        machine_give_up(machine, "cannot make an io_uring ready: %s", g_strerror(errno));
    ring->is_readable = readable;
}

static void announce(struct machine *machine, struct thread *thread, struct ring *ring)
{
    uint64_t flags = area_of(ring, AREA_COMPLETIONS)->start + AT(cq_flags);

    show_backlog(machine, thread, ring);
    set_readable(machine, ring, true);
    if (ring->eventfd >= 0 && !(load(machine, thread, flags) & IORING_CQ_EVENTFD_DISABLED))
        eventfd_write(ring->eventfd, 1);
    readiness_note_completion(machine);
}

void ring_post(struct machine *machine, const struct request *request, int result, uint32_t flags)
{
    struct ring *ring = request->ring;
    struct thread *thread = request->thread;
    const struct io_uring_cqe completion = {request->entry.user_data, result, flags};
    bool is_deferred =
        (ring->parameters.flags & IORING_SETUP_DEFER_TASKRUN) && !ring->is_submitting;

    if (thread->state == THREAD_GONE)
        thread = process_live_thread(machine, thread->process);
    if (!thread || !ring_is_mapped(ring, thread))
        return;
    /* The kernel would interrupt the thread to do this, which empties its store buffer. */
    if (thread->hidden)
        stores_drain(machine, thread);
    if (request->file >= 0 && result >= 0)
        g_hash_table_add(ring->served, GINT_TO_POINTER(request->entry.fd));
    ring->completions += request->entry.opcode != IORING_OP_TIMEOUT;
    if (is_deferred || ring->backlog->len > 0 || is_full(machine, thread, ring))
        g_array_append_vals(ring->backlog, &completion, 1);
    else
        append(machine, thread, ring, &completion);
    announce(machine, thread, ring);
}

void ring_flush(struct machine *machine, struct thread *thread, struct ring *ring)
{
    unsigned moved = 0;

    for (; moved < ring->backlog->len && !is_full(machine, thread, ring); moved++)
        append(machine, thread, ring, &g_array_index(ring->backlog, struct io_uring_cqe, moved));
    if (moved == 0)
        return;
    g_array_remove_range(ring->backlog, 0, moved);
    announce(machine, thread, ring);
}

void uring_before_call(struct machine *machine, struct thread *thread)
{
    for (size_t i = 0; i < machine->rings->len; i++) {
        struct ring *ring = ring_at(machine, i);

        if (ring->is_readable && ring->backlog->len == 0 && ring_is_mapped(ring, thread) &&
            ring_unread(machine, thread, ring) == 0)
            set_readable(machine, ring, false);
    }
}

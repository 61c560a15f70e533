/* The calls of io_uring. See uring.h. */
#include "machine/uring.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_ENTRIES = 32768,
    SETUP_FLAGS = IORING_SETUP_CQSIZE | IORING_SETUP_CLAMP | IORING_SETUP_ATTACH_WQ |
                  IORING_SETUP_SUBMIT_ALL | IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG |
                  IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | SETUP_NO_SQARRAY,
    ENTER_FLAGS = IORING_ENTER_GETEVENTS | IORING_ENTER_SQ_WAKEUP | IORING_ENTER_SQ_WAIT |
                  IORING_ENTER_EXT_ARG,
    FEATURES = 2 * IORING_FEAT_LINKED_FILE - 1, /* all those of Linux 6.1 */
};

int uring_refuse(struct machine *machine, const char *feature)
{
    machine_give_up(machine, "the program uses io_uring with %s, which is not modelled", feature);
    return -EINVAL;
}

static int refuse_number(struct machine *machine, const char *what, uint32_t number)
{
    g_autofree char *feature = g_strdup_printf("%s %#x", what, number);

    return uring_refuse(machine, feature);
}

void uring_free(void *data)
{
    struct ring *ring = data;

    g_queue_clear_full(&ring->requests, request_free);
    g_array_unref(ring->backlog);
    g_hash_table_unref(ring->served);
    if (ring->eventfd >= 0)
        close(ring->eventfd);
    close(ring->pipe);
    g_free(ring);
}

/* Gives 0 and the ring, or an error. */
static int find_ring(const struct machine *machine, const struct thread *thread,
                     uint64_t descriptor, struct ring **ring)
{
    g_autofree char *path = descriptor_path(thread, descriptor);
    struct stat status;

    if (stat(path, &status) != 0)
        return -EBADF;
    for (size_t i = 0; i < machine->rings->len && S_ISFIFO(status.st_mode); i++)
        if (ring_at(machine, i)->inode == status.st_ino) {
            *ring = ring_at(machine, i);
            return 0;
        }
    return -EOPNOTSUPP;
}

/* The size of a queue, or 0 if it cannot have so many entries. */
static uint32_t queue_size(uint32_t entries, uint32_t most, uint32_t flags)
{
    if (entries == 0 || (entries > most && !(flags & IORING_SETUP_CLAMP)))
        return 0;
    return entries == 1 ? 1 : 1U << g_bit_storage(MIN(entries, most) - 1);
}

static int negotiate(struct machine *machine, struct thread *thread, struct io_uring_params *asked)
{
    const uint64_t *arguments = thread->call.arguments;
    uint32_t flags = 0;

    if (!call_read(machine, thread, arguments[1], asked, sizeof *asked))
        return -EFAULT;
    flags = asked->flags;
    if (flags & (IORING_SETUP_SQPOLL | IORING_SETUP_IOPOLL))
        return uring_refuse(machine, flags & IORING_SETUP_SQPOLL ? "IORING_SETUP_SQPOLL"
                                                                 : "IORING_SETUP_IOPOLL");
    if (flags & ~SETUP_FLAGS)
        return refuse_number(machine, "the setup flags", flags & ~SETUP_FLAGS);
    asked->sq_entries = queue_size((uint32_t)arguments[0], MOST_ENTRIES, flags);
    asked->cq_entries = flags & IORING_SETUP_CQSIZE
                            ? queue_size(asked->cq_entries, 2 * MOST_ENTRIES, flags)
                            : 2 * asked->sq_entries;
    if (asked->sq_entries == 0 || asked->cq_entries < asked->sq_entries || asked->resv[0] ||
        asked->resv[1] || asked->resv[2] ||
        ((flags & IORING_SETUP_DEFER_TASKRUN) && !(flags & IORING_SETUP_SINGLE_ISSUER)) ||
        ((flags & IORING_SETUP_TASKRUN_FLAG) &&
         !(flags & (IORING_SETUP_COOP_TASKRUN | IORING_SETUP_DEFER_TASKRUN))))
        return -EINVAL;
    asked->features = FEATURES;
    ring_lay_out(asked);
    return call_write(machine, thread, arguments[1], asked, sizeof *asked) ? 0 : -EFAULT;
}

static void add_ring(struct machine *machine, const struct thread *thread,
                     const struct io_uring_params *parameters, const struct stand_in *stand_in)
{
    struct ring *ring = g_new(struct ring, 1);

    *ring = (struct ring){
        .parameters = *parameters,
        .creator = thread,
        .pipe = stand_in->pipe,
        .inode = stand_in->inode,
        .eventfd = -1,
        .served = g_hash_table_new(NULL, NULL),
        .backlog = g_array_new(FALSE, FALSE, sizeof(struct io_uring_cqe)),
    };
    g_ptr_array_add(machine->rings, ring);
}

void model_uring_setup(struct machine *machine, struct thread *thread)
{
    struct io_uring_params parameters;
    int error = negotiate(machine, thread, &parameters);
    struct stand_in stand_in;

    if (error) {
        machine_return(machine, thread, error);
    } else if (stand_in_open(machine, thread, O_CLOEXEC, "an io_uring", &stand_in)) {
        add_ring(machine, thread, &parameters, &stand_in);
        stand_in_return(machine, thread, &stand_in);
    }
}

bool uring_map(struct machine *machine, struct thread *thread)
{
    struct call call = thread->call;
    uint64_t area = call.arguments[5] / IORING_OFF_CQ_RING;
    struct ring *ring = NULL;

    if (machine->rings->len == 0 || (call.arguments[3] & MAP_ANONYMOUS) ||
        find_ring(machine, thread, call.arguments[4], &ring) != 0)
        return false;
    if (area >= AREA_COUNT || ring->areas[area].start || (call.arguments[3] & MAP_FIXED)) {
        uring_refuse(machine, "a second or a fixed mapping");
        return true;
    }
    call.arguments[3] |= MAP_ANONYMOUS;
    call.arguments[5] = 0;
    machine->shares_memory = true;
    if (!call_through(machine, thread, call))
        return true;
    ring->areas[area] = memory_mapping(memory_of(thread), thread->call.result);
    if (area != AREA_ENTRIES)
        ring_format(machine, thread, ring, thread->call.result);
    return true;
}

/* Reads the mask and the timeout of a wait. Gives 0 or an error. */
static int read_limits(struct machine *machine, struct thread *thread, struct sleep *sleep)
{
    const uint64_t *arguments = thread->call.arguments;
    struct io_uring_getevents_arg limits = {.sigmask = arguments[4], .sigmask_sz = arguments[5]};
    int64_t timeout = NEVER;

    if (arguments[3] & IORING_ENTER_EXT_ARG) {
        if (arguments[5] != sizeof limits)
            return -EINVAL;
        if (!call_read(machine, thread, arguments[4], &limits, sizeof limits))
            return -EFAULT;
    }
    if (limits.ts)
        timeout = uring_read_time(machine, thread, limits.ts);
    if (timeout == -EFAULT)
        return -EFAULT;
    sleep->deadline = time_after(machine->now, MAX(timeout, 0)); /* a negative one has passed */
    if (limits.sigmask && limits.sigmask_sz != sizeof sleep->mask)
        return -EINVAL;
    if (limits.sigmask &&
        !call_read(machine, thread, limits.sigmask, &sleep->mask, sizeof sleep->mask))
        return -EFAULT;
    sleep->mask &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    return 0;
}

bool uring_probe(struct machine *machine, struct thread *thread, long *result)
{
    struct ring_wait *wait = &thread->sleep.ring_wait;
    const struct {
        struct timespec zero;
        uint64_t mask;
    } limits = {.mask = thread->sleep.mask};
    bool expired = thread->sleep.deadline <= machine->now;
    uint64_t scratch = call_scratch(thread, &limits, sizeof limits);
    struct call call = {SYS_ppoll, .arguments = {0, 0, expired ? scratch : 0,
                                                 scratch + sizeof limits.zero, sizeof limits.mask}};

    ring_flush(machine, thread, wait->ring);
    wait->unread = ring_unread(machine, thread, wait->ring);
    *result = 0;
    if (wait->unread >= wait->wanted || wait->timeouts != wait->ring->timeouts)
        return true;
    /* A poll of nothing has the kernel apply the mask and look for signals. */
    if (!call_really(machine, thread, &call, !expired))
        return false;
    *result = is_interruption(call.result) ? -EINTR : -ETIME;
    return true;
}

static void await_completions(struct machine *machine, struct thread *thread, struct ring_wait wait)
{
    struct sleep sleep = {.mask = thread->mask, .ring_wait = wait};
    int error = read_limits(machine, thread, &sleep);

    if (error) {
        machine_return(machine, thread, wait.submitted ? (long)wait.submitted : error);
        return;
    }
    thread->sleep = sleep;
    clock_note_deadline(machine, thread, sleep.deadline);
    g_byte_array_set_size(thread->sets, 0);
    sleep_attempt(machine, thread);
}

static int check_entry(struct machine *machine, struct thread *thread, struct ring **ring)
{
    const uint64_t *arguments = thread->call.arguments;
    uint32_t flags = (uint32_t)arguments[3];
    int error = 0;

    if (flags & ~ENTER_FLAGS)
        return refuse_number(machine, "the enter flags", flags & ~ENTER_FLAGS);
    error = find_ring(machine, thread, arguments[0], ring);
    if (error)
        return error;
    if (!ring_is_mapped(*ring, thread))
        return uring_refuse(machine, "a ring that is not mapped");
    if ((*ring)->creator == thread || !((*ring)->parameters.flags & IORING_SETUP_SINGLE_ISSUER))
        return 0;
    return (uint32_t)arguments[1] || ((*ring)->parameters.flags & IORING_SETUP_DEFER_TASKRUN)
               ? -EEXIST
               : 0;
}

void model_uring_enter(struct machine *machine, struct thread *thread)
{
    const struct call call = thread->call;
    struct ring_wait wait = {0};
    struct ring *ring = NULL;
    int error = check_entry(machine, thread, &ring);
    bool is_stale = false;

    if (error) {
        machine_return(machine, thread, error);
        return;
    }
    tracee_skip(&thread->tracee);
    wait = (struct ring_wait){ring, MIN((uint32_t)call.arguments[2], ring->parameters.cq_entries),
                              .timeouts = ring->timeouts};
    is_stale = readiness_note_poll(machine, thread, false);
    ring->did_work = false;
    ring->is_submitting = true;
    wait.submitted = ring_submit(machine, thread, ring, (uint32_t)call.arguments[1]);
    ring->is_submitting = false;
    uring_settle(machine, wait.submitted > 0);
    if (machine->halted || thread->state == THREAD_GONE)
        return;
    if ((call.arguments[3] & IORING_ENTER_GETEVENTS) &&
        wait.submitted == (uint32_t)call.arguments[1])
        await_completions(machine, thread, wait);
    else
        machine_return(machine, thread, wait.submitted);
    /* A loop can take its completions with no further call, so a submission is a turn as well. */
    if (thread->state != THREAD_RUNNABLE || ring->did_work || thread->call.result == -EINTR)
        return;
    if (ring_unread(machine, thread, ring) > 0) {
        readiness_note_poll(machine, thread, true);
        sleep_note_turn(machine, thread, TURN_WEIGHT,
                        is_stale && machine->options.stale_is_in_vain);
    } else if (call.arguments[3] & IORING_ENTER_GETEVENTS) {
        sleep_note_turn(machine, thread, TURN_WEIGHT, true);
    }
}

static int register_eventfd(struct machine *machine, struct thread *thread, struct ring *ring)
{
    g_autofree char *target = NULL;
    int descriptor = 0;

    if (ring->eventfd >= 0)
        return -EBUSY;
    if (!call_read(machine, thread, thread->call.arguments[2], &descriptor, sizeof descriptor))
        return -EFAULT;
    target = descriptor_target(thread, descriptor);
    if (g_strcmp0(target, "anon_inode:[eventfd]") != 0)
        return target ? -EINVAL : -EBADF;
    ring->eventfd = descriptor_copy(machine, thread, descriptor);
    return 0;
}

/* It claims every opcode, so that the subject takes the path that it would take on Linux. */
static int describe_opcodes(struct machine *machine, struct thread *thread)
{
    uint8_t count = MIN((uint32_t)thread->call.arguments[3], IORING_OP_LAST);
    uint64_t address = thread->call.arguments[2];
    const struct io_uring_probe probe = {.last_op = IORING_OP_LAST - 1, .ops_len = count};
    struct io_uring_probe_op opcodes[IORING_OP_LAST];

    for (uint8_t i = 0; i < count; i++)
        opcodes[i] = (struct io_uring_probe_op){.op = i, .flags = IO_URING_OP_SUPPORTED};
    if (!call_write(machine, thread, address, &probe, sizeof probe) ||
        !call_write(machine, thread, address + sizeof probe, opcodes, count * sizeof *opcodes))
        return -EFAULT;
    return 0;
}

static int register_with(struct machine *machine, struct thread *thread, struct ring *ring)
{
    uint32_t opcode = (uint32_t)thread->call.arguments[1];

    if (opcode == IORING_REGISTER_PROBE)
        return describe_opcodes(machine, thread);
    if (opcode == IORING_REGISTER_EVENTFD)
        return register_eventfd(machine, thread, ring);
    if (opcode != IORING_UNREGISTER_EVENTFD)
        return refuse_number(machine, "io_uring_register opcode", opcode);
    if (ring->eventfd < 0)
        return -ENXIO;
    close(ring->eventfd);
    ring->eventfd = -1;
    return 0;
}

void model_uring_register(struct machine *machine, struct thread *thread)
{
    struct ring *ring = NULL;
    int error = find_ring(machine, thread, thread->call.arguments[0], &ring);

    machine_return(machine, thread, error ? error : register_with(machine, thread, ring));
}

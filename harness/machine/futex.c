/* Futexes. A waiter stays parked until a matching wake, so that a missing one is seen. */
#include "machine/futex.h"

GArray *futexes_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct futex));
}

struct futex futex_at(const struct machine *machine, const struct thread *thread, uint64_t address,
                      bool is_private)
{
    struct location own = {.space = thread->process->memory, .offset = address};

    return (struct futex){is_private ? own : sharing_locate(machine, thread, address), is_private,
                          FUTEX_BITSET_MATCH_ANY};
}

/* Its place among those that the thread waits on, or -1. */
static int index_of(const struct thread *thread, struct futex futex)
{
    if (thread->state != THREAD_ON_FUTEX || !thread->sleep.futex_restart)
        return -1;
    for (int i = (int)thread->futexes->len; i-- > 0;) {
        const struct futex *awaited = &g_array_index(thread->futexes, struct futex, i);

        if (awaited->is_private == futex.is_private && (awaited->bits & futex.bits) &&
            locations_overlap(awaited->word, 1, futex.word, 1))
            return i;
    }
    return -1;
}

struct thread *futex_first_waiter(const struct machine *machine, struct futex futex)
{
    struct thread *first = NULL;

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (index_of(thread, futex) >= 0 && (!first || thread->sleep.order < first->sleep.order))
            first = thread;
    }
    return first;
}

long futex_wake(struct machine *machine, struct futex futex, int limit)
{
    struct thread *waiter = NULL;
    long count = 0;

    for (; count < limit && (waiter = futex_first_waiter(machine, futex)); count++)
        machine_return(machine, waiter, index_of(waiter, futex));
    return count;
}

void futex_sleep(struct machine *machine, struct thread *thread, struct futex futex,
                 int64_t deadline, int restart)
{
    g_array_set_size(thread->futexes, 0);
    g_array_append_val(thread->futexes, futex);
    thread->sleep.futex_restart = restart;
    sleep_virtually(machine, thread, THREAD_ON_FUTEX, deadline);
}

/* Gives 0, or why there can be no futex there. A private one need not be mapped. */
static long check_address(struct thread *thread, uint64_t address, bool is_private)
{
    uint32_t word = 0;

    if (address % sizeof word != 0)
        return -EINVAL;
    return is_private || memory_read(memory_of(thread), address, &word, sizeof word) ? 0 : -EFAULT;
}

static long compare(struct machine *machine, struct thread *thread, uint64_t address,
                    uint32_t expected)
{
    uint32_t value = 0;

    if (!call_read(machine, thread, address, &value, sizeof value))
        return -EFAULT;
    return value == expected ? 0 : -EAGAIN;
}

/* Only in libc's own futexes does the value have a known meaning. */
static bool is_lock(struct machine *machine, struct thread *thread)
{
    enum {
        LOCKED_WITH_WAITERS = 2
    };

    if ((uint32_t)thread->call.arguments[2] != LOCKED_WITH_WAITERS)
        return false;

    return symbols_is_libc_internal(machine_symbols(machine, thread), thread->call_pc);
}

static int operation_of(const struct thread *thread)
{
    return (int)thread->call.arguments[1] & FUTEX_CMD_MASK;
}

static void wait_on(struct machine *machine, struct thread *thread, struct futex futex,
                    int64_t deadline)
{
    const uint64_t *arguments = thread->call.arguments;
    long failure = compare(machine, thread, arguments[0], (uint32_t)arguments[2]);

    if (failure) {
        machine_return(machine, thread, failure);
        return;
    }
    thread->sleep = (struct sleep){.futex_is_lock = operation_of(thread) == FUTEX_WAIT &&
                                                    is_lock(machine, thread)};
    futex_sleep(machine, thread, futex, deadline, arguments[3] ? EINTR : ERESTARTSYS);
}

static void wait_or_lock(struct machine *machine, struct thread *thread, struct futex futex,
                         int64_t time)
{
    const uint64_t *arguments = thread->call.arguments;
    int operation = operation_of(thread);
    bool is_real = operation == FUTEX_LOCK_PI || (arguments[1] & FUTEX_CLOCK_REALTIME);
    int64_t deadline = clock_from(machine, is_real ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);

    if (operation == FUTEX_WAIT)
        wait_on(machine, thread, futex, time_after(machine->now, time));
    else if (operation == FUTEX_WAIT_BITSET)
        wait_on(machine, thread, futex, deadline);
    else
        mutexes_lock(machine, thread, futex, deadline);
}

static long requeue(struct machine *machine, struct thread *thread, struct futex futex)
{
    const uint64_t *arguments = thread->call.arguments;
    struct futex target = futex_at(machine, thread, arguments[4], futex.is_private);
    long result = check_address(thread, arguments[4], futex.is_private);
    struct thread *waiter = NULL;

    if (result == 0 && operation_of(thread) == FUTEX_CMP_REQUEUE)
        result = compare(machine, thread, arguments[0], (uint32_t)arguments[5]);
    if (result < 0)
        return result;
    result = futex_wake(machine, futex, (int)arguments[2]);
    for (int moved = 0; moved < (int)arguments[3] && arguments[4] != arguments[0] &&
                        (waiter = futex_first_waiter(machine, futex));
         moved++, result++)
        g_array_index(waiter->futexes, struct futex, index_of(waiter, futex)).word = target.word;
    return result;
}

/* The two operands of FUTEX_WAKE_OP are signed, and have 12 bits. */
static int32_t operand(uint32_t bits)
{
    return (int32_t)(bits << 20) >> 20;
}

static long change_and_wake(struct machine *machine, struct thread *thread, struct futex futex)
{
    const uint64_t *arguments = thread->call.arguments;
    uint32_t code = (uint32_t)arguments[5];
    uint32_t change = code >> 28 & ~FUTEX_OP_OPARG_SHIFT;
    uint32_t test = code >> 24 & 15;
    uint32_t value =
        code >> 28 & FUTEX_OP_OPARG_SHIFT ? 1U << (code >> 12 & 31) : (uint32_t)operand(code >> 12);
    int32_t bound = operand(code);
    int32_t old = 0;
    long result = check_address(thread, arguments[4], futex.is_private);

    if (result < 0)
        return result;
    if (!call_read(machine, thread, arguments[4], &old, sizeof old))
        return -EFAULT;

    /* These are in the order of FUTEX_OP_SET and of FUTEX_OP_CMP_EQ, and those that follow them. */
    const uint32_t changed[] = {value, old + value, old | value, old & ~value, old ^ value};
    const bool holds[] = {(old == bound), (old != bound), (old < bound),
                          (old <= bound), (old > bound),  (old >= bound)};

    if (change >= G_N_ELEMENTS(changed))
        return -ENOSYS;
    if (!call_write(machine, thread, arguments[4], &changed[change], sizeof old))
        return -EFAULT;
    if (test >= G_N_ELEMENTS(holds))
        return -ENOSYS;
    result = futex_wake(machine, futex, MAX((int)arguments[2], 1));
    if (holds[test])
        result += futex_wake(machine, futex_at(machine, thread, arguments[4], futex.is_private),
                             MAX((int)arguments[3], 1));
    return result;
}

static void operate(struct machine *machine, struct thread *thread, struct futex futex,
                    int64_t time)
{
    switch (operation_of(thread)) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
        wait_or_lock(machine, thread, futex, time);
        break;
    case FUTEX_TRYLOCK_PI:
        mutexes_lock(machine, thread, futex, NEVER);
        break;
    case FUTEX_UNLOCK_PI:
        machine_return(machine, thread, mutexes_unlock(machine, thread, futex));
        break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        machine_return(machine, thread,
                       futex_wake(machine, futex, MAX((int)thread->call.arguments[2], 1)));
        break;
    case FUTEX_WAKE_OP:
        machine_return(machine, thread, change_and_wake(machine, thread, futex));
        break;
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        machine_return(machine, thread, requeue(machine, thread, futex));
        break;
    case FUTEX_WAIT_REQUEUE_PI:
    case FUTEX_CMP_REQUEUE_PI:
        machine_give_up(machine, "the program requeues to a futex that inherits priority, which is "
                                 "not modelled");
        break;
    default:
        machine_return(machine, thread, -ENOSYS);
    }
}

void model_futex(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    int operation = operation_of(thread);
    struct futex futex = futex_at(machine, thread, arguments[0], arguments[1] & FUTEX_PRIVATE_FLAG);
    long failure = check_address(thread, arguments[0], futex.is_private);
    bool is_timed = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET ||
                    operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2;
    int64_t time = is_timed && arguments[3] ? time_read(machine, thread, arguments[3], 1) : NEVER;

    if (operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET)
        futex.bits = (uint32_t)arguments[5];
    if (time < 0)
        machine_return(machine, thread, time);
    else if ((arguments[1] & FUTEX_CLOCK_REALTIME) && operation != FUTEX_WAIT_BITSET &&
             operation != FUTEX_LOCK_PI2 && operation != FUTEX_WAIT_REQUEUE_PI)
        machine_return(machine, thread, -ENOSYS);
    else if ((operation == FUTEX_REQUEUE || operation == FUTEX_CMP_REQUEUE) &&
             ((int)arguments[2] < 0 || (int)arguments[3] < 0))
        machine_return(machine, thread, -EINVAL);
    else if (failure || !futex.bits)
        machine_return(machine, thread, futex.bits ? failure : -EINVAL);
    else
        operate(machine, thread, futex, time);
}

/* Lists the futexes of futex_waitv(). Gives 0, or why it does not sleep. */
static long read_vector(struct machine *machine, struct thread *thread)
{
    size_t count = (uint32_t)thread->call.arguments[1];
    struct futex_waitv entries[FUTEX_WAITV_MAX];
    long failure = 0;

    if (!call_read(machine, thread, thread->call.arguments[0], entries, count * sizeof *entries))
        return -EFAULT;
    g_array_set_size(thread->futexes, 0);
    for (size_t i = 0; i < count && !failure; i++) {
        const struct futex_waitv *entry = &entries[i];
        struct futex futex =
            futex_at(machine, thread, entry->uaddr, entry->flags & FUTEX_PRIVATE_FLAG);

        if ((entry->flags & ~FUTEX_PRIVATE_FLAG) != FUTEX_32 || entry->__reserved ||
            entry->val > UINT32_MAX)
            return -EINVAL;
        failure = check_address(thread, entry->uaddr, futex.is_private);
        g_array_append_val(thread->futexes, futex);
    }
    for (size_t i = 0; i < count && !failure; i++)
        failure = compare(machine, thread, entries[i].uaddr, (uint32_t)entries[i].val);
    return failure;
}

void model_futex_waitv(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    uint32_t count = (uint32_t)arguments[1];
    clockid_t clock = arguments[3] ? (clockid_t)arguments[4] : CLOCK_MONOTONIC;
    int64_t time = arguments[3] ? time_read(machine, thread, arguments[3], 1) : NEVER;
    long failure = -EINVAL;

    if (arguments[0] && count > 0 && count <= FUTEX_WAITV_MAX && !(uint32_t)arguments[2] &&
        (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME))
        failure = time < 0 ? time : read_vector(machine, thread);
    if (failure) {
        machine_return(machine, thread, failure);
        return;
    }
    thread->sleep = (struct sleep){.futex_restart = ERESTARTSYS};
    sleep_virtually(machine, thread, THREAD_ON_FUTEX, clock_from(machine, clock, time));
}

/* What the kernel does for a thread that exits. */
void futex_wake_joiners(struct machine *machine, struct thread *thread)
{
    static const uint32_t zero;

    if (thread->clear_tid && call_write(machine, thread, thread->clear_tid, &zero, sizeof zero))
        futex_wake(machine, futex_at(machine, thread, thread->clear_tid, false), 1);
}

/* Futexes. A waiter stays parked until a matching wake, so that a missing one is seen. */
#include "machine/internal.h"

#include <linux/futex.h>

/* A private futex and a shared one never meet, even at one address. */
struct key {
    const struct memory *space;
    uint64_t address;
    bool private;
};

/* Processes that share a futex are taken to have it at one address, as they do after a fork. */
static bool waits_on(const struct machine *machine, const struct thread *thread, struct key key)
{
    return thread->state == THREAD_ON_FUTEX && thread->sleep.futex == key.address &&
           thread->sleep.futex_is_private == key.private &&
           (thread->process->memory == key.space || (!key.private && machine->shares_memory));
}

static struct thread *first_waiter(const struct machine *machine, struct key key, uint32_t bits)
{
    struct thread *first = NULL;

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (waits_on(machine, thread, key) && (thread->sleep.futex_bits & bits) &&
            (!first || thread->sleep.order < first->sleep.order))
            first = thread;
    }
    return first;
}

static long wake(struct machine *machine, struct key key, uint32_t bits, int limit)
{
    struct thread *waiter = NULL;
    long count = 0;

    for (; count < limit && (waiter = first_waiter(machine, key, bits)); count++)
        machine_return(machine, waiter, 0);
    return count;
}

static long compare(struct machine *machine, struct thread *thread, uint32_t expected)
{
    uint32_t value = 0;

    if (!call_read(machine, thread, thread->call.arguments[0], &value, sizeof value))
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

static void wait_on(struct machine *machine, struct thread *thread, bool has_bits)
{
    const uint64_t *arguments = thread->call.arguments;
    clockid_t clock = arguments[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    int64_t time = arguments[3] ? time_read(machine, thread, arguments[3], 1) : NEVER;
    long failure = time < 0 ? time : compare(machine, thread, (uint32_t)arguments[2]);

    if (failure) {
        machine_return(machine, thread, failure);
        return;
    }
    thread->sleep = (struct sleep){
        .futex = arguments[0],
        .futex_bits = has_bits ? (uint32_t)arguments[5] : FUTEX_BITSET_MATCH_ANY,
        .futex_is_private = arguments[1] & FUTEX_PRIVATE_FLAG,
        .futex_is_lock = !has_bits && is_lock(machine, thread),
    };
    sleep_virtually(machine, thread, THREAD_ON_FUTEX,
                    has_bits ? clock_from(clock, time) : time_after(machine->now, time));
}

static long requeue(struct machine *machine, struct key key, const uint64_t *arguments)
{
    long count = wake(machine, key, FUTEX_BITSET_MATCH_ANY, (int)arguments[2]);
    struct thread *waiter = NULL;

    for (int moved = 0; moved < (int)arguments[3] && arguments[4] != arguments[0] &&
                        (waiter = first_waiter(machine, key, FUTEX_BITSET_MATCH_ANY));
         moved++, count++)
        waiter->sleep.futex = arguments[4];
    return count;
}

void model_futex(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    struct key key = {thread->process->memory, arguments[0], arguments[1] & FUTEX_PRIVATE_FLAG};
    long failure = 0;

    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        wait_on(machine, thread, operation == FUTEX_WAIT_BITSET);
        break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        machine_return(
            machine, thread,
            wake(machine, key,
                 operation == FUTEX_WAKE ? FUTEX_BITSET_MATCH_ANY : (uint32_t)arguments[5],
                 MAX((int)arguments[2], 1)));
        break;
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        failure = operation == FUTEX_REQUEUE ? 0 : compare(machine, thread, (uint32_t)arguments[5]);
        machine_return(machine, thread, failure ? failure : requeue(machine, key, arguments));
        break;
    default:
        machine_give_up(machine, "the subject uses futex operation %d, which is not modelled",
                        operation);
    }
}

/* What the kernel does for a thread that exits. */
void futex_wake_joiners(struct machine *machine, struct thread *thread)
{
    static const uint32_t zero;
    struct key key = {thread->process->memory, thread->clear_tid, false};

    if (thread->clear_tid && call_write(machine, thread, thread->clear_tid, &zero, sizeof zero))
        wake(machine, key, FUTEX_BITSET_MATCH_ANY, 1);
}

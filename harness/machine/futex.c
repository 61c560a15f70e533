/* Futexes. A waiter stays parked until a matching wake, so that a missing one is seen. */
#include "machine/internal.h"

#include <linux/futex.h>

/* A private futex and a shared one never meet, even at one address. */
struct key {
    struct location word;
    bool private;
};

static struct key key_of(const struct machine *machine, const struct thread *thread,
                         uint64_t address, bool private)
{
    struct location own = {.space = thread->process->memory, .offset = address};

    return (struct key){private ? own : sharing_locate(machine, thread, address), private};
}

static bool waits_on(const struct thread *thread, struct key key)
{
    return thread->state == THREAD_ON_FUTEX && thread->sleep.futex_is_private == key.private &&
           locations_overlap(thread->sleep.futex, 1, key.word, 1);
}

static struct thread *first_waiter(const struct machine *machine, struct key key, uint32_t bits)
{
    struct thread *first = NULL;

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *thread = thread_at(machine, i);

        if (waits_on(thread, key) && (thread->sleep.futex_bits & bits) &&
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

static void wait_on(struct machine *machine, struct thread *thread, struct key key, bool has_bits)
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
        .futex = key.word,
        .futex_bits = has_bits ? (uint32_t)arguments[5] : FUTEX_BITSET_MATCH_ANY,
        .futex_is_private = key.private,
        .futex_is_lock = !has_bits && is_lock(machine, thread),
    };
    sleep_virtually(machine, thread, THREAD_ON_FUTEX,
                    has_bits ? clock_from(clock, time) : time_after(machine->now, time));
}

static long requeue(struct machine *machine, const struct thread *thread, struct key key)
{
    const uint64_t *arguments = thread->call.arguments;
    long count = wake(machine, key, FUTEX_BITSET_MATCH_ANY, (int)arguments[2]);
    struct thread *waiter = NULL;

    for (int moved = 0; moved < (int)arguments[3] && arguments[4] != arguments[0] &&
                        (waiter = first_waiter(machine, key, FUTEX_BITSET_MATCH_ANY));
         moved++, count++)
        waiter->sleep.futex = key_of(machine, thread, arguments[4], key.private).word;
    return count;
}

void model_futex(struct machine *machine, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    struct key key = key_of(machine, thread, arguments[0], arguments[1] & FUTEX_PRIVATE_FLAG);
    long failure = 0;

    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
        wait_on(machine, thread, key, operation == FUTEX_WAIT_BITSET);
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
        machine_return(machine, thread, failure ? failure : requeue(machine, thread, key));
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
    struct key key = key_of(machine, thread, thread->clear_tid, false);

    if (thread->clear_tid && call_write(machine, thread, thread->clear_tid, &zero, sizeof zero))
        wake(machine, key, FUTEX_BITSET_MATCH_ANY, 1);
}

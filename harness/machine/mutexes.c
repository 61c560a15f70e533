/*
 * Futexes whose word names their owner: those that inherit priority, and robust ones. The word
 * holds the id that the subject knows, which means nothing to the real kernel, so its part is
 * played here.
 */
#include "machine/futex.h"

static bool is_alive(const struct machine *machine, uint32_t id)
{
    const struct thread *owner = thread_find(machine, identity_resolve(machine, (pid_t)id));

    return owner && owner->state != THREAD_GONE;
}

/* Gives 0, or why the lock was not taken. */
static long try_lock(struct machine *machine, struct thread *thread)
{
    uint64_t address = thread->call.arguments[0];
    uint32_t word = 0;
    uint32_t owner = 0;

    if (!call_read(machine, thread, address, &word, sizeof word))
        return -EFAULT;
    owner = word & FUTEX_TID_MASK;
    if (owner == (uint32_t)thread->identity)
        return -EDEADLK;
    word = owner ? word | FUTEX_WAITERS : (word & FUTEX_OWNER_DIED) | (uint32_t)thread->identity;
    if (!call_write(machine, thread, address, &word, sizeof word))
        return -EFAULT;
    if (!owner)
        return 0;
    return is_alive(machine, owner) ? -EAGAIN : -ESRCH;
}

void mutexes_lock(struct machine *machine, struct thread *thread, struct futex futex,
                  int64_t deadline)
{
    long result = try_lock(machine, thread);

    if (result != -EAGAIN || (thread->call.arguments[1] & FUTEX_CMD_MASK) == FUTEX_TRYLOCK_PI) {
        machine_return(machine, thread, result);
        return;
    }
    thread->sleep = (struct sleep){.futex_is_lock = deadline == NEVER};
    futex_sleep(machine, thread, futex, deadline, ERESTARTNOINTR);
}

static bool awaits_handover(const struct thread *thread)
{
    return thread->state == THREAD_ON_FUTEX && thread->sleep.futex_restart == ERESTARTNOINTR;
}

/* Unlike any other waiter, this one wakes with the lock already its own. */
static void hand_over(struct machine *machine, struct thread *heir, uint32_t flags)
{
    uint32_t word = (uint32_t)heir->identity | FUTEX_WAITERS | flags;

    memory_sync();
    call_write(machine, heir, heir->call.arguments[0], &word, sizeof word);
    memory_sync();
    machine_return(machine, heir, 0);
}

long mutexes_unlock(struct machine *machine, struct thread *thread, struct futex futex)
{
    static const uint32_t unlocked;
    struct thread *heir = futex_first_waiter(machine, futex);
    uint64_t address = thread->call.arguments[0];
    uint32_t word = 0;

    if (!call_read(machine, thread, address, &word, sizeof word))
        return -EFAULT;
    if ((word & FUTEX_TID_MASK) != (uint32_t)thread->identity)
        return -EPERM;
    if (heir && !awaits_handover(heir))
        return -EINVAL;
    if (!call_write(machine, thread, address, &unlocked, sizeof unlocked))
        return -EFAULT;
    if (heir)
        hand_over(machine, heir, 0);
    return 0;
}

/* The low bit of a link says that the mutex it leads to inherits priority. */
static void abandon(struct machine *machine, struct thread *thread, uint64_t link, long offset,
                    bool is_pending)
{
    uint64_t address = (link & ~UINT64_C(1)) + offset;
    struct futex futex = futex_at(machine, thread, address, false);
    struct thread *waiter = futex_first_waiter(machine, futex);
    uint32_t word = 0;

    if (!call_read(machine, thread, address, &word, sizeof word))
        return;
    /* It may have unlocked the mutex, and not yet have woken anybody. */
    if (is_pending && !(link & 1) && !(word & FUTEX_TID_MASK))
        futex_wake(machine, futex, 1);
    if ((word & FUTEX_TID_MASK) != (uint32_t)thread->identity)
        return;
    word = (word & FUTEX_WAITERS) | FUTEX_OWNER_DIED;
    call_write(machine, thread, address, &word, sizeof word);
    if (waiter && awaits_handover(waiter))
        hand_over(machine, waiter, FUTEX_OWNER_DIED);
    else if (word & FUTEX_WAITERS)
        futex_wake(machine, futex, 1);
}

static void walk_robust_list(struct machine *machine, struct thread *thread)
{
    struct robust_list_head head;
    uint64_t link = 0;
    uint64_t pending = 0;

    if (!thread->robust_list ||
        !call_read(machine, thread, thread->robust_list, &head, sizeof head))
        return;
    link = (uintptr_t)head.list.next;
    pending = (uintptr_t)head.list_op_pending;
    for (int i = 0; i < ROBUST_LIST_LIMIT && link != thread->robust_list; i++) {
        if (link != pending)
            abandon(machine, thread, link, head.futex_offset, false);
        if (!call_read(machine, thread, link & ~UINT64_C(1), &link, sizeof link))
            return;
    }
    if (pending)
        abandon(machine, thread, pending, head.futex_offset, true);
}

void mutexes_release(struct machine *machine, struct thread *thread)
{
    stores_drain(machine, thread);
    walk_robust_list(machine, thread);
    thread->robust_list = 0;
    /* A lock that inherits priority is handed on even if it is not robust. */
    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *waiter = thread_at(machine, i);
        uint32_t word = 0;

        if (awaits_handover(waiter) &&
            call_read(machine, waiter, waiter->call.arguments[0], &word, sizeof word) &&
            (word & FUTEX_TID_MASK) == (uint32_t)thread->identity)
            hand_over(machine,
                      futex_first_waiter(machine, g_array_index(waiter->futexes, struct futex, 0)),
                      FUTEX_OWNER_DIED);
    }
}

static bool is_fatal(const struct process *process, int signal_number)
{
    uint64_t harmless = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) |
                        signal_bit(SIGWINCH) | signal_bit(SIGSTOP) | signal_bit(SIGTSTP) |
                        signal_bit(SIGTTIN) | signal_bit(SIGTTOU);

    return signal_bit(signal_number) & ~(harmless | process->handled | process->ignored);
}

void mutexes_before_signal(struct machine *machine, const struct process *process,
                           int signal_number)
{
    if (!machine->shares_memory || !is_fatal(process, signal_number))
        return;
    /* Its own waiters die with it, and must not use up a wake that another process needs. */
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process == process)
            thread_at(machine, i)->sleep.futex_restart = 0;
    memory_sync();
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process == process &&
            thread_at(machine, i)->state != THREAD_GONE)
            mutexes_release(machine, thread_at(machine, i));
    memory_sync();
}

void mutexes_before_exec(struct machine *machine, struct thread *thread)
{
    /* An empty list points to its own head. */
    if (machine->shares_memory && thread->robust_list &&
        memory_word(memory_of(thread), thread->robust_list) != thread->robust_list)
        machine_give_up(machine,
                        "a thread calls exec holding a robust mutex, which is not modelled");
}

/*
 * What a sleeping call holds on to: the files it named, and its own copy of the sets it was given.
 * Since a sleep is the same call made again and again, another thread could end it by closing a
 * descriptor or by editing a set. In the kernel neither wakes anybody, so neither may here.
 */
#include "machine/internal.h"

#include <poll.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    SIGNAL_SET = 3, /* follows those to read, to write, and for exceptions */
    WORD_BITS = 64
};

static bool is_poll(const struct call *call)
{
    return syscall_row(call->number)->buffers[0].form == POLLFDS;
}

static bool is_select(const struct call *call)
{
    return syscall_row(call->number)->buffers[0].form == FD_SET_BITS;
}

/* The call's set number `index`, which is empty if there is no such set. */
static struct range set_of(const struct thread *thread, size_t index)
{
    const struct call *call = &thread->call;
    const uint64_t *arguments = call->arguments;

    if (index == SIGNAL_SET)
        return (struct range){thread->sleep.signal_set,
                              thread->sleep.signal_set ? sizeof(uint64_t) : 0};
    if (is_poll(call) && index == 0)
        return (struct range){arguments[0], (uint32_t)arguments[1] * sizeof(struct pollfd)};
    if (is_select(call) && arguments[1 + index]) {
        uint64_t words = (MIN((uint32_t)arguments[0], FD_SETSIZE) + WORD_BITS - 1) / WORD_BITS;

        return (struct range){arguments[1 + index], words * sizeof(uint64_t)};
    }
    return (struct range){0};
}

/* `bytes` are those of the call's set number `index`. */
static void hold_files(struct thread *thread, size_t index, const uint8_t *bytes, size_t size)
{
    static const short events[] = {POLLIN, POLLOUT, POLLPRI};

    if (is_poll(&thread->call))
        g_array_append_vals(thread->held, bytes, size / sizeof(struct pollfd));
    for (size_t bit = 0; is_select(&thread->call) && bit < size * CHAR_BIT; bit++)
        if (bit < (uint32_t)thread->call.arguments[0] &&
            (bytes[bit / CHAR_BIT] >> bit % CHAR_BIT & 1))
            g_array_append_vals(thread->held, &(struct pollfd){(int)bit, events[index], 0}, 1);
}

void sleepers_save_sets(struct thread *thread)
{
    g_array_set_size(thread->held, 0);
    if (call_names_descriptor(&thread->call))
        g_array_append_vals(thread->held, &(struct pollfd){.fd = (int)thread->call.arguments[0]},
                            1);
    for (size_t i = 0; i <= SIGNAL_SET && thread->process->thread_count > 1; i++) {
        struct range set = set_of(thread, i);
        size_t start = thread->sets->len;

        g_byte_array_set_size(thread->sets, start + set.size);
        if (set.size > 0)
            memory_read(memory_of(thread), set.address, thread->sets->data + start, set.size);
        if (set.size > 0 && i != SIGNAL_SET)
            hold_files(thread, i, thread->sets->data + start, set.size);
    }
}

/* Swaps the first `asked` bytes of each word. */
static void exchange(struct memory *memory, struct range set, uint8_t *kept, size_t asked)
{
    for (size_t at = 0; at < set.size; at += sizeof(uint64_t)) {
        uint64_t now = memory_word(memory, set.address + at);

        if (memcmp(&now, kept + at, asked) != 0) {
            memory_write(memory, set.address + at, kept + at, asked);
            memcpy(kept + at, &now, asked);
        }
    }
}

void sleepers_swap_sets(struct thread *thread, bool answered)
{
    uint8_t *kept = thread->sets->data;

    for (size_t i = 0; i <= SIGNAL_SET && thread->sets->len > 0; i++) {
        struct range set = set_of(thread, i);

        if (i != SIGNAL_SET && is_poll(&thread->call))
            exchange(memory_of(thread), set, kept, offsetof(struct pollfd, revents));
        else if (i == SIGNAL_SET || !answered) /* select() answers in the sets themselves */
            exchange(memory_of(thread), set, kept, sizeof(uint64_t));
        kept += set.size;
    }
}

static bool is_closed(const struct process *process, int descriptor)
{
    for (size_t i = 0; i < process->closed->len; i++)
        if (g_array_index(process->closed, int, i) == descriptor)
            return true;
    return false;
}

long sleepers_report_closed(struct thread *thread, long result)
{
    static const short invalid = POLLNVAL;

    if (!is_poll(&thread->call) || result < 0 || thread->process->closed->len == 0)
        return result;
    for (size_t i = 0; i < (uint32_t)thread->call.arguments[1]; i++) {
        uint64_t address = thread->call.arguments[0] + i * sizeof(struct pollfd);
        struct pollfd entry = {.fd = -1};

        memory_read(memory_of(thread), address, &entry, sizeof entry);
        if (is_closed(thread->process, entry.fd)) {
            memory_write(memory_of(thread), address + offsetof(struct pollfd, revents), &invalid,
                         sizeof invalid);
            result += entry.revents == 0;
        }
    }
    return result;
}

static bool names_first(const struct call *call, int descriptor)
{
    return (int)call->arguments[0] == descriptor && call_names_descriptor(call);
}

static bool sleeps_on(const struct thread *thread, int descriptor)
{
    return thread->state == THREAD_IN_KERNEL && descriptor >= 0 &&
           replaced_holds(thread, descriptor);
}

static bool has_sleeper(const struct machine *machine, const struct process *process,
                        int descriptor)
{
    for (size_t i = 0; i < machine->threads->len; i++)
        if (thread_at(machine, i)->process == process &&
            sleeps_on(thread_at(machine, i), descriptor))
            return true;
    return false;
}

/* A sleeper that could go on holds nothing, whenever its turn may come. */
static void retry_sleepers(struct machine *machine, const struct process *process, int descriptor)
{
    for (size_t i = 0; i < machine->threads->len && !machine->halted; i++) {
        struct thread *thread = thread_at(machine, i);

        if (thread->process == process && sleeps_on(thread, descriptor) &&
            machine_can_move(machine, thread))
            sleep_retry(machine, thread);
    }
}

static bool is_dup(const struct call *call)
{
    return call->number == SYS_dup2 || call->number == SYS_dup3;
}

/* Leaves the old file with its sleepers. False if the thread cannot go on. */
static bool displace(struct machine *machine, struct thread *thread, int descriptor)
{
    retry_sleepers(machine, thread->process, descriptor);
    if (machine->halted || thread->state == THREAD_GONE)
        return false;
    if (!has_sleeper(machine, thread->process, descriptor))
        return true;
    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *other = thread_at(machine, i);

        other->sleep.is_displaced |=
            other->process == thread->process && sleeps_on(other, descriptor);
    }
    return replaced_keep(machine, thread, descriptor);
}

static bool takes_away(const struct call *call, int descriptor)
{
    uint32_t first = (uint32_t)call->arguments[0];
    uint32_t second = (uint32_t)call->arguments[1];

    if (call->number == SYS_close_range)
        return first <= (uint32_t)descriptor && (uint32_t)descriptor <= second;
    return is_dup(call) && (int)second == descriptor;
}

/* Really closes what nobody holds any longer. False if the thread cannot go on. */
static bool release(struct machine *machine, struct thread *thread)
{
    struct process *process = thread->process;

    for (size_t i = process->closed->len; i-- > 0;) {
        int descriptor = g_array_index(process->closed, int, i);
        struct call call = {SYS_close, .arguments = {descriptor}};

        retry_sleepers(machine, process, descriptor);
        if (machine->halted || thread->state == THREAD_GONE)
            return false;
        if (has_sleeper(machine, process, descriptor) && !takes_away(&thread->call, descriptor))
            continue;
        if (!call_really(machine, thread, &call, false))
            return false;
        g_array_remove_index(process->closed, i);
    }
    return true;
}

bool sleepers_defer_close(struct machine *machine, struct thread *thread)
{
    const struct call *call = &thread->call;
    int descriptor = (int)call->arguments[0];
    bool too_late = is_closed(thread->process, descriptor) && names_first(call, descriptor);
    bool put_off =
        call->number == SYS_close && !too_late && has_sleeper(machine, thread->process, descriptor);

    if (put_off)
        g_array_append_val(thread->process->closed, descriptor);
    if (is_dup(call) && !too_late && !displace(machine, thread, (int)call->arguments[1]))
        return true;
    if (!release(machine, thread))
        return true;
    if (too_late || put_off)
        machine_return(machine, thread, too_late ? -EBADF : 0);
    return too_late || put_off;
}

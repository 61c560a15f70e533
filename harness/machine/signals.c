/* Sending and delivering signals. The real kernel queues them, masks them and builds frames. */
#include "machine/kernel.h"

#include <sys/syscall.h>
#include <unistd.h>

/* An empty set stays empty until something is sent, unless the kernel may send unasked. */
uint64_t signals_pending(struct run *run, struct thread *thread)
{
    if (thread->pending_epoch != run->epoch &&
        (thread->pending || thread->pending_epoch < run->sent_epoch || run->expects_signals))
        thread->pending = tracee_pending(&thread->tracee);
    thread->pending_epoch = run->epoch;
    return thread->pending;
}

void signals_note(struct run *run, struct process *process, int signal_number, bool by_harness)
{
    struct thread *thread = process_live_thread(run, process);

    run->sent_epoch = ++run->epoch;
    run->activity++;
    if (thread)
        run_emit(run, thread, (struct event){EVENT_SENT, .values = {signal_number, by_harness}});
}

/* Every thread is stopped, so the first to be resumed with the signal unblocked takes it. */
void signals_send(struct run *run, struct process *process, int signal_number)
{
    if (kill(process->pid, signal_number) != 0)
        run_give_up(run, "cannot send %s: %s", signal_name(signal_number), g_strerror(errno));
    signals_note(run, process, signal_number, true);
}

static bool stops_process(const struct process *process, int signal_number)
{
    uint64_t stops =
        signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);

    return stops & ~process->handled & ~process->ignored & signal_bit(signal_number);
}

int signals_accept(struct run *run, struct thread *thread, int signal_number)
{
    struct process *process = thread->process;
    uint64_t sp = cpu_sp(cpu_of(thread));
    struct stop stop;

    if (stops_process(process, signal_number)) {
        if (process->number > 0)
            run_give_up(run, "a child is stopped by %s, and job control is not modelled",
                        signal_name(signal_number));
        run_emit(run, thread, (struct event){EVENT_STOPPED, .values = {signal_number}});
        return 0;
    }
    if (!(process->handled & signal_bit(signal_number)) || signal_number == SIGSEGV)
        run_blame(run, thread);
    stores_drain(run, thread);
    stop = tracee_deliver(&thread->tracee, signal_number);
    for (size_t i = 0; i < run->threads->len; i++)
        if (thread_at(run, i)->pending)
            thread_at(run, i)->pending_epoch = 0;
    if (stop.kind != STOP_PAUSED)
        kernel_unexpected(run, thread, stop);
    if (stop.kind != STOP_PAUSED || cpu_sp(cpu_of(thread)) == sp)
        return 0;
    memory_forget(memory_of(thread), (struct range){cpu_sp(cpu_of(thread)), CPU_LARGEST_FRAME});
    identity_disguise_info(run, thread, cpu_signal_frame(cpu_of(thread), memory_of(thread)).info);
    process->handled &= ~(process->one_shot & signal_bit(signal_number));
    return signal_number;
}

int signals_take(struct run *run, struct thread *thread)
{
    struct stop stop = tracee_meet(&thread->tracee);

    if (stop.kind == STOP_SIGNAL)
        return signals_accept(run, thread, stop.value);
    kernel_unexpected(run, thread, stop);
    return 0;
}

bool signals_deliver(struct run *run, struct thread *thread)
{
    int handled = 0;

    if (!(signals_pending(run, thread) & ~thread->mask))
        return false;
    handled = signals_take(run, thread);
    if (handled)
        handler_begin(run, thread, handled);
    return true;
}

static void set_bit(uint64_t *set, uint64_t bit, bool on)
{
    *set = on ? *set | bit : *set & ~bit;
}

static void change_action(struct run *run, struct thread *thread)
{
    struct process *process = thread->process;
    const uint64_t *arguments = thread->call.arguments;
    uint64_t handler = memory_word(memory_of(thread), arguments[1]);
    uint64_t flags = memory_word(memory_of(thread), arguments[1] + sizeof handler);
    uint64_t bit = 0;

    if (!call_through(run, thread) || !arguments[1])
        return;
    bit = signal_bit((int)arguments[0]);
    set_bit(&process->handled, bit, handler > (uintptr_t)SIG_IGN);
    set_bit(&process->ignored, bit, handler == (uintptr_t)SIG_IGN);
    set_bit(&process->one_shot, bit, flags & SA_RESETHAND);
    if (bit == signal_bit(SIGCHLD))
        process->shuns_zombies = flags & SA_NOCLDWAIT;
    if (!(process->handled & bit))
        run->epoch++; /* a pending signal may have been discarded */
}

/* One request to ptrace sets the real mask for less than the call would cost. */
static long change_mask(struct run *run, struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    const uint64_t old = thread->mask;
    int how = (int)arguments[0];
    uint64_t set = 0;

    if (arguments[3] != sizeof set ||
        (arguments[1] && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
        return -EINVAL;
    if (arguments[1]) {
        if (!call_read(run, thread, arguments[1], &set, sizeof set))
            return -EFAULT;
        thread->mask = how == SIG_BLOCK ? old | set : how == SIG_UNBLOCK ? old & ~set : set;
        thread->mask &= ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    }

    if (thread->mask != old)
        tracee_set_mask(&thread->tracee, thread->mask);
    return !arguments[2] || call_write(run, thread, arguments[2], &old, sizeof old) ? 0 : -EFAULT;
}

static void note_sent(struct run *run, struct process *process, int signal_number)
{
    struct thread *victim = process_live_thread(run, process);

    if (signal_number == SIGKILL && victim)
        process_died(run, victim, -1);
    else if (signal_number != 0)
        signals_note(run, process, signal_number, false);
}

/* A run's processes share their group with the one they were forked from, which must not be hit. */
static void kill_group(struct run *run, struct thread *thread, pid_t target, int signal_number)
{
    pid_t group =
        target == 0 ? getpgid(thread->process->pid) : identity_resolve_group(run, -target);
    g_autoptr(GPtrArray) members = g_ptr_array_new();

    for (size_t i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];

        if (process->thread_count > 0 &&
            (target == -1 ? process != thread->process : getpgid(process->pid) == group))
            g_ptr_array_add(members, process);
    }
    call_return(run, thread, (unsigned)signal_number >= NSIG ? -EINVAL : members->len ? 0 : -ESRCH);
    run_blame(run, thread);
    for (size_t i = 0; i < members->len; i++) {
        struct process *process = members->pdata[i];

        if (kill(process->pid, signal_number) == 0)
            note_sent(run, process, signal_number);
    }
}

static void send_signal(struct run *run, struct thread *thread)
{
    const struct call *call = &thread->call;
    bool names_both = call->number == SYS_tgkill || call->number == SYS_rt_tgsigqueueinfo;
    pid_t target = (pid_t)call->arguments[names_both];
    int signal_number = (int)call->arguments[names_both + 1];
    struct thread *receiver = thread_find(run, identity_resolve(run, target));

    if (signal_number == SIGKILL)
        run_blame(run, thread);
    if (call->number == SYS_kill && target <= 0)
        kill_group(run, thread, target, signal_number);
    else if (!receiver) /* Nothing outside the run is ever signalled. */
        call_return(run, thread, target == PARENT_IDENTITY ? 0 : -ESRCH);
    else if (receiver->process->thread_count == 0) /* Its pid may be a stranger's by now. */
        call_return(run, thread, kill(cpu_of(receiver)->tid, 0) == 0 ? 0 : -ESRCH);
    else if (call_through(run, thread))
        note_sent(run, receiver->process, signal_number);
}

void signals_call(struct run *run, struct thread *thread)
{
    struct call call = thread->call;

    if (call.number == SYS_rt_sigaction) {
        change_action(run, thread);
    } else if (call.number == SYS_rt_sigprocmask) {
        call_return(run, thread, change_mask(run, thread));
    } else if (call.number == SYS_rt_sigreturn) {
        handler_return(run, thread);
        cpu_discard_vectors(cpu_of(thread)); /* the frame's replace them */
        if (call_really(run, thread, &call, false))
            thread->mask = tracee_mask(&thread->tracee);
    } else {
        send_signal(run, thread);
    }
}

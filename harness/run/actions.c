/* The timed events: which can happen at a point, and making one happen. */
#include "machine/kernel.h"

#include <string.h>

static void offer(GArray *actions, enum action_kind kind, const struct thread *thread, int value)
{
    struct action action = {kind, thread->number, value};

    g_array_append_val(actions, action);
}

static bool can_take(const struct thread *thread, int signal_number)
{
    uint64_t open = thread->state == THREAD_IN_KERNEL ? ~thread->sleep.mask | thread->sleep.awaited
                                                      : ~thread->mask;

    return thread->state != THREAD_GONE && thread->state != THREAD_IN_VFORK &&
           (open & signal_bit(signal_number));
}

static bool is_offered(const struct run *run, const struct process *process, int signal_number)
{
    uint64_t bit = signal_bit(signal_number);

    /* On its way out, a program may hand the signal back, to be killed by the next. */
    return (process->offers & bit) &&
           (!judge_awaits_exit(run->result.judge) || !run->subject->handled_since[signal_number] ||
            (process->handled & bit));
}

static void offer_signal(struct run *run, struct thread *usual, int signal_number, GArray *actions)
{
    offer(actions, ACTION_SIGNAL, usual, signal_number);
    for (size_t i = 0; i < run->threads->len; i++) {
        const struct thread *other = thread_at(run, i);

        if (other != usual && other->process == usual->process && can_take(other, signal_number))
            offer(actions, ACTION_SIGNAL, other, signal_number);
    }
}

static void offer_to_process(struct run *run, struct thread *usual, GArray *actions)
{
    for (int signal_number = 1; usual->process->offers && signal_number < NSIG; signal_number++)
        if (is_offered(run, usual->process, signal_number))
            offer_signal(run, usual, signal_number, actions);
    if (!run->program || !run->program->reaps || usual->process->number != 0)
        return;
    for (size_t i = 1; i < run->processes->len; i++) {
        const struct process *child = run->processes->pdata[i];
        const struct thread *thread = process_live_thread(run, child);

        if (child->parent == usual->process && thread && thread->call_pc)
            offer(actions, ACTION_CHILD_EXIT, thread, 0);
    }
}

void actions_offer(struct run *run, struct thread *thread, bool at_rest, GArray *actions)
{
    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        if (process == thread->process && thread->state != THREAD_GONE)
            offer_to_process(run, thread, actions);
        else if ((at_rest || run->program) && process->thread_count > 0)
            offer_to_process(run, process_live_thread(run, process), actions);
    }
    for (size_t i = 0; i < run->threads->len && !at_rest; i++)
        if (thread_at(run, i) != thread && run_can_move(run, thread_at(run, i)))
            offer(actions, ACTION_SWITCH, thread_at(run, i), 0);
}

void actions_offer_failures(struct thread *thread, GArray *actions)
{
    if (!thread->may_fail || thread->handler_count > 0)
        return;
    for (const int *code = call_failures(thread); *code; code++)
        offer(actions, ACTION_FAILURE, thread, *code);
}

static char *describe(struct thread *thread, const struct thread *target, struct action action)
{
    g_autofree char *name = thread_name(target);
    struct call call = cpu_call(cpu_of(thread), false);

    switch (action.kind) {
    case ACTION_SIGNAL:
        if (target == thread || target->process->thread_count == 1)
            return g_strdup_printf("%s arrives", signal_name(action.value));
        return g_strdup_printf("%s arrives on %s", signal_name(action.value), name);
    case ACTION_SWITCH:
        return g_strdup_printf("%s runs", name);
    case ACTION_FAILURE:
        return g_strdup_printf("%s fails with %s",
                               call.number == MARK_SYSCALL ? "an allocation"
                                                           : call_name(call.number),
                               strerrorname_np(action.value));
    default:
        return g_strdup_printf("%s exits", name);
    }
}

static void fail_call(struct run *run, struct thread *thread, int code)
{
    thread->call = cpu_call(cpu_of(thread), false);
    thread->call_pc = cpu_pc(cpu_of(thread));
    stores_drain(run, thread);
    call_return(run, thread, -code);
}

void action_fire(struct run *run, struct thread *thread, const struct timed_event *event)
{
    struct action action = event->action;
    struct thread *target =
        (size_t)action.thread < run->threads->len ? thread_at(run, action.thread) : NULL;

    if (!target || target->state == THREAD_GONE || (size_t)event->hidden > thread->stores->len) {
        run_give_up(run,
                    "the subject did not repeat itself: a timed event finds no thread to act on");
        return;
    }
    span_open(run, thread);
    stores_hide(run, thread, event->hidden);
    if (action.kind == ACTION_SIGNAL)
        signals_send(run, target->process, action.value);
    if (run->timeline) {
        g_autofree char *words = describe(thread, target, action);

        g_free(run->result.event);
        run->result.event =
            g_strconcat(words, event->hidden ? " while a store is buffered" : "", NULL);
        timeline_add(run, action.kind == ACTION_SWITCH ? thread : NULL, "timed", "%s",
                     run->result.event);
    }

    if (action.kind == ACTION_FAILURE)
        fail_call(run, thread, action.value);
    else if (action.kind == ACTION_CHILD_EXIT)
        process_end(run, target);

    if (target != thread && action.kind != ACTION_CHILD_EXIT) {
        thread->held = thread->state == THREAD_RUNNABLE ? ++run->order : 0;
        run->next = target;
        run->yields = 0;
    }
}

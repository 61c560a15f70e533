/* How each thread behaves, whatever is owed: its handlers, its locks and its idle turns. */
#include "judge/ledger.h"

#include <string.h>

enum {
    CIRCLING = 64 * TURN_WEIGHT,
    PAGE_OFFSET = 0xfff, /* the bits of an address that are the same in every process */
};

void conduct_note_progress(struct judge *judge)
{
    for (size_t i = 0; i < judge->threads->len; i++) {
        conduct_of(judge, (int)i)->turns = 0;
        conduct_of(judge, (int)i)->empty_turns = 0;
    }
}

bool judge_is_circling(const struct judge *judge, int thread)
{
    return (size_t)thread < judge->threads->len && conduct_of(judge, thread)->turns >= CIRCLING;
}

static const char *errno_name(int64_t value)
{
    const char *name = strerrorname_np((int)value);

    return name ? name : "an unknown code";
}

static void on_handler(struct judge *judge, struct conduct *conduct, const struct event *event)
{
    int signal_number = (int)event->values[0];

    for (int i = 0; i < conduct->handler_count; i++)
        if (conduct->handlers[i].signal_number == signal_number && !conduct->handlers[i].leaving)
            violate(judge, KIND_REENTERED, event->thread, "handler",
                    "the handler for %s starts while it is already running",
                    signal_name(signal_number));
    conduct->handlers[conduct->handler_count].signal_number = signal_number;
    conduct->handlers[conduct->handler_count].address = event->values[1];
    conduct->handlers[conduct->handler_count].leaving = false;
    judge->verdict.final |= ++conduct->handler_count == HANDLER_LIMIT;
}

static void judge_handler(struct judge *judge, const struct conduct *conduct,
                          const struct event *event)
{
    const char *name = signal_name(conduct->handlers[conduct->handler_count - 1].signal_number);
    unsigned address = conduct->handlers[conduct->handler_count - 1].address & PAGE_OFFSET;
    g_autofree char *key = g_strdup_printf("%x %s", address, event->text ? event->text : "");

    if (event->type == EVENT_UNSAFE_CALL)
        violate(judge, KIND_UNSAFE_CALL, event->thread, key,
                "the handler for %s calls %s, which is not async-signal-safe", name, event->text);
    else
        violate(judge, KIND_ERRNO_CLOBBERED, event->thread, key,
                "the handler for %s returns with errno changed from %s to %s", name,
                errno_name(event->values[0]), errno_name(event->values[1]));
}

/* Whether the thread plays a scenario that has neither ended nor said that it may now sleep. */
static bool has_more_to_do(const struct judge *judge, int thread)
{
    const struct conduct *conduct = conduct_of(judge, thread);
    const struct account *account = account_of(judge, conduct->process);

    return !judge->program && !conduct->idle && !account->may_exit &&
           thread == account->first_thread && (thread == 0 || account->marked);
}

static void judge_rest(struct judge *judge, int thread, const struct event *event)
{
    const struct conduct *conduct = conduct_of(judge, thread);
    struct account *account = NULL;
    const struct watcher *debt = debt_find(judge, event->time, &account);
    bool hopeless = event->type == EVENT_END || event->values[0] == NEVER;
    bool blocked = conduct->asleep && conduct->asleep_until == NEVER && hopeless;
    bool spins = conduct->spinning || conduct->empty_turns >= CIRCLING / 2;

    if (conduct->handler_count > 0 && (blocked || spins)) {
        violate(judge, KIND_DEADLOCK, thread, NULL, "the handler for %s waits for ever",
                signal_name(conduct->handlers[conduct->handler_count - 1].signal_number));
    } else if (spins && debt) {
        g_autofree char *owed = debt_text(judge, debt);

        violate(judge, KIND_STARVED, thread, NULL, "spins while %s", owed);
    } else if (spins && (conduct->spinning || conduct->turns >= CIRCLING)) {
        violate(judge, KIND_BUSY_LOOP, thread, NULL, "%s with nothing to do, and never sleeps",
                conduct->spinning ? "spins" : "polls");
    } else if (blocked && conduct->on_lock &&
               (debt || (event->type == EVENT_END && conduct->idle))) {
        violate(judge, KIND_DEADLOCK, thread, NULL, "waits for a lock that nobody will release");
    } else if (event->type == EVENT_END && conduct->asleep && has_more_to_do(judge, thread)) {
        violate(judge, KIND_DEADLOCK, thread, NULL, "sleeps for ever in a call that should return");
    }
}

void conduct_observe(struct judge *judge, const struct event *event)
{
    struct conduct *conduct = NULL;

    if (event->type == EVENT_SENT)
        return;
    conduct = conduct_of(judge, event->thread);
    conduct->spinning &= event->type == EVENT_REST || event->type == EVENT_END;
    switch (event->type) {
    case EVENT_HANDLER:
        on_handler(judge, conduct, event);
        break;
    case EVENT_LONGJMP:
        for (int i = 0; i < conduct->handler_count; i++)
            conduct->handlers[i].leaving = true;
        break;
    case EVENT_UNSAFE_CALL:
    case EVENT_HANDLER_END:
        if (event->type == EVENT_UNSAFE_CALL || event->values[0] != event->values[1])
            judge_handler(judge, conduct, event);
        conduct->handler_count -= event->type == EVENT_HANDLER_END;
        break;
    case EVENT_ASLEEP:
        conduct->asleep_until = event->values[0];
        conduct->on_lock = event->values[1];
        conduct->turns = conduct->empty_turns = 0;
        conduct->asleep = true;
        break;
    case EVENT_AWAKE:
        conduct->asleep = false;
        break;
    case EVENT_TURN:
        /* A scenario shows its work by callbacks; a program by finding something new. */
        conduct->turns += event->values[0];
        conduct->empty_turns =
            event->values[1] || !judge->program ? conduct->empty_turns + event->values[0] : 0;
        break;
    case EVENT_SPIN:
        conduct->spinning = true;
        break;
    case EVENT_MARK:
        conduct->idle = event->mark == MARK_IDLE ? event->values[0] != 0 : conduct->idle;
        conduct->empty_turns = event->mark == MARK_ENTER ? 0 : conduct->empty_turns;
        break;
    case EVENT_FORK:
        *conduct_of(judge, (int)event->values[2]) = *conduct;
        conduct_of(judge, (int)event->values[2])->process = (int)event->values[0];
        break;
    case EVENT_THREAD_END:
        *conduct = (struct conduct){.process = event->process};
        break;
    case EVENT_STOPPED:
        violate(judge, KIND_DEADLOCK, event->thread, NULL,
                "stopped by %s, with nobody to continue it", signal_name((int)event->values[0]));
        break;
    case EVENT_REST:
    case EVENT_END:
        for (size_t i = 0; i < judge->threads->len && !judge->verdict.final; i++)
            judge_rest(judge, (int)i, event);
        break;
    default:
        break;
    }
}

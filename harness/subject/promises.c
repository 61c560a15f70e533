/* What a loop promises, given that a whole promise implies its parts. */
#include <stdio.h>

#include "runtime.h"

#define WHOLE(bit) bit, 0, #bit
#define PART(bit, whole) bit, whole, #bit

static const struct promise {
    uint64_t bit;
    uint64_t whole;
    const char *name;
} promises[] = {
    {WHOLE(WAKELOOP_ANY_SIGNAL)},
    {WHOLE(WAKELOOP_COUNTS_REALTIME)},
    {WHOLE(WAKELOOP_SHARES_SIGNALS)},
    {WHOLE(WAKELOOP_SEVERAL_LOOPS)},
    {WHOLE(WAKELOOP_EXCLUSIVE_SIGNALS)},
    {WHOLE(WAKELOOP_NESTED_RUN)},
    {WHOLE(WAKELOOP_HOLDS_EVENTS)},
    {WHOLE(WAKELOOP_EDGE_TRIGGERS)},
    {WHOLE(WAKELOOP_REPORTS_HANGUP)},
    {WHOLE(WAKELOOP_FAIR_PRIORITIES)},
    {WHOLE(WAKELOOP_COUNTS_EXPIRIES)},
    {WHOLE(WAKELOOP_SPARES_CHILDREN)},
    {WHOLE(WAKELOOP_EARLY_CHILD)},
    {WHOLE(WAKELOOP_EARLY_STOP)},
    {WHOLE(WAKELOOP_STOP_IN_THREAD)},
    {WHOLE(WAKELOOP_STOP_IN_HANDLER)},
    {WHOLE(WAKELOOP_WAKE_IN_HANDLER)},
    {WHOLE(WAKELOOP_AWAITS_SENDERS)},
    {WHOLE(WAKELOOP_DESTROY_WATCHED)},
    {WHOLE(WAKELOOP_RESTORES_STATE)},
    {WHOLE(WAKELOOP_CLOSE_ON_EXEC)},
    {WHOLE(WAKELOOP_FORK_ISOLATED)},
    {WHOLE(WAKELOOP_SURVIVES_FAILURE)},
    {WHOLE(WAKELOOP_CHECKS_ARGUMENTS)},
    {PART(WAKELOOP_HOLDS_LEVELS, WAKELOOP_HOLDS_EVENTS)},
    {PART(WAKELOOP_HOLDS_EDGES, WAKELOOP_HOLDS_EVENTS)},
    {PART(WAKELOOP_HOLDS_WAKES, WAKELOOP_HOLDS_EVENTS)},
    {PART(WAKELOOP_NESTS_FETCHED, WAKELOOP_HOLDS_EVENTS)},
    {PART(WAKELOOP_AWAITS_WAKES, WAKELOOP_AWAITS_SENDERS)},
    {PART(WAKELOOP_AWAITS_STOPS, WAKELOOP_AWAITS_SENDERS)},
    {PART(WAKELOOP_AWAITS_HANDLERS, WAKELOOP_AWAITS_SENDERS)},
    {PART(WAKELOOP_RESTORES_MASK, WAKELOOP_RESTORES_STATE)},
    {PART(WAKELOOP_RESTORES_ACTIONS, WAKELOOP_RESTORES_STATE)},
    {PART(WAKELOOP_DROPS_PENDING, WAKELOOP_RESTORES_STATE)},
    {PART(WAKELOOP_FREES_MEMORY, WAKELOOP_RESTORES_STATE)},
    {PART(WAKELOOP_EXEC_DESCRIPTORS, WAKELOOP_CLOSE_ON_EXEC)},
    {PART(WAKELOOP_FORK_DESTROY, WAKELOOP_FORK_ISOLATED)},
    {PART(WAKELOOP_FORK_DURING_WAKE, WAKELOOP_FORK_ISOLATED)},
    {PART(WAKELOOP_REPORTS_LIMIT, WAKELOOP_SURVIVES_FAILURE)},
    {PART(WAKELOOP_CHECKS_SIGNALS, WAKELOOP_CHECKS_ARGUMENTS)},
    {PART(WAKELOOP_CHECKS_DESCRIPTORS, WAKELOOP_CHECKS_ARGUMENTS)},
    {PART(WAKELOOP_CHECKS_CHILDREN, WAKELOOP_CHECKS_ARGUMENTS)},
    {PART(WAKELOOP_CHECKS_FORK, WAKELOOP_CHECKS_ARGUMENTS)},
    {WHOLE(WAKELOOP_REFUSES_NESTING)},
};
_Static_assert(BIT(COUNT(promises) - 1) == WAKELOOP_REFUSES_NESTING, "a promise is not listed");

uint64_t kept_promises;

void read_promises(void)
{
    kept_promises = operations->promises;
    for (size_t i = 0; i < COUNT(promises); i++) {
        if ((operations->promises & promises[i].whole) != 0)
            kept_promises |= promises[i].bit;
    }
}

bool loop_promises(uint64_t wanted)
{
    return (kept_promises & wanted) == wanted;
}

const char *missing_promise(uint64_t wanted)
{
    static char reason[160];
    bool one_is_enough = (wanted & ANY_PROMISE_OF(0)) != 0;
    int length = 0;

    if (one_is_enough && (wanted & kept_promises & ~ANY_PROMISE_OF(0)) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT(promises) && length < (int)sizeof reason; i++) {
        if ((wanted & ~kept_promises & promises[i].bit) != 0 && (length == 0 || one_is_enough))
            length += snprintf(reason + length, sizeof reason - (size_t)length, "%s %s",
                               length == 0 ? "the loop does not promise" : " or", promises[i].name);
    }
    return length > 0 ? reason : NULL;
}

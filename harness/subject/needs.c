/* Decides whether a scenario applies to a loop, and words the reason if it does not. */
#include <stdio.h>

#include "runtime.h"

struct need {
    uint64_t bit;
    bool met;
    const char *name;
};

#define OPERATION(use, name) ((struct need){use, operations->name != NULL, #name})

static const char *missing_operation(unsigned uses)
{
    const struct need needs[] = {
        OPERATION(USES_RUN_FOR, run_for),
        OPERATION(USES_RUN_ONCE, run_once),
        OPERATION(USES_STOP_ON_SIGNAL, stop_on_signal),
        OPERATION(USES_DESCRIPTORS, watch_descriptor),
        OPERATION(USES_SET_INTEREST, set_interest),
        OPERATION(USES_CHILDREN, watch_child),
        OPERATION(USES_TIMERS, watch_timer),
        OPERATION(USES_TIMERS, arm_timer),
        OPERATION(USES_CANCEL_TIMER, cancel_timer),
        OPERATION(USES_TIMER_REMAINING, timer_remaining),
        OPERATION(USES_WAKES, watch_wake),
        OPERATION(USES_WAKES, wake),
        OPERATION(USES_PRIORITIES, set_priority),
        OPERATION(USES_AFTER_FORK, after_fork),
        OPERATION(USES_BEFORE_EXEC, before_exec),
        OPERATION(USES_UNWATCH, unwatch),
    };

    for (size_t i = 0; i < COUNT(needs); i++) {
        if ((uses & needs[i].bit) != 0 && !needs[i].met)
            return needs[i].name;
    }
    return NULL;
}

bool loop_supports(unsigned uses)
{
    return missing_operation(uses) == NULL;
}

/* A scenario watches signals unless it says otherwise. */
static const char *missing_signals(unsigned uses)
{
    if (operations->watch_signal != NULL || (uses & USES_NO_SIGNALS) != 0)
        return NULL;
    if ((uses & USES_SIGNALS_OR_DESCRIPTORS) != 0)
        return loop_supports(USES_DESCRIPTORS) ? NULL : "watch_signal or watch_descriptor";
    return "watch_signal";
}

const char *unmet_need(const struct scenario *scenario)
{
    static char reason[80];
    const char *operation = missing_signals(scenario->uses);

    if (operation == NULL)
        operation = missing_operation(scenario->uses);
    if (operation == NULL)
        return missing_promise(scenario->promises);
    (void)snprintf(reason, sizeof reason, "the loop has no %s", operation);
    return reason;
}

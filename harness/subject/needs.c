/* Decides whether a scenario applies to a loop, and words the reason if it does not. */
#include <stdio.h>

#include "runtime.h"

struct need {
    uint64_t bit;
    bool met;
    const char *name;
};

#define OPERATION(use, name) ((struct need){use, operations->name != NULL, #name})
#define PROMISE(name) ((struct need){name, promised(name), #name})

static const char *first_unmet(const struct need *needs, size_t count, uint64_t wanted,
                               const char *complaint)
{
    static char reason[80];

    for (size_t i = 0; i < count; i++) {
        if ((wanted & needs[i].bit) != 0 && !needs[i].met) {
            (void)snprintf(reason, sizeof reason, "the loop %s %s", complaint, needs[i].name);
            return reason;
        }
    }
    return NULL;
}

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

    return first_unmet(needs, COUNT(needs), uses, "has no");
}

static const char *missing_promise(uint64_t promises)
{
    const struct need needs[] = {
        PROMISE(WAKELOOP_ANY_SIGNAL),        PROMISE(WAKELOOP_COUNTS_REALTIME),
        PROMISE(WAKELOOP_SHARES_SIGNALS),    PROMISE(WAKELOOP_SEVERAL_LOOPS),
        PROMISE(WAKELOOP_EXCLUSIVE_SIGNALS), PROMISE(WAKELOOP_NESTED_RUN),
        PROMISE(WAKELOOP_HOLDS_EVENTS),      PROMISE(WAKELOOP_EDGE_TRIGGERS),
        PROMISE(WAKELOOP_REPORTS_HANGUP),    PROMISE(WAKELOOP_FAIR_PRIORITIES),
        PROMISE(WAKELOOP_COUNTS_EXPIRIES),   PROMISE(WAKELOOP_SPARES_CHILDREN),
        PROMISE(WAKELOOP_EARLY_CHILD),       PROMISE(WAKELOOP_EARLY_STOP),
        PROMISE(WAKELOOP_STOP_IN_THREAD),    PROMISE(WAKELOOP_STOP_IN_HANDLER),
        PROMISE(WAKELOOP_WAKE_IN_HANDLER),   PROMISE(WAKELOOP_AWAITS_SENDERS),
        PROMISE(WAKELOOP_DESTROY_WATCHED),   PROMISE(WAKELOOP_RESTORES_STATE),
        PROMISE(WAKELOOP_CLOSE_ON_EXEC),     PROMISE(WAKELOOP_FORK_ISOLATED),
        PROMISE(WAKELOOP_SURVIVES_FAILURE),  PROMISE(WAKELOOP_CHECKS_ARGUMENTS),
    };
    _Static_assert(BIT(COUNT(needs)) - 1 == WAKELOOP_EVERY_PROMISE, "a promise is not listed");

    return first_unmet(needs, COUNT(needs), promises, "does not promise");
}

const char *unmet_need(const struct scenario *scenario)
{
    const char *reason = missing_operation(scenario->uses);

    return reason != NULL ? reason : missing_promise(scenario->promises);
}

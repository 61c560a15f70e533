/* Timers. The harness sees one that is late; only the subject can see one that is early. */
#include <inttypes.h>

#include "runtime.h"

static void owe_by(const struct record *record, int64_t deadline)
{
    mark(MARK_OWE_AT, record->number, deadline, TOLERANCE);
}

static void check_expiry(struct watcher *timer)
{
    struct record *record = record_of(timer);
    int64_t time = now();

    if (record->due == 0)
        fault("spurious", "a timer that is not armed got a callback");

    int64_t latest = record->due + (int64_t)(timer->event.count - 1) * record->interval;
    expect_always(time >= latest, "a timer expired %" PRId64 " microseconds early",
                  (latest - time + 999) / 1000);
    if (record->interval == 0) {
        expect_always(timer->event.count == 1, "a one-shot timer expired more than once");
        record->due = 0;
        return;
    }
    record->due = latest + record->interval;
    owe_by(record, loop_promises(WAKELOOP_COUNTS_EXPIRIES) ? record->due : time + record->interval);
}

struct watcher *watch_timer(struct loop *loop, reaction *react)
{
    struct record *record = begin_watch(loop, MARK_SOURCE_EVENT, "timer", react);

    record->check = check_expiry;
    INSIST(watch_timer, loop->handle, on_event, record, &record->handle);
    return complete_watch(record);
}

void arm_timer(struct watcher *timer, int64_t delay, int64_t interval)
{
    struct record *record = record_of(timer);

    if (__builtin_add_overflow(now(), delay, &record->due))
        record->due = INT64_MAX;
    record->interval = interval;
    INSIST(arm_timer, timer->loop->handle, record->handle, delay, interval);
    owe_by(record, record->due);
}

void cancel_timer(struct watcher *timer)
{
    struct record *record = record_of(timer);

    mark(MARK_OWE_AT, record->number, 0, 0);
    record->due = 0;
    CALL_VOID(cancel_timer, timer->loop->handle, record->handle);
}

int64_t timer_remaining(struct watcher *timer)
{
    return CALL(timer_remaining, timer->loop->handle, record_of(timer)->handle);
}

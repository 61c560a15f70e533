/* The life of a watcher, and the callback that all watchers share. */
#include <string.h>

#include "runtime.h"

static struct record records[MARK_WATCHERS];
static atomic_int record_count;

struct record *begin_watch(struct loop *loop, enum mark_source source, const char *name,
                           reaction *react)
{
    int number = atomic_fetch_add(&record_count, 1);
    if (number >= MARK_WATCHERS)
        give_up("the scenario makes too many watchers");

    struct record *record = &records[number];
    record->watcher.loop = loop;
    record->number = number;
    record->source = source;
    record->react = react;
    memcpy(record->name, name, strnlen(name, NAME_SIZE - 1));
    mark(MARK_WATCHING, number, source, (long)record->name);
    return record;
}

struct watcher *complete_watch(struct record *record)
{
    record->watched = true;
    mark(MARK_WATCHED, record->number, record->cause, 0);
    return &record->watcher;
}

void begin_unwatch(struct record *record)
{
    mark(MARK_UNWATCHING, record->number, 0, 0);
}

void complete_unwatch(struct record *record)
{
    record->watched = false;
    mark(MARK_UNWATCHED, record->number, 0, 0);
}

void unwatch(struct watcher *watcher)
{
    struct record *record = record_of(watcher);

    begin_unwatch(record);
    CALL_VOID(unwatch, watcher->loop->handle, record->handle);
    complete_unwatch(record);
}

void for_each_watcher(struct loop *loop, void (*visit)(struct record *record))
{
    for (int i = 0; i < record_count; i++) {
        if (records[i].watched && records[i].watcher.loop == loop)
            visit(&records[i]);
    }
}

struct record *find_stop_signal(struct loop *loop, int signal)
{
    for (int i = 0; i < record_count; i++) {
        if (records[i].watcher.loop == loop && records[i].cause == signal &&
            records[i].handle == NULL)
            return &records[i];
    }
    return NULL;
}

void on_event(const struct wakeloop_event *event, void *data)
{
    struct record *record = data;
    struct watcher *watcher = &record->watcher;
    bool counts =
        record->source == MARK_SOURCE_SIGNAL || record->source == MARK_SOURCE_COUNTED_SIGNAL;

    mark(MARK_ENTER, record->number, counts ? (long)event->count : 1, work_seen(record));
    mark(MARK_IDLE, false, 0, 0);
    int calls = suspend_loop();

    expect_always(pthread_equal(pthread_self(), loop_record_of(watcher->loop)->thread),
                  "the callback for %s ran outside the loop thread", record->name);
    expect_always(event->count > 0, "the callback for %s was given a count of 0", record->name);
    watcher->calls++;
    watcher->event = *event;
    if (record->check != NULL)
        record->check(watcher);
    if (record->react != NULL)
        record->react(watcher);

    resume_loop(calls);
    mark(MARK_IDLE, true, 0, 0);
    mark(MARK_LEAVE, record->number, 0, 0);
}

void never_called(const struct wakeloop_event *event, void *data)
{
    (void)event;
    (void)data;
    fault("spurious", "a watcher that was refused got a callback");
}

void set_priority(struct watcher *watcher, int priority)
{
    INSIST(set_priority, watcher->loop->handle, record_of(watcher)->handle, priority);
}

static void check_signal(struct watcher *watcher)
{
    struct record *record = record_of(watcher);

    expect_always(watcher->event.signal == record->cause,
                  "the callback for %s was told of signal %d", record->name, watcher->event.signal);
}

struct record *begin_signal_watch(struct loop *loop, int signal, reaction *react)
{
    char name[NAME_SIZE];
    bool counted = signal >= SIGRTMIN && loop_promises(WAKELOOP_COUNTS_REALTIME);
    struct record *record =
        begin_watch(loop, counted ? MARK_SOURCE_COUNTED_SIGNAL : MARK_SOURCE_SIGNAL,
                    signal_name(signal, name), react);

    record->cause = signal;
    record->check = check_signal;
    return record;
}

struct watcher *watch_signal(struct loop *loop, int signal, reaction *react)
{
    if (operations->watch_signal == NULL)
        return watch_signal_by_descriptor(loop, signal, react);

    struct record *record = begin_signal_watch(loop, signal, react);
    INSIST(watch_signal, loop->handle, signal, on_event, record, &record->handle);
    return complete_watch(record);
}

struct watcher *watch_child(struct loop *loop, pid_t child, reaction *react)
{
    struct record *record = begin_watch(loop, MARK_SOURCE_CHILD, "child", react);

    record->cause = child;
    INSIST(watch_child, loop->handle, child, on_event, record, &record->handle);
    return complete_watch(record);
}

/*
 * Creating, running, stopping and destroying a loop.
 *
 * A stop and a run's timeout are debts like any other. The return from run is their callback.
 */
#include "runtime.h"

enum {
    LOOP_LIMIT = 16
};

static struct record *watch_return(struct loop *loop, enum mark_source source, const char *name)
{
    return record_of(complete_watch(begin_watch(loop, source, name, NULL)));
}

static void pay(const struct record *record)
{
    mark(MARK_ENTER, record->number, 1, 0);
    mark(MARK_LEAVE, record->number, 0, 0);
}

struct loop *create_loop_with(const struct wakeloop_options *options)
{
    static struct loop_record records[LOOP_LIMIT];
    static atomic_int count;

    int number = atomic_fetch_add(&count, 1);
    if (number >= LOOP_LIMIT)
        give_up("the scenario makes too many loops");

    struct loop_record *record = &records[number];
    record->thread = pthread_self();
    INSIST(create, &record->loop.handle, options);
    record->stop = watch_return(&record->loop, MARK_SOURCE_EVENT, "stop");
    return &record->loop;
}

struct loop *create_loop(void)
{
    return create_loop_with(NULL);
}

static void unwatch_if_real(struct record *record)
{
    if (record->handle != NULL)
        unwatch(&record->watcher);
}

void destroy_loop(struct loop *loop)
{
    if (!loop_promises(WAKELOOP_DESTROY_WATCHED) && operations->unwatch != NULL)
        for_each_watcher(loop, unwatch_if_real);
    for_each_watcher(loop, begin_unwatch);
    CALL_VOID(destroy, loop->handle);
    for_each_watcher(loop, complete_unwatch);
}

void stop(struct loop *loop)
{
    mark(MARK_OWE, loop_record_of(loop)->stop->number, 0, 0);
    CALL_VOID(stop, loop->handle);
}

void stop_its_loop(struct watcher *watcher)
{
    stop(watcher->loop);
}

void stop_on_signal(struct loop *loop, int signal)
{
    struct record *record = begin_signal_watch(loop, signal, NULL);

    INSIST(stop_on_signal, loop->handle, signal);
    complete_watch(record);
}

static void pay_stop(struct loop *loop, int result)
{
    struct record *record =
        result == 0 ? loop_record_of(loop)->stop : find_stop_signal(loop, result);

    if (record == NULL)
        fault("contract", "run gave %d, which is no signal that it was to stop on", result);
    pay(record);
}

int run(struct loop *loop)
{
    int result;

    mark(MARK_IDLE, true, 0, 0);
    do
        result = (int)CALL(run, loop->handle);
    while (must_retry("run", result));
    mark(MARK_IDLE, false, 0, 0);
    pay_stop(loop, result);
    return result;
}

/* Gives the deadline that it replaces, which is an outer run's. 0 is none. */
static int64_t set_deadline(struct loop *loop, int64_t deadline)
{
    struct loop_record *record = loop_record_of(loop);

    if (record->timeout == NULL)
        record->timeout = watch_return(loop, MARK_SOURCE_LEVEL, "timeout");

    int64_t outer = record->timeout->due;
    record->timeout->due = deadline;
    if (deadline != 0 || outer != 0)
        mark(MARK_OWE_AT, record->timeout->number, deadline, TOLERANCE);
    return outer;
}

static int64_t begin_timed_run(struct loop *loop, int64_t timeout)
{
    int64_t outer = set_deadline(loop, timeout < 0 ? 0 : now() + timeout);

    mark(MARK_IDLE, true, 0, 0);
    return outer;
}

static void end_timed_run(struct loop *loop, int64_t outer)
{
    struct record *timeout = loop_record_of(loop)->timeout;

    mark(MARK_IDLE, false, 0, 0);
    if (timeout->due != 0)
        pay(timeout);
    set_deadline(loop, outer);
}

int run_for(struct loop *loop, int64_t timeout)
{
    int64_t outer = begin_timed_run(loop, timeout);
    int64_t deadline = loop_record_of(loop)->timeout->due;
    int result = (int)CALL(run_for, loop->handle, timeout);

    end_timed_run(loop, outer);
    if (result == -ETIMEDOUT)
        expect_always(deadline != 0 && now() >= deadline, "run_for timed out early");
    else if (must_retry("run_for", result))
        return run_for(loop, timeout);
    else
        pay_stop(loop, result);
    return result;
}

void run_once(struct loop *loop, int64_t timeout)
{
    int64_t outer = begin_timed_run(loop, timeout);

    INSIST(run_once, loop->handle, timeout);
    end_timed_run(loop, outer);
}

void after_fork(struct loop *loop)
{
    loop_record_of(loop)->thread = pthread_self();
    INSIST(after_fork, loop->handle);
}

void before_exec(struct loop *loop)
{
    for_each_watcher(loop, begin_unwatch);
    CALL_VOID(before_exec, loop->handle);
    ready_for_exec = true;
}

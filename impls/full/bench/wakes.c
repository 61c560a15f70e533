/* Wakes: sent to a loop that is busy in a callback, and in a rally between two threads. */
#include "bench/bench.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

static struct side {
    struct wakeloop *loop;
    struct wakeloop_watcher *watcher;
    int bell; /* for the floor */
} near, far;

static sem_t ready;

static void open_side(struct side *side, wakeloop_callback *callback)
{
    if (!ops) {
        side->bell = (int)MUST(eventfd(0, 0));
        return;
    }
    require(ops->wake, "has no wake");
    create_loop(&side->loop);
    MUST(ops->watch_wake(side->loop, callback, NULL, &side->watcher));
}

static pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    MUST(-pthread_create(&thread, NULL, body, NULL));
    return thread;
}

static void *send_wakes(void *unused)
{
    start_clock();
    for (long left = wanted; left > 0; left--)
        ops->wake(near.loop, near.watcher);
    stop_clock();
    return NULL;
}

/* The first callback of a round stays busy until the sender is through. Their wakes end it. */
static void stay_busy(const struct wakeloop_event *event, void *data)
{
    if (done == 0)
        pthread_join(start_thread(send_wakes), NULL);
    else
        ops->stop(loop);
    done = wanted;
}

static void prepare_busy(void)
{
    open_side(&near, stay_busy);
    loop = near.loop;
}

static void wake_busy(void)
{
    ops->wake(near.loop, near.watcher);
    run_loop();
}

/* Anything weaker could pass the store that published the sender's work. */
static void exchange_flag(void)
{
    static atomic_bool sent;
    start_clock();
    for (long left = wanted; left > 0; left--)
        (void)atomic_exchange(&sent, true);
    stop_clock();
    done = wanted;
}

static void serve_again(const struct wakeloop_event *event, void *data)
{
    if (advance())
        ops->wake(far.loop, far.watcher);
}

static void answer(const struct wakeloop_event *event, void *data)
{
    ops->wake(near.loop, near.watcher);
}

static _Noreturn void *be_partner(void *unused)
{
    pin(size - 1);
    open_side(&far, answer);
    sem_post(&ready);
    if (ops)
        for (;;)
            MUST(ops->run(far.loop));
    for (eventfd_t count;;) {
        MUST(eventfd_read(far.bell, &count));
        MUST(eventfd_write(near.bell, 1));
    }
}

static void prepare_rally(void)
{
    open_side(&near, serve_again);
    loop = near.loop;
    sem_init(&ready, 0, 0);
    start_thread(be_partner);
    MUST(sem_wait(&ready));
}

static void rally(void)
{
    start_clock();
    ops->wake(far.loop, far.watcher);
    run_loop();
    stop_clock();
}

static void rally_bare(void)
{
    start_clock();
    for (eventfd_t count; done < wanted; done++) {
        MUST(eventfd_write(far.bell, 1));
        MUST(eventfd_read(near.bell, &count));
    }
    stop_clock();
}

const struct work busy_wake_work = {
    "busy-wake", false, {prepare_busy, wake_busy}, {NULL, exchange_flag}};
const struct work wake_rally_work = {
    "wake-rally", true, {prepare_rally, rally}, {prepare_rally, rally_bare}};

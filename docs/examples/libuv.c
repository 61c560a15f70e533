/*
 * A thread hands two tasks to a libuv loop. libuv may merge two sends into one callback, so the
 * callback must take every task that is there. Build with -DFAULTY to take only one.
 */
#include <stdatomic.h>
#include <uv.h>
#include <wakecheck.h>

enum {
    TASKS = 2
};

static uv_async_t wake;
static atomic_int waiting;
static int finished;

static void take_tasks(uv_async_t *handle)
{
#ifdef FAULTY
    waiting--;
    finished++;
#else
    finished += atomic_exchange(&waiting, 0);
#endif
    if (finished == TASKS)
        uv_stop(handle->loop);
}

static void post_tasks(void *unused)
{
    (void)unused;
    for (int i = 0; i < TASKS; i++) {
        /* The pause lets the loop keep up, so the fault hardly ever shows natively. */
        uv_sleep(10);
        waiting++;
        uv_async_send(&wake);
    }
}

int main(void)
{
    uv_loop_t loop;
    uv_thread_t poster;

    if (uv_loop_init(&loop) != 0 || uv_async_init(&loop, &wake, take_tasks) != 0)
        return 1;
    wakecheck_sweep(1);
    if (uv_thread_create(&poster, post_tasks, NULL) != 0)
        return 1;
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_thread_join(&poster);
    wakecheck_sweep(0);
    uv_close((uv_handle_t *)&wake, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    return uv_loop_close(&loop) != 0;
}

/*
 * A thread stops a libevent loop. The loop forgets an event_base_loopbreak() that comes before it
 * has started, but event_base_loopexit() leaves an event behind. Build with -DFAULTY to use the
 * first. This test needs nothing from wakecheck.h.
 */
#include <event2/event.h>
#include <event2/thread.h>
#include <pthread.h>

static void *stop(void *base)
{
#ifdef FAULTY
    event_base_loopbreak(base);
#else
    event_base_loopexit(base, NULL);
#endif
    return NULL;
}

int main(void)
{
    struct event_base *base = evthread_use_pthreads() == 0 ? event_base_new() : NULL;
    pthread_t stopper;

    if (!base || pthread_create(&stopper, NULL, stop, base) != 0)
        return 1;
    event_base_loop(base, EVLOOP_NO_EXIT_ON_EMPTY);
    pthread_join(stopper, NULL);
    event_base_free(base);
    return 0;
}

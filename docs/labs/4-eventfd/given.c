/* The program around the bell. Each SIGHUP publishes work and rings. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "../lab.h"
#include "bell.h"

static int descriptor;
static atomic_uint published, kicks, dozes;

void kick(void)
{
    int saved = errno;

    kicks++;
    eventfd_write(descriptor, 1);
    errno = saved;
}

void doze(void)
{
    eventfd_t count;

    dozes++;
    eventfd_read(descriptor, &count);
}

static void publish(unsigned amount)
{
    unsigned total = atomic_load_explicit(&published, memory_order_relaxed) + amount;

    atomic_store_explicit(&published, total, memory_order_release);
    bell_ring();
}

static void on_hangup(int number)
{
    (void)number;
    publish(2);
}

/* The first half gets the loop going, so that the second can race with it. */
static void publish_in_halves(void)
{
    publish(1);
    sched_yield();
    publish(1);
    for (;;)
        pause();
}

/* One round is enough, and keeps the search for two timed events short. */
static void finish(void)
{
    _exit(0);
}

static void count_kicks(void)
{
    unsigned before = kicks;

    insist(dozes > 0, "the bell never dozes");
    for (int i = 0; i < 10; i++)
        bell_ring();
    insist(kicks - before <= 1, "a busy loop is kicked often");
}

int main(void)
{
    unsigned done = 0;

    descriptor = eventfd(0, EFD_CLOEXEC);
    if (mode_is("thread")) {
        after_reacting = finish;
        on_each_hangup(publish_in_halves);
    } else {
        after_reacting = mode_is("count") ? count_kicks : NULL;
        sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_hangup}, NULL);
    }

    for (;;) {
        bell_wait();
        unsigned seen = atomic_load_explicit(&published, memory_order_acquire) / 2;
        if (seen != done) {
            done = seen;
            react();
        }
    }
}

/* A loop with no wake descriptor: other threads rouse it with a signal. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#include "../lab.h"
#include "mailbox.h"

static pthread_t loop_thread;
static sigset_t sleeping_mask;
static int epoll;
static atomic_int mail;

/* It exists so that the signal interrupts the wait. */
static void on_rouse(int number)
{
    (void)number;
}

void mailbox_open(int client)
{
    sigset_t rouse;

    loop_thread = pthread_self();
    epoll = epoll_create1(EPOLL_CLOEXEC);
    epoll_ctl(epoll, EPOLL_CTL_ADD, client, &(struct epoll_event){.events = EPOLLIN});

    sigemptyset(&rouse);
    sigaddset(&rouse, SIGURG);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = on_rouse}, NULL);
    pthread_sigmask(SIG_BLOCK, &rouse, NULL);
}

void mailbox_post(void)
{
    pthread_kill(loop_thread, SIGURG);
    atomic_store(&mail, 1);
}

void mailbox_run(void)
{
    struct epoll_event event;

    pthread_sigmask(SIG_BLOCK, NULL, &sleeping_mask);
    sigdelset(&sleeping_mask, SIGURG);
    for (;;) {
        if (epoll_pwait(epoll, &event, 1, -1, &sleeping_mask) > 0)
            serve_client();
        else if (atomic_exchange(&mail, 0))
            react();
    }
}

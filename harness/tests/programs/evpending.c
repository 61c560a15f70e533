/* A flag saves writes to an eventfd. The fault: it is cleared after the table is scanned. */
#include "program.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

static int wake;
static volatile sig_atomic_t poked, caught[SIGSYS + 1];

static void note_signal(int signal_number)
{
    caught[signal_number] = 1;
    if (!poked) {
        poked = 1;
        poke(wake);
    }
}

static void scan(void)
{
    for (int number = 1; number <= SIGSYS; number++) {
        if (caught[number]) {
            caught[number] = 0;
            say("handled\n");
        }
    }
}

int main(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);

    wake = eventfd(0, EFD_NONBLOCK);
    must(epoll_ctl(set, EPOLL_CTL_ADD, wake, &event) == 0);
    handle(SIGUSR1, note_signal, SA_RESTART);
    for (;;) {
        if (epoll_wait(set, &event, 1, -1) < 1)
            continue;
        drain(wake);
        if (!FAULTY)
            poked = 0;
        scan(); /* the window opens */
        if (FAULTY)
            poked = 0; /* the window closes */
    }
}

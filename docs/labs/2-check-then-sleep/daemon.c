/* A daemon that reacts to SIGHUP, and exits with status 0 on SIGTERM. */
#include <signal.h>
#include <unistd.h>

#include "../lab.h"

static volatile sig_atomic_t hung_up, terminated;

static void on_signal(int number)
{
    if (number == SIGHUP)
        hung_up = 1;
    else
        terminated = 1;
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_signal};

    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    while (!terminated) {
        if (hung_up) {
            hung_up = 0;
            react();
        } else {
            pause();
        }
    }
    return 0;
}

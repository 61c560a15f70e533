/* Exits on SIGTERM. The fault: it tests a flag and then sleeps, with the signal unblocked. */
#include "program.h"

static volatile sig_atomic_t stopping;

static void note_stop(int signal_number)
{
    stopping = signal_number;
}

int main(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    sigset_t none;

    sigemptyset(&none);
    if (!FAULTY)
        block(SIGTERM);
    handle(SIGTERM, note_stop, 0);
    while (!stopping) {                          /* the window opens */
        if (ppoll(&input, 1, NULL, &none) > 0) { /* the window closes */
            char line[256];

            input.fd = read(input.fd, line, sizeof line) > 0 ? input.fd : -1;
        }
    }
    return EXIT_SUCCESS;
}

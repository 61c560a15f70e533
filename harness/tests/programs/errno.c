/* A handler that also reaps. The fault: it leaves ECHILD in errno, which the loop then reads. */
#include "program.h"

#include <sys/wait.h>

static int wake[2];

static void note_signal(int signal_number)
{
    int saved = errno;

    (void)signal_number;
    poke(wake[1]);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    if (!FAULTY)
        errno = saved;
}

int main(void)
{
    char bytes[64];

    must(pipe2(wake, O_NONBLOCK) == 0);
    handle(SIGUSR1, note_signal, SA_RESTART);
    for (;;) {
        if (!readable(wake[0], -1))
            continue;
        while (read(wake[0], bytes, sizeof bytes) > 0) /* the window opens */
            say("handled\n");
        if (errno != EAGAIN) /* the window closes */
            return EXIT_FAILURE;
    }
}

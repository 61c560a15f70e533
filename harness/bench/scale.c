/* scale WORDS: a self-pipe daemon whose reaction to SIGUSR1 checksums that many words. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int wake[2];
static volatile unsigned table[1024];

static void on_signal(int signal_number)
{
    int saved = errno;

    (void)signal_number;
    if (write(wake[1], "", 1) < 0)
        errno = saved;
}

int main(int argc, char **argv)
{
    long words = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    char byte = 0;

    if (pipe(wake) < 0 ||
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL) < 0)
        return 1;
    for (;;) {
        if (poll(&(struct pollfd){wake[0], POLLIN, 0}, 1, -1) <= 0 || read(wake[0], &byte, 1) != 1)
            continue;
        if (write(STDOUT_FILENO, "handled\n", 8) < 0)
            return 1;
        for (long i = 1; i < words; i++)
            table[i % 1024] += table[(i - 1) % 1024];
    }
}

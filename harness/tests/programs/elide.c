/*
 * The handler writes to the pipe only if the loop may be asleep. The fault: the loop says so after
 * it has looked for work, which leaves a window of an instruction or two.
 */
#include "program.h"

static int wake[2];
static volatile sig_atomic_t caught, may_sleep;

static void note_signal(int signal_number)
{
    caught = signal_number;
    if (may_sleep)
        poke(wake[1]);
}

int main(void)
{
    must(pipe2(wake, O_NONBLOCK) == 0);
    handle(SIGUSR1, note_signal, SA_RESTART);
    for (;;) {
        may_sleep = !FAULTY;
        int has_work = caught; /* the window opens */
        may_sleep = 1;         /* the window closes */
        if (readable(wake[0], has_work ? 0 : -1))
            drain(wake[0]);
        may_sleep = 0;
        if (caught) {
            caught = 0;
            say("handled\n");
        }
    }
}

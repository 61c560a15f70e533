/* The self-pipe trick. The fault: draining after the work eats a later signal's wakeup. */
#include "program.h"

static int wake[2];
static volatile sig_atomic_t caught;

static void note_signal(int signal_number)
{
    caught = signal_number;
    poke(wake[1]);
}

int main(void)
{
    must(pipe2(wake, O_NONBLOCK) == 0);
    handle(SIGUSR1, note_signal, SA_RESTART);
    for (;;) {
        if (!readable(wake[0], -1))
            continue;
        if (!FAULTY)
            drain(wake[0]);
        if (caught) {
            caught = 0;
            say("handled\n"); /* the window opens */
        }
        if (FAULTY)
            drain(wake[0]); /* the window closes */
    }
}

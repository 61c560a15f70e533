/* A correct program that misbehaves, as $UNRULY says, when it reacts to its first signal. */
#include "unruly.h"

int main(void)
{
    sigset_t set = block(SIGUSR1);

    for (bool first = true; sigwaitinfo(&set, NULL) > 0; first = false) {
        if (first)
            misbehave();
        say("handled\n");
    }
    return EXIT_FAILURE;
}

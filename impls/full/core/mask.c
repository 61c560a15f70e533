/* Sets of signals as one word, and the calling thread's mask. */
#include "core/core.h"

#include <errno.h>

_Static_assert(NSIG - 1 <= 64, "a set of signals must fit in one word");

uint64_t signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

int take_lowest_signal(uint64_t *signals)
{
    int signal = __builtin_ctzll(*signals) + 1;
    *signals &= *signals - 1;
    return signal;
}

void fill_signal_set(sigset_t *set, uint64_t signals)
{
    sigemptyset(set);
    while (signals)
        sigaddset(set, take_lowest_signal(&signals));
}

/* Gives whether it was blocked before. The rest of the mask is the caller's, and is left alone. */
bool set_blocked(int signal, bool blocked)
{
    sigset_t only;
    sigset_t before;
    fill_signal_set(&only, signal_bit(signal));
    pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return sigismember(&before, signal) == 1;
}

/* Takes every pending instance of a blocked signal from the kernel, and gives their number. */
uint64_t take_pending(int signal)
{
    static const struct timespec no_wait;
    sigset_t only;
    fill_signal_set(&only, signal_bit(signal));
    uint64_t count = 0;
    for (;;) {
        if (sigtimedwait(&only, NULL, &no_wait) > 0)
            count++;
        else if (errno != EINTR)
            return count;
    }
}

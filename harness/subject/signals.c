/* Names signals, and picks the ones that scenarios use. */
#include <stdio.h>
#include <string.h>

#include "runtime.h"

int signal_a;
int signal_b;
int quiet_signal;
int realtime_signal;

static int unless_reserved(int signal, int substitute)
{
    return signal == operations->reserved_signal ? substitute : signal;
}

void choose_signals(void)
{
    signal_a = unless_reserved(SIGUSR1, SIGHUP);
    signal_b = unless_reserved(SIGUSR2, SIGHUP);
    quiet_signal = unless_reserved(SIGWINCH, SIGURG);
    realtime_signal = unless_reserved(SIGRTMIN + 1, SIGRTMIN + 2);
}

const char *signal_name(int signal, char name[static NAME_SIZE])
{
    const char *abbreviation = sigabbrev_np(signal);

    /* Standard names avoid snprintf, whose instructions would all be points. */
    if (abbreviation != NULL)
        stpcpy(stpcpy(name, "SIG"), abbreviation);
    else
        (void)snprintf(name, NAME_SIZE, "SIGRTMIN%+d", signal - SIGRTMIN);
    return name;
}

/* The least program on libevent that reacts to a signal. */
#include "program.h"

#include <event2/event.h>

static void react(evutil_socket_t signal_number, short events, void *data)
{
    (void)signal_number, (void)events, (void)data;
    say("handled\n");
}

int main(void)
{
    struct event_base *base = event_base_new();

    must(base && event_add(evsignal_new(base, SIGUSR1, react, NULL), NULL) == 0);
    return event_base_dispatch(base);
}

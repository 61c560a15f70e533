/* What GLib's main loop does. */
#include <glib-unix.h>

#include "confirm.h"

static GSource *sources[2];
static void *tags[2];
static int told_writable;

static gboolean lose_interest(GSource *source, GSourceFunc none, void *data)
{
    if (g_source_query_unix_fd(source, tags[source == sources[1]]) & G_IO_OUT)
        told_writable++;
    for (int i = 0; i < 2; i++)
        g_source_modify_unix_fd(sources[i], tags[i], G_IO_IN);
    return G_SOURCE_CONTINUE;
}

static bool reports_old_readiness(void)
{
    static GSourceFuncs functions = {.dispatch = lose_interest};

    for (int i = 0; i < 2; i++) {
        sources[i] = g_source_new(&functions, sizeof(GSource));
        tags[i] = g_source_add_unix_fd(sources[i], writable_socket(), G_IO_OUT);
        g_source_attach(sources[i], NULL);
    }
    g_main_context_iteration(NULL, FALSE);
    return told_writable == 2;
}

static gboolean keep(void *data)
{
    return G_SOURCE_CONTINUE;
}

static bool forgets_handler(void)
{
    signal(SIGUSR1, own_handler);
    g_source_remove(g_unix_signal_add(SIGUSR1, keep, NULL));
    return disposition(SIGUSR1) == SIG_DFL;
}

static bool refuses_realtime(void)
{
    close(STDERR_FILENO); /* the warning is expected */
    return g_unix_signal_source_new(SIGRTMIN) == NULL;
}

int main(void)
{
    static const struct claim claims[] = {
        {"stale-readiness", "readiness outlives the interest in it", reports_old_readiness, 0},
        {"state-restored", "removing the source leaves SIG_DFL", forgets_handler, 0},
        {"realtime-burst", "a realtime signal is refused", refuses_realtime, 0},
    };

    return CONFIRM(claims);
}

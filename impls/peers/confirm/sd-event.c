/* What sd-event does. */
#include <systemd/sd-event.h>

#include "confirm.h"

static sd_event *loop;
static sd_event_source *source;

static int nest(sd_event_source *from, const struct signalfd_siginfo *info, void *data)
{
    _exit(sd_event_run(loop, 0) == -EBUSY ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool set_up(void)
{
    block(SIGUSR1);
    return sd_event_new(&loop) >= 0 && sd_event_add_signal(loop, &source, SIGUSR1, nest, NULL) >= 0;
}

static bool refuses_nesting(void)
{
    if (set_up() && raise_usr1())
        sd_event_run(loop, 0);
    return false;
}

static bool refuses_second_watcher(void)
{
    return set_up() && sd_event_add_signal(loop, NULL, SIGUSR1, nest, NULL) == -EBUSY;
}

static bool leaves_mask_to_caller(void)
{
    if (!set_up() || sd_event_add_signal(loop, NULL, SIGUSR2, nest, NULL) != -EBUSY)
        return false;
    sd_event_source_unref(source);
    sd_event_unref(loop);
    return is_blocked(SIGUSR1);
}

static bool run_is_refused(void)
{
    return sd_event_run(loop, 0) == -ECHILD;
}

static bool refuses_child(void)
{
    return set_up() && in_child(run_is_refused, 0);
}

static int count_and_repeat(sd_event_source *from, const struct signalfd_siginfo *info, void *data)
{
    calls[info->ssi_signo]++;
    return raise(SIGUSR1);
}

static bool starves_higher_signal(void)
{
    block(SIGUSR1);
    block(SIGUSR2);
    if (sd_event_new(&loop) < 0 ||
        sd_event_add_signal(loop, NULL, SIGUSR1, count_and_repeat, NULL) < 0 ||
        sd_event_add_signal(loop, NULL, SIGUSR2, count_and_repeat, NULL) < 0)
        return false;
    raise(SIGUSR2);
    raise(SIGUSR1);
    for (int i = 0; i < PASSES; i++)
        sd_event_run(loop, 0);
    return calls[SIGUSR1] == PASSES && calls[SIGUSR2] == 0;
}

int main(void)
{
    static const struct claim claims[] = {
        {"nested-signal", "a nested run is refused", refuses_nesting, 0},
        {"shared-signal", "a second watcher on a signal is refused", refuses_second_watcher, 0},
        {"state-restored", "the caller must block, and unblock", leaves_mask_to_caller, 0},
        {"fork-rebuild", "a forked child cannot use the loop", refuses_child, 0},
        {"busy-signal-pair", "a stream of one signal starves a higher one", starves_higher_signal,
         0},
    };

    return CONFIRM(claims);
}

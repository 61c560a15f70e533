#include "cli/cli.h"

#include <stdio.h>

static const struct explanation {
    const char *kind, *meaning, *cause, *remedy;
} explanations[] = {
    {"lost-wakeup", "Every thread would sleep for ever, and a reaction is still owed.",
     "The event came after the loop last looked for work and before it slept. Or the loop\n"
     "cleared a flag or drained a pipe after its work, and so threw away a newer event.\n"
     "Or a deadline passed just before the sleep, as in alarm(1); pause();",
     "Make looking and sleeping one step, or have the event leave something behind that ends\n"
     "the sleep. Senders publish and then wake; loops drain and then look."},
    {"late-wakeup", "The loop sleeps while a reaction is owed, and only a timeout ends the sleep.",
     "A lost wakeup, with a timeout or a sleep that hides it. The event waits out the timer.",
     "A shorter timeout only shortens the delay. Close the window as for lost-wakeup."},
    {"starved", "The loop keeps turning, and the owed reaction never comes.",
     "Something that is always ready comes first. For one, epoll_pwait delivers no signal\n"
     "while a descriptor is ready.",
     "Look at every source on every turn, and bound the work that one source can get."},
    {"reentered", "A callback, or a signal's handler, starts while it is already running.",
     "A callback ran the loop again, or a handler has SA_NODEFER or unblocks its own signal.",
     "Note that it is running, hold its new events, and deliver them once it has returned."},
    {"spurious", "A callback has no cause, follows its unwatch, or is in the wrong process.",
     "A flag was never cleared, two signals share one, an event was fetched before the\n"
     "unwatch, or a forked child still shares its parent's wake channel.",
     "Use up each event once, drop a watcher's events with it, and rebuild after fork."},
    {"errno-clobbered", "A handler returns with errno changed.",
     "A call in the handler failed, such as a write to a full pipe. The interrupted code may\n"
     "be between a failing call of its own and its look at errno.",
     "Save errno as the handler starts, and put it back on every way out."},
    {"unsafe-call", "A handler calls something that is not async-signal-safe.",
     "printf, malloc and their like keep locks and half-made state, and the signal may have\n"
     "interrupted that very function. signal-safety(7) lists what is safe.",
     "Have the handler set a flag and wake the loop. Do the work in the loop."},
    {"deadlock", "A thread sleeps in a handler, or on a lock that nobody will release.",
     "A handler waits for the code that it interrupted: for a lock that this holds, or for\n"
     "room in a pipe that only this reads.",
     "Never wait in a handler. Make the wake channel non-blocking; a full one wakes already."},
    {"busy-loop", "The loop spins or polls with nothing to do.",
     "It waits with a zero timeout, tests a flag without sleeping, or leaves a readable\n"
     "descriptor unread so that every wait returns at once.",
     "Sleep until something happens. Drain what woke you, or stop watching it."},
    {"state-leak",
     "A mask, disposition, descriptor or process is left behind, or passed to a child.",
     "Set-up is not fully undone. Masks, ignored signals and descriptors without\n"
     "close-on-exec even outlast fork and exec. Under --expect-no-survivors, a descendant\n"
     "was not told to stop, or lost the signal that told it.",
     "Keep what you replace, and put it back in reverse order: in teardown, after a failed\n"
     "set-up, and in a child before exec."},
    {"crash", "The process dies, or exits, when it should not.",
     "A signal met its default action before the handler was installed, or on a thread that\n"
     "does not block it. Or memory was used after free, or an assertion failed.",
     "Read the timeline's last rows: a failed assertion prints its complaint there.\n"
     "`wakecheck replay TOKEN --gdb` hands the run to a debugger."},
    {"contract", "Some other promise of the interface is broken: order, count, deadline or error.",
     "The message names the promise. Often deliveries were merged that had to be counted.\n"
     "Under exec, an event that usually ends the program has failed to end it here.",
     "Compare the operation with its comment in wakeloop.h. A loop is held only to the\n"
     "promises that its table declares."},
};

int command_explain(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context =
        cli_options("[KIND]", "Say what a kind of finding means. With no KIND, list them.", NULL);

    if (!cli_parse(context, &argc, &argv, &error))
        return cli_fail(error);
    if (argc > 2)
        return cli_refuse("explain takes one kind, such as lost-wakeup");
    for (size_t i = 0; i < G_N_ELEMENTS(explanations); i++) {
        const struct explanation *each = &explanations[i];

        if (argc == 1) {
            printf("%-16s %s\n", each->kind, each->meaning);
        } else if (g_ascii_strcasecmp(g_strdelimit(argv[1], "_ ", '-'), each->kind) == 0) {
            printf("%s\n\n%s\n\nHow it happens:\n%s\n\nWhat to do:\n%s\n", each->kind,
                   each->meaning, each->cause, each->remedy);
            return STATUS_PASS;
        }
    }
    return argc == 1 ? STATUS_PASS
                     : cli_refuse("unknown kind '%s'; `wakecheck explain` lists them", argv[1]);
}

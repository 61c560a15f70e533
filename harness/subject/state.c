/* The state of the process as the application left it, and whether the loop gives it back. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime.h"

enum {
    /* The flags that a program can choose; libc adds one of its own. */
    ACTION_FLAGS = SA_NOCLDSTOP | SA_NOCLDWAIT | SA_NODEFER | SA_ONSTACK | SA_RESTART | SA_SIGINFO
};

#define MASK_AND_ACTIONS (WAKELOOP_RESTORES_MASK | WAKELOOP_RESTORES_ACTIONS)

/* Sets of signals have signal 1 in bit 0, as in /proc. */
static uint64_t blocked;
static struct sigaction actions[NSIG];
static uint64_t kept_descriptors;
static long kept_blocks;

bool ready_for_exec;

/* Whatever started the harness must make no difference to a run. */
void reset_state(void)
{
    sigset_t none;

    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, &actions[signal], NULL);
    closefrom(STDERR_FILENO + 1);
}

static void do_nothing(int signal)
{
    (void)signal;
}

void handle_signal(int signal, void (*handler)(int))
{
    actions[signal].sa_handler = handler != NULL ? handler : do_nothing;
    actions[signal].sa_flags = SA_RESTART;
    require(sigaction(signal, &actions[signal], NULL) == 0, "sigaction");
}

void block_signal(int signal)
{
    sigset_t set;

    sigemptyset(&set);
    require(sigaddset(&set, signal) == 0, "sigaddset");
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    blocked |= BIT(signal - 1);
}

void discount_what_is_kept(void)
{
    kept_descriptors = foreign_descriptors();
    kept_blocks = live_blocks();
}

/* `parts` says what to check: WAKELOOP_RESTORES_MASK, WAKELOOP_RESTORES_ACTIONS or both. */
static void expect_as_found(int signal, const sigset_t *mask, uint64_t parts)
{
    char name[NAME_SIZE];
    struct sigaction action;
    const struct sigaction *found = &actions[signal];
    bool is_blocked = sigismember(mask, signal) == 1;

    if (sigaction(signal, NULL, &action) != 0)
        return; /* libc keeps this one to itself */
    if ((parts & WAKELOOP_RESTORES_MASK) != 0 && is_blocked != ((blocked & BIT(signal - 1)) != 0))
        fault("state-leak", "%s is left %s", signal_name(signal, name),
              is_blocked ? "blocked" : "unblocked");
    if ((parts & WAKELOOP_RESTORES_ACTIONS) == 0)
        return;

    bool handled = found->sa_handler != SIG_DFL && found->sa_handler != SIG_IGN;
    if (action.sa_handler != found->sa_handler ||
        (handled && (action.sa_flags & ACTION_FLAGS) != found->sa_flags))
        fault("state-leak", "the disposition of %s is not put back", signal_name(signal, name));
}

static void expect_signals_restored(int first, int last, uint64_t parts)
{
    sigset_t mask;

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int signal = first; signal <= last; signal++)
        expect_as_found(signal, &mask, parts);
}

void expect_signal_restored(int signal)
{
    expect_signals_restored(signal, signal, MASK_AND_ACTIONS);
}

void expect_signal_released(int signal)
{
    expect_signals_restored(signal, signal, kept_promises);
}

static void expect_no_descriptors(const char *when)
{
    uint64_t left = foreign_descriptors() & ~kept_descriptors;
    char message[96];

    if (left == 0)
        return;

    int count = __builtin_popcountll(left);
    int first = __builtin_ctzll(left);
    if (count == 1)
        (void)snprintf(message, sizeof message, "the loop's descriptor %d is open after %s", first,
                       when);
    else
        (void)snprintf(message, sizeof message,
                       "%d of the loop's descriptors are open after %s, and the first is %d", count,
                       when, first);
    fault_of_descriptor("state-leak", message, first);
}

void expect_nothing_left(void)
{
    sweep(false);
    expect_reused_descriptors_untouched();
    expect_freed_blocks_untouched();
    expect_no_descriptors("destroy");
    if ((kept_promises & MASK_AND_ACTIONS) != 0)
        expect_signals_restored(1, NSIG - 1, kept_promises);
    if (loop_promises(WAKELOOP_FREES_MEMORY) && live_blocks() > kept_blocks)
        fault("state-leak", "destroy leaves %ld of the loop's allocations unfreed",
              live_blocks() - kept_blocks);
}

static _Noreturn void exec_inspector(uint64_t parts)
{
    char expected[64];
    uint64_t ignored = 0;

    sweep(false);
    for (int signal = 1; signal < NSIG; signal++) {
        if (actions[signal].sa_handler == SIG_IGN)
            ignored |= BIT(signal - 1);
    }
    (void)snprintf(expected, sizeof expected, "%" PRIx64 " %" PRIx64 " %" PRIx64, blocked, ignored,
                   ready_for_exec ? MASK_AND_ACTIONS : parts);
    execl("/proc/self/exe", "subject", "--inspect", expected, (char *)NULL);
    give_up("cannot execute /proc/self/exe");
}

void exec_and_inspect(void)
{
    exec_inspector(0);
}

void exec_and_inspect_mask(void)
{
    exec_inspector(WAKELOOP_RESTORES_MASK);
}

/* The other side of exec_inspector. */
void inspect_inheritance(const char *expected)
{
    char *rest;

    blocked = strtoull(expected, &rest, 16);
    uint64_t ignored = strtoull(rest, &rest, 16);
    for (int signal = 1; signal < NSIG; signal++)
        actions[signal].sa_handler = (ignored & BIT(signal - 1)) != 0 ? SIG_IGN : SIG_DFL;

    expect_no_descriptors("exec");
    expect_signals_restored(1, NSIG - 1, strtoull(rest, NULL, 16));
}

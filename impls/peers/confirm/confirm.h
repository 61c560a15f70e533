/*
 * A second witness for each finding in the baselines: plain calls to one library, with no harness
 * and no adapter. Each claim runs in a process of its own. Passes that only poll stand in for
 * "asleep for ever", so no claim waits to see that nothing happens.
 */
#ifndef CONFIRM_H
#define CONFIRM_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FLOOD = 100000, /* more than a pipe of the default size holds */
    PASSES = 100,   /* enough to deliver whatever was kept */
    WATCHDOG_SECONDS = 120
};

struct claim {
    const char *scenarios; /* where the harness finds the same, separated by spaces */
    const char *statement;
    bool (*holds)(void);
    int killed_by; /* the claim is that this signal ends the process */
};

int calls[NSIG]; /* callbacks so far, by signal */

/* A body that returns false ends the process with a failure, as does any other signal. */
static inline bool in_child(bool (*body)(void), int killed_by)
{
    int status;

    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(WATCHDOG_SECONDS);
        _exit(body() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return false;
    }
    if (child < 0 || killed_by == 0)
        return child > 0 && status == 0;
    return WIFSIGNALED(status) && WTERMSIG(status) == killed_by;
}

static inline int confirm(const struct claim *claims, size_t count)
{
    int result = EXIT_SUCCESS;

    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (const struct claim *claim = claims; claim < claims + count; claim++) {
        bool holds = in_child(claim->holds, claim->killed_by);

        printf("%s: %s: %s [%s]\n", holds ? "confirmed" : "NOT CONFIRMED",
               program_invocation_short_name, claim->statement, claim->scenarios);
        if (!holds)
            result = EXIT_FAILURE;
    }
    return result;
}

#define CONFIRM(claims) confirm(claims, sizeof(claims) / sizeof((claims)[0]))

static inline void raise_many(int signal, int times)
{
    for (int i = 0; i < times; i++)
        raise(signal);
}

static inline bool raise_usr1(void)
{
    return raise(SIGUSR1) == 0;
}

static inline void own_handler(int signal)
{
}

static inline sighandler_t disposition(int signal)
{
    struct sigaction action;

    sigaction(signal, NULL, &action);
    return action.sa_handler;
}

static inline void block(int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static inline bool is_blocked(int signal)
{
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, signal) == 1;
}

/* Returns once the child is a zombie. */
static inline pid_t exited_child(void)
{
    siginfo_t info;
    pid_t child = fork();

    if (child == 0)
        _exit(EXIT_SUCCESS);
    while (waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    return child;
}

static inline int writable_socket(void)
{
    int ends[2];

    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? ends[0] : -1;
}

static inline int64_t microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static inline void work_until(int64_t time)
{
    while (microseconds() < time)
        continue;
}

/* `await_timer` arms a timer and polls until it expires. Each try starts elsewhere in a tick. */
static inline bool expires_early(void (*await_timer)(int milliseconds))
{
    const int delay = 20;
    const int64_t margin = 100;

    for (int i = 1; i <= PASSES; i++) {
        work_until(microseconds() + i * margin);
        int64_t due = microseconds() + delay * INT64_C(1000);

        await_timer(delay);
        if (microseconds() < due - margin)
            return true;
    }
    return false;
}

#endif

/*
 * What the programs for `wakecheck exec` share. They use libc alone and know nothing of the
 * harness. A pair is built twice, with FAULTY true and false.
 */
#ifndef WAKECHECK_TESTS_PROGRAM_H
#define WAKECHECK_TESTS_PROGRAM_H

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef FAULTY
#define FAULTY false
#endif

static inline void must(bool worked)
{
    if (!worked)
        _exit(EXIT_FAILURE);
}

static inline void say(const char *text)
{
    must(write(STDOUT_FILENO, text, strlen(text)) >= 0);
}

static inline void handle(int signal_number, void (*handler)(int), int flags)
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

    must(sigaction(signal_number, &action, NULL) == 0);
}

/* Gives the set that holds just this signal. */
static inline sigset_t block(int signal_number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal_number);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return set;
}

/* For a handler. Eight bytes suit an eventfd as well as a pipe. */
static inline void poke(int descriptor)
{
    const unsigned long long one = 1;
    int saved = errno;

    must(write(descriptor, &one, sizeof one) > 0 || errno == EAGAIN);
    errno = saved;
}

static inline void drain(int descriptor)
{
    char bytes[64];

    while (read(descriptor, bytes, sizeof bytes) > 0)
        continue;
}

static inline bool readable(int descriptor, int timeout)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, timeout) > 0;
}

/* One of several small programs in one file, chosen by the first argument. */
struct story {
    const char *name;
    void (*tell)(void);
};

/* The table ends with an empty row. */
static inline void tell_story(const struct story *stories, const char *name)
{
    while (stories->name && name && strcmp(stories->name, name) != 0)
        stories++;
    must(name && stories->name);
    stories->tell();
}

/* For stories that check their own outcome. Only one that has ended well goes on to answer signals.
 */
static inline int tell_and_serve(const struct story *stories, const char *name)
{
    sigset_t set = block(SIGUSR1);

    tell_story(stories, name);
    while (sigwaitinfo(&set, NULL) > 0)
        say("handled\n");
    return EXIT_FAILURE;
}

#endif

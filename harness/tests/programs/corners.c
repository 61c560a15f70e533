/* Pairs of programs that only the small print of the man pages tells apart. */
#include "corners.h"

#include <linux/futex.h>
#include <sys/signalfd.h>

/* In the next stories the first thread takes the signal, and must get a second out of a call. */
static void rouse_on_signal(void *(*sleeper)(void *), void (*rouse)(void))
{
    awaited = block(SIGUSR1);
    must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && pipe(wake) == 0);
    start(sleeper);
    sigwaitinfo(&awaited, NULL);
    rouse();
    idle(NULL);
}

static void *read_then_exit(void *unused)
{
    (void)!read(ends[0], &unused, 1);
    _exit(0);
}

static void *poll_then_exit(void *unused)
{
    (void)unused;
    readable(ends[0], -1);
    _exit(0);
}

/* close(2): a call that is asleep on the descriptor keeps the file open, and sleeps on. */
static void hang_up(void)
{
    if (!FAULTY)
        shutdown(ends[0], SHUT_RDWR);
    must(close(ends[0]) == 0);
}

static void closes_under_read(void)
{
    rouse_on_signal(read_then_exit, hang_up);
}

static void closes_under_poll(void)
{
    rouse_on_signal(poll_then_exit, hang_up);
}

static struct pollfd polled[2];
static fd_set selected;

static void *select_then_exit(void *unused)
{
    (void)unused;
    FD_SET(ends[0], &selected);
    select(ends[0] + 1, &selected, NULL, NULL, NULL);
    _exit(0);
}

/* The new file is ready, but a sleeper still waits for the old one. */
static void replace(void)
{
    poke(wake[1]);
    must(dup2(wake[0], ends[0]) == ends[0]);
    if (!FAULTY)
        send(ends[1], "", 1, MSG_NOSIGNAL);
}

static void replaces_under_read(void)
{
    rouse_on_signal(read_then_exit, replace);
}

static void replaces_under_poll(void)
{
    rouse_on_signal(poll_then_exit, replace);
}

static void replaces_under_select(void)
{
    rouse_on_signal(select_then_exit, replace);
}

static void *poll_until_writable(void *unused)
{
    (void)unused;
    polled[0] = (struct pollfd){wake[0], POLLIN, 0};
    polled[1].fd = ends[0];
    while (!polled[1].revents)
        poll(polled, 2, -1);
    _exit(0);
}

static void *select_until_woken(void *unused)
{
    (void)unused;
    FD_SET(wake[0], &selected);
    select(FD_SETSIZE, &selected, NULL, NULL, NULL);
    _exit(0);
}

/* The kernel reads a set of descriptors once, as the call begins. */
static void add_interest(void)
{
    polled[1].events = POLLOUT;
    must(write(ends[1], "", 1) == 1);
    FD_SET(ends[0], &selected);
    if (!FAULTY)
        poke(wake[1]);
}

static void edits_poll_set(void)
{
    rouse_on_signal(poll_until_writable, add_interest);
}

static void edits_select_set(void)
{
    rouse_on_signal(select_until_woken, add_interest);
}

static sigset_t relayed;

static void *await_relay(void *unused)
{
    while (sigwaitinfo(&relayed, unused) != SIGUSR2)
        continue;
    _exit(0);
}

/* A set of signals is read once, too. */
static void relay(void)
{
    sigaddset(&relayed, SIGUSR2);
    if (!FAULTY)
        kill(getpid(), SIGHUP);
    kill(getpid(), SIGUSR2);
}

static void edits_signal_set(void)
{
    block(SIGUSR2);
    relayed = block(SIGHUP);
    rouse_on_signal(await_relay, relay);
}

static void stop_blocking(void)
{
    must(fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0);
    if (!FAULTY)
        poke(ends[1]);
}

static void edits_file_flags(void)
{
    rouse_on_signal(read_then_exit, stop_blocking);
}

/* In one of libc's futexes, this value would stand for a lock. */
static volatile int generation = 2;

static void *wait_privately(void *unused)
{
    while (generation == 2)
        syscall(SYS_futex, &generation, FUTEX_WAIT_PRIVATE, 2, unused);
    _exit(0);
}

/* A private futex and a shared one are two futexes, even at one address. */
static void wake_futex(void)
{
    generation++;
    syscall(SYS_futex, &generation, FAULTY ? FUTEX_WAKE : FUTEX_WAKE_PRIVATE, 1);
}

static void mixes_futexes(void)
{
    rouse_on_signal(wait_privately, wake_futex);
}

static void locks_twice(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    awaited = block(SIGUSR1);
    if (FAULTY)
        pthread_mutex_lock(&lock);
    sigwaitinfo(&awaited, NULL);
    pthread_mutex_lock(&lock);
    _exit(0);
}

/* A thread that started before the signal was blocked can take it, and die of it. */
static void blocks_too_late(void)
{
    if (!FAULTY)
        block(SIGUSR1);
    start(idle);
    serve();
}

/* A sleeping process uses no processor time, so only the correct twin gets its ticks. */
static void ticks_on_a_clock(void)
{
    const struct itimerspec ticks = {{0, TICK_NS}, {0, TICK_NS}};
    timer_t timer;

    handle(SIGALRM, note_signal, 0);
    must(timer_create(FAULTY ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, NULL, &timer) == 0);
    must(timer_settime(timer, 0, &ticks, NULL) == 0);
    awaited = block(SIGUSR1);
    for (;;) {
        if (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
            say("handled\n");
        pause();
    }
}

static void ticks_on_a_socket(void)
{
    const struct timeval tick = {0, FAULTY ? 0 : TICK_NS / 1000};
    char byte = 0;

    must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    must(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof tick) == 0);
    handle(SIGUSR1, note_signal, SA_RESTART);
    for (;;) {
        must(recv(ends[0], &byte, 1, 0) < 0 && (errno == EAGAIN || errno == EINTR));
        if (caught) {
            caught = 0;
            say("handled\n");
        }
    }
}

/* The fault loses no signal, but never sleeps again after the first. */
static void leaves_a_pipe_full(void)
{
    awaited = block(SIGUSR1);
    ends[0] = signalfd(-1, &awaited, SFD_NONBLOCK);
    must(pipe2(wake, O_NONBLOCK) == 0);
    for (;;) {
        struct pollfd both[] = {{ends[0], POLLIN, 0}, {wake[0], POLLIN, 0}};
        struct signalfd_siginfo info;

        poll(both, 2, -1);
        if (both[1].revents && !FAULTY)
            drain(wake[0]);
        if (both[0].revents && read(ends[0], &info, sizeof info) > 0) {
            say("handled\n");
            poke(wake[1]);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"close-read", closes_under_read},
        {"close-poll", closes_under_poll},
        {"dup-read", replaces_under_read},
        {"dup-poll", replaces_under_poll},
        {"dup-select", replaces_under_select},
        {"edit-poll", edits_poll_set},
        {"edit-select", edits_select_set},
        {"edit-sigwait", edits_signal_set},
        {"edit-flags", edits_file_flags},
        {"futex", mixes_futexes},
        {"relock", locks_twice},
        {"late-block", blocks_too_late},
        {"clock-tick", ticks_on_a_clock},
        {"socket-tick", ticks_on_a_socket},
        {"undrained", leaves_a_pipe_full},
        {0},
    };

    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

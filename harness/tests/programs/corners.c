/*
 * Programs that rest on the small print of the man pages. Each faulty one really hangs or dies,
 * and each correct one really works.
 */
#include "program.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

enum {
    TICK_NS = 100000000,
    PIPEFULS = 3 << 16
};

static int ends[2], wake[2];
static sigset_t awaited;
static volatile sig_atomic_t caught;

static void note_signal(int signal_number)
{
    caught = signal_number;
}

static void start(void *(*work)(void *))
{
    pthread_t thread;

    must(pthread_create(&thread, NULL, work, NULL) == 0);
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void serve(void)
{
    awaited = block(SIGUSR1);
    for (;;)
        if (sigwaitinfo(&awaited, NULL) > 0)
            say("handled\n");
}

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

/* The rest have no faulty twin. They exit if the kernel seems to break its word. */
static void transfers_in_full(void)
{
    static char bytes[PIPEFULS];
    static char copy[2 * PIPEFULS];
    struct iovec parts[] = {{bytes, 1}, {bytes + 1, PIPEFULS - 2}, {bytes + PIPEFULS - 1, 1}};

    for (size_t i = 0; i < PIPEFULS; i += 1000)
        bytes[i] = (char)(i / 1000);
    must(pipe(wake) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    if (fork() == 0) {
        for (ssize_t size = 0; (size = read(wake[0], copy, PIPEFULS)) > 0;)
            must(send(ends[1], copy, size, 0) == size);
    } else if (fork() == 0) {
        must(write(wake[1], bytes, PIPEFULS) == PIPEFULS && writev(wake[1], parts, 3) == PIPEFULS);
        _exit(0);
    }
    must(recv(ends[0], copy, sizeof copy, MSG_WAITALL) == sizeof copy);
    must(memcmp(copy, bytes, PIPEFULS) == 0 && memcmp(copy + PIPEFULS, bytes, PIPEFULS) == 0);
    serve();
}

static void *close_both_ends(void *unused)
{
    usleep(1000);
    must(close(ends[0]) == 0 && fcntl(ends[0], F_GETFD) < 0 && close(ends[1]) == 0);
    return unused;
}

static void wakes_on_a_closed_file(void)
{
    struct pollfd entry = {.events = POLLIN};
    char byte = 0;

    must(pipe(ends) == 0);
    start(close_both_ends);
    must(read(ends[0], &byte, 1) == 0 && fcntl(ends[0], F_GETFD) < 0);
    usleep(1000);
    must(pipe(ends) == 0);
    entry.fd = ends[0];
    start(close_both_ends);
    must(poll(&entry, 1, -1) == 1 && entry.revents == POLLNVAL);
    usleep(1000);
    serve();
}

static void is_interrupted_in_a_write(void)
{
    static char bytes[PIPEFULS];

    must(pipe(ends) == 0 && pipe2(wake, O_NONBLOCK) == 0);
    must(write(wake[1], bytes, PIPEFULS) == fcntl(wake[1], F_GETPIPE_SZ));
    handle(SIGALRM, note_signal, SA_RESTART);
    alarm(1);
    must(write(ends[1], bytes, PIPEFULS) == fcntl(ends[1], F_GETPIPE_SZ) && caught);
    serve();
}

static void overruns(void)
{
    struct sigevent notice = {.sigev_signo = SIGRTMIN};
    sigset_t set = block(SIGRTMIN);
    timer_t timers[2];
    siginfo_t info;

    for (int i = 0; i < 2; i++) {
        must(timer_create(CLOCK_MONOTONIC, &notice, &timers[i]) == 0);
        timer_settime(timers[i], 0, &(struct itimerspec){{0, TICK_NS}, {0, TICK_NS}}, NULL);
    }
    usleep(TICK_NS / 1000 * 7 / 2);
    for (int i = 0; i < 2; i++)
        must(sigwaitinfo(&set, &info) > 0 && info.si_overrun == 2 &&
             timer_getoverrun(timers[i]) == 2);
    must(sigtimedwait(&set, NULL, &(struct timespec){0}) < 0);
    must(timer_delete(timers[0]) == 0 && timer_delete(timers[1]) == 0);
    serve();
}

static void leaves_a_timer_to_exec(void)
{
    timer_t timer;

    must(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    must(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, TICK_NS}}, NULL) == 0);
    execl("/proc/self/exe", "corners", "naps", NULL);
}

/* Its symbol is what a C++ compiler would make of the name. */
void rotate_logs(void) __asm__("_Z11rotate_logsv");

__attribute__((noinline)) void rotate_logs(void)
{
    say("rotated\n");
}

static void calls_a_mangled_name(void)
{
    awaited = block(SIGUSR1);
    while (sigwaitinfo(&awaited, NULL) > 0)
        rotate_logs();
}

static void naps(void)
{
    usleep(2 * TICK_NS / 1000);
    serve();
}

static void wants_no_zombies(void)
{
    const struct sigaction action = {.sa_flags = SA_NOCLDWAIT};

    must(sigaction(SIGCHLD, &action, NULL) == 0);
    if (fork() == 0)
        idle(NULL);
    idle(NULL);
}

static void *serve_alone(void *unused)
{
    serve();
    return unused;
}

static void outlives_first_thread(void)
{
    block(SIGUSR1);
    start(serve_alone);
    syscall(SYS_exit, 0);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"close-read", closes_under_read},
        {"close-poll", closes_under_poll},
        {"edit-poll", edits_poll_set},
        {"edit-select", edits_select_set},
        {"futex", mixes_futexes},
        {"relock", locks_twice},
        {"late-block", blocks_too_late},
        {"clock-tick", ticks_on_a_clock},
        {"socket-tick", ticks_on_a_socket},
        {"transfer", transfers_in_full},
        {"close-both", wakes_on_a_closed_file},
        {"cut-write", is_interrupted_in_a_write},
        {"overrun", overruns},
        {"exec-timer", leaves_a_timer_to_exec},
        {"mangled", calls_a_mangled_name},
        {"naps", naps},
        {"no-zombies", wants_no_zombies},
        {"first-exits", outlives_first_thread},
        {0},
    };

    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

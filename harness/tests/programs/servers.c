/* Servers on a Unix socket, and their clients. */
#include "program.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

static const struct sockaddr_un address = {AF_UNIX, "\0wakecheck-test"};
static int wake[2];

static int listen_for_clients(void)
{
    int door = socket(AF_UNIX, SOCK_STREAM, 0);

    must(bind(door, (const void *)&address, sizeof address) == 0 && listen(door, 4) == 0);
    return door;
}

static void answer(int client)
{
    char request[8];

    if (read(client, request, sizeof request) > 0)
        (void)send(client, "ok", 2, MSG_NOSIGNAL);
    close(client);
}

static void ask_within(int timeout, int nap)
{
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    char reply[2];

    must(connect(server, (const void *)&address, sizeof address) == 0);
    if (nap)
        usleep(nap);
    must(write(server, "hi", 2) == 2 && readable(server, timeout));
    must(read(server, reply, sizeof reply) == sizeof reply);
    say("handled\n"); /* which pays nothing, since the client says it */
    _exit(EXIT_SUCCESS);
}

static void ask(void)
{
    ask_within(-1, 0);
}

static void ask_impatiently(void)
{
    ask_within(1000, 0);
}

static void ask_slowly(void)
{
    ask_within(-1, 50000);
}

/* libc makes this clock's name from the thread id that it keeps, and the kernel knows the format.
 */
static void ask_as_itself(void)
{
    clockid_t clock = 0;

    must(pthread_getcpuclockid(pthread_self(), &clock) == 0 && ~(clock >> 3) == gettid());
    ask();
}

static void on_signal(int signal_number)
{
    (void)signal_number;
    poke(wake[1]);
}

static void serve(int flags, void (*handle_client)(int))
{
    int door = listen_for_clients();

    must(pipe2(wake, O_NONBLOCK) == 0);
    handle(SIGUSR1, on_signal, flags);
    for (;;) {
        struct pollfd ready[] = {{wake[0], POLLIN, 0}, {door, POLLIN, 0}};

        if (poll(ready, 2, -1) < 0)
            continue;
        if (ready[0].revents) {
            drain(wake[0]);
            say("handled\n");
        }
        if (ready[1].revents)
            handle_client(accept(door, NULL, NULL));
    }
}

static void answer_and_drain(int client)
{
    answer(client);
    if (FAULTY)
        drain(wake[0]);
}

static void drains(void)
{
    serve(SA_RESTART, answer_and_drain);
}

/* Only a client that has connected and not yet written leaves it asleep in read(). */
static void drops_request(void)
{
    serve(FAULTY ? 0 : SA_RESTART, answer);
}

static void answer_after_nap(int client)
{
    usleep(20000);
    answer_and_drain(client);
}

static void naps(void)
{
    serve(SA_RESTART, answer_after_nap);
}

static volatile sig_atomic_t flag;

static void set_flag(int signal_number)
{
    flag = signal_number;
}

/* The faulty twin may sleep with its flag set, but the client's next move always wakes it. */
static void keeps_alive(void)
{
    int door = listen_for_clients();
    int client = -1;
    sigset_t set = block(SIGUSR1);
    sigset_t none;

    sigemptyset(&none);
    handle(SIGUSR1, set_flag, 0);
    for (;;) {
        struct pollfd ready = {client < 0 ? door : client, POLLIN, 0};
        char request[2];
        int count = 0;

        if (FAULTY && client >= 0)
            sigprocmask(SIG_UNBLOCK, &set, NULL);
        if (flag) {
            flag = 0;
            say("handled\n");
            continue;
        }
        count = ppoll(&ready, 1, NULL, &none);
        block(SIGUSR1);
        if (count < 0)
            continue;
        if (client < 0) {
            client = accept(door, NULL, NULL);
        } else if (read(client, request, sizeof request) <= 0 || write(client, "ok", 2) < 0) {
            close(client);
            client = -1;
        }
    }
}

static void reap(int signal_number)
{
    int saved = errno;

    (void)signal_number;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static void forks(void)
{
    int door = listen_for_clients();

    handle(SIGCHLD, reap, SA_RESTART);
    for (;;) {
        int client = accept(door, NULL, NULL);

        if (fork() == 0) {
            answer(client);
            _exit(EXIT_SUCCESS);
        }
        close(client);
    }
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static volatile int queued = -1;
static bool has_tick;

static void wait_for_work(void)
{
    struct timespec until;

    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += 5;
    if (has_tick)
        pthread_cond_timedwait(&has_work, &lock, &until);
    else
        pthread_cond_wait(&has_work, &lock);
}

static void *work(void *unused)
{
    for (;;) {
        bool was_empty = queued < 0;
        int client = -1;

        pthread_mutex_lock(&lock);
        if (FAULTY ? was_empty : queued < 0)
            wait_for_work();
        client = queued;
        queued = -1;
        pthread_mutex_unlock(&lock);
        if (client >= 0)
            answer(client);
    }
    return unused;
}

static void pool(void)
{
    int door = listen_for_clients();
    pthread_t worker;

    must(pthread_create(&worker, NULL, work, NULL) == 0);
    for (;;) {
        int client = accept(door, NULL, NULL);

        pthread_mutex_lock(&lock);
        queued = client;
        pthread_cond_signal(&has_work);
        pthread_mutex_unlock(&lock);
    }
}

static void ticking_pool(void)
{
    has_tick = true;
    pool();
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {{"ask", ask},
                                           {"ask-as-itself", ask_as_itself},
                                           {"ask-impatiently", ask_impatiently},
                                           {"ask-slowly", ask_slowly},
                                           {"drains", drains},
                                           {"drops-request", drops_request},
                                           {"naps", naps},
                                           {"pool", pool},
                                           {"ticking-pool", ticking_pool},
                                           {"keeps-alive", keeps_alive},
                                           {"forks", forks},
                                           {0}};

    tell_story(stories, argc > 1 ? argv[1] : NULL);
    return EXIT_FAILURE;
}

/* Programs whose reports would be long, late or unclear. Most test a flag and then sleep. */
#include "program.h"

#include <stdio.h>
#include <sys/wait.h>

static volatile sig_atomic_t flag;

static void set_flag(int signal_number)
{
    flag = signal_number;
}

static void serve(void (*react)(void))
{
    for (;;) {
        while (flag) {
            flag = 0;
            react();
        }
        pause();
    }
}

static void answer(void)
{
    say("handled\n");
}

static void log_signal(int signal_number)
{
    int saved = errno;

    if (!getenv("WORDY_QUIET"))
        printf("handled %d\n", signal_number);
    fflush(stdout);
    errno = saved;
}

static void logs(void)
{
    handle(SIGUSR1, log_signal, 0);
    for (;;)
        pause();
}

static void spawn(void)
{
    answer();
    if (fork() == 0)
        execl("/bin/true", "true", NULL);
    while (wait(NULL) < 0 && errno == EINTR)
        continue;
    for (int i = 0; i < 9; i++)
        must(access("/", F_OK) == 0);
}

static void spawns(void)
{
    handle(SIGUSR1, set_flag, 0);
    serve(spawn);
}

/* It forgets a signal that comes as it starts, and no other. */
static void forgets(void)
{
    sigset_t none;

    handle(SIGUSR1, set_flag, 0);
    block(SIGUSR1);
    flag = 0;
    sigemptyset(&none);
    for (;; flag = 0) {
        while (!flag)
            sigsuspend(&none);
        answer();
    }
}

/* Without the reduction, the sweep of this start-up takes many minutes. */
static void dawdles(void)
{
    handle(SIGUSR1, set_flag, 0);
    for (volatile int i = 0; i < 50000; i++)
        continue;
    pause();
    serve(answer);
}

static void ticks(void)
{
    sigset_t set = block(SIGUSR1);

    for (;;)
        say(sigtimedwait(&set, NULL, &(struct timespec){.tv_sec = 1}) > 0 ? "handled\n" : "tick\n");
}

/* Each call of this start-up makes a different row. */
static void prepares(void)
{
    handle(SIGUSR1, log_signal, 0);
    for (int descriptor = 100; descriptor < 200; descriptor++)
        close(descriptor);
    for (;;)
        pause();
}

/* The signal ends it, with status 3. */
static void leaves(void)
{
    handle(SIGUSR1, set_flag, 0);
    while (!flag)
        poll(NULL, 0, 1000);
    _exit(3);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"logs", logs},   {"spawns", spawns}, {"forgets", forgets},   {"dawdles", dawdles},
        {"ticks", ticks}, {"leaves", leaves}, {"prepares", prepares}, {0},
    };

    tell_story(stories, argc > 1 ? argv[1] : NULL);
}

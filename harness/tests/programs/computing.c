/* Programs that compute for millions of instructions with no call, while a signal may come. */
#include "program.h"

static volatile sig_atomic_t caught;

static void note(int signal_number)
{
    caught = signal_number;
}

/* About seven instructions a turn. */
static void compute(long turns)
{
    for (volatile long i = turns; i > 0; i--)
        continue;
}

static __attribute__((noinline)) void react(void)
{
    caught = 0;
    say("handled\n");
}

static void serve(void)
{
    sigset_t nothing;

    sigemptyset(&nothing);
    block(SIGUSR1);
    for (;;) {
        while (!caught)
            sigsuspend(&nothing);
        react();
    }
}

/* More points than a recording could keep. The faulty twin tests its flag and then sleeps. */
static void boots(void)
{
    handle(SIGUSR1, note, 0);
    compute(5000000);
    if (FAULTY && !caught)
        pause();
    serve();
}

/* The faulty twin has a short window, in a part of the recording that is folded. */
static void forgets_midway(void)
{
    static volatile sig_atomic_t seen;

    handle(SIGUSR1, note, 0);
    compute(300000);
    seen = caught;
    if (FAULTY)
        caught = seen;
    compute(400000);
    serve();
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"boots", boots}, {"forgets-midway", forgets_midway}, {0}};

    must(argc == 2);
    tell_story(stories, argv[1]);
}

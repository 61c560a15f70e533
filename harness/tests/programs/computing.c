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

static void serve(long turns)
{
    sigset_t nothing;

    sigemptyset(&nothing);
    block(SIGUSR1);
    for (;;) {
        while (!caught)
            sigsuspend(&nothing);
        compute(turns);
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
    serve(0);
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
    serve(0);
}

/* The call comes later than any stretch is stepped for its own sake. */
static void reacts_late(void)
{
    handle(SIGUSR1, note, 0);
    serve(3500);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"boots", boots}, {"forgets-midway", forgets_midway}, {"reacts-late", reacts_late}, {0}};

    must(argc == 2);
    tell_story(stories, argv[1]);
}

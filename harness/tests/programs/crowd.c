/* Threads that have yet to start when the first one is interrupted. */
#include "program.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

static atomic_bool is_open, has_run;
static int file;
static const volatile char *view;

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void start(void *(*work)(void *))
{
    pthread_t thread;

    must(pthread_create(&thread, NULL, work, NULL) == 0);
}

static void start_idle(int count)
{
    while (count-- > 0)
        start(idle);
}

static void few(void)
{
    start_idle(3);
}

static void many(void)
{
    start_idle(12);
}

static void *look_at_memory(void *unused)
{
    must(!(is_open && has_run));
    return idle(unused);
}

static void *change_memory(void *unused)
{
    has_run = true;
    return idle(unused);
}

static void *look_at_file(void *unused)
{
    must(!(is_open && lseek(file, 0, SEEK_CUR) > 0));
    return idle(unused);
}

static void *change_file(void *unused)
{
    poke(file);
    return idle(unused);
}

static void *look_at_view(void *unused)
{
    must(!(is_open && *view));
    return idle(unused);
}

/* It fails only if the later thread goes before the earlier, between the two stores. */
static void race(void *(*earlier)(void *), void *(*later)(void *))
{
    start(earlier);
    start(later);
    is_open = true;
    is_open = false;
}

static void memory(void)
{
    race(look_at_memory, change_memory);
}

static void kernel(void)
{
    file = memfd_create("unmapped", 0);
    race(look_at_file, change_file);
}

static void mapped(void)
{
    file = memfd_create("mapped", 0);
    must(ftruncate(file, 1) == 0);
    view = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    race(look_at_view, change_file);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {{"few", few},       {"many", many},
                                           {"memory", memory}, {"kernel", kernel},
                                           {"mapped", mapped}, {0}};

    return tell_and_serve(stories, argc > 1 ? argv[1] : NULL);
}

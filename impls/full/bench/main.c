/*
 * Usage: worker WORK SIZE MODULE|floor
 *
 * Prints "ready PARTNER" or "unable REASON". Then, for each number of operations on its input, it
 * plays a round and prints the operations done, the nanoseconds taken and the allocations made.
 */
#include "bench/bench.h"

#include <dlfcn.h>
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

const struct wakeloop_ops *ops;
struct wakeloop *loop;
long size;
long wanted;
long done;
pid_t partner;

static pid_t driver;
static clockid_t timing;
static cpu_set_t allowed;
static _Thread_local long allocations;
static long allocated;
static long elapsed;

/* glibc lets a program stand in for these, also in the libraries that it loads. */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */
void *malloc(size_t bytes)
{
    allocations++;
    return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    allocations++;
    return __libc_calloc(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
    allocations++;
    return __libc_realloc(block, bytes);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static long now(void)
{
    struct timespec time;
    clock_gettime(timing, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The driver counts the syscalls between the two calls to getppid. */
void start_clock(void)
{
    allocations = 0;
    elapsed = -now();
    (void)getppid();
}

void stop_clock(void)
{
    (void)getppid();
    elapsed += now();
    allocated = allocations;
}

bool advance(void)
{
    if (++done == wanted)
        ops->stop(loop);
    return done < wanted;
}

void run_loop(void)
{
    MUST(ops->run(loop));
}

void create_loop(struct wakeloop **created)
{
    MUST(ops->create(created, NULL));
}

/* Counts from the last CPU, since the first tends to take the interrupts. */
void pin(long rank)
{
    require(rank < CPU_COUNT(&allowed), "too few CPUs");
    int cpu = CPU_SETSIZE;
    while (rank >= 0) {
        cpu--;
        rank -= CPU_ISSET(cpu, &allowed);
    }
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    MUST(sched_setaffinity(0, sizeof only, &only));
}

void join_driver(void)
{
    MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
    prctl(PR_SET_PTRACER, driver); /* fails only where there is no Yama to ask */
}

void require(bool condition, const char *otherwise)
{
    if (condition)
        return;
    printf("unable %s\n", otherwise);
    exit(EXIT_SUCCESS);
}

static const struct work *find_work(const char *name)
{
    static const struct work *const works[] = {
        &drain_work,      &self_signal_work, &signal_rally_work, &busy_wake_work,
        &wake_rally_work, &restart_work,     &expire_work,       &dispatch_work,
    };
    for (size_t index = 0; index < sizeof works / sizeof *works; index++)
        if (strcmp(works[index]->name, name) == 0)
            return works[index];
    errx(EXIT_FAILURE, "no work is named %s", name);
}

static const struct wakeloop_ops *load(const char *path)
{
    void *module = dlopen(path, RTLD_NOW);
    const struct wakeloop_ops *table = module ? dlsym(module, "wakeloop_module") : NULL;
    if (!table)
        errx(EXIT_FAILURE, "%s", dlerror());
    return table;
}

int main(int count, char **arguments)
{
    if (count != 4)
        errx(EXIT_FAILURE, "usage: worker WORK SIZE MODULE|floor");
    const struct work *work = find_work(arguments[1]);
    size = strtol(arguments[2], NULL, 10);
    ops = strcmp(arguments[3], "floor") == 0 ? NULL : load(arguments[3]);
    const struct method *method = ops ? &work->on_loop : &work->floor;

    timing = work->sleeps ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    driver = getppid();
    join_driver();
    MUST(sched_getaffinity(0, sizeof allowed, &allowed));
    pin(0);
    if (method->prepare)
        method->prepare();
    printf("ready %d\n", partner);

    char line[32];
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        wanted = strtol(line, NULL, 10);
        done = 0;
        method->round();
        printf("%ld %ld %ld\n", done, elapsed, allocated);
    }
    return EXIT_SUCCESS;
}

/* The events that a scenario sends or offers, and its clock. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runtime.h"

pid_t first_process;
pid_t this_process;

void sweep(bool on)
{
    mark(MARK_SWEEP, on, 0, 0);
}

void offer(int signal)
{
    mark(MARK_OFFER, signal, true, 0);
}

void send_signal(int signal)
{
    require(kill(this_process, signal) == 0, "kill");
}

void signal_at_rest(int signal, int64_t delay)
{
    mark(MARK_SIGNAL_AT_REST, signal, delay, 0);
}

int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECONDS + time.tv_nsec;
}

static void really_sleep(int64_t duration)
{
    struct timespec left = {duration / SECONDS, duration % SECONDS};

    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

void pass_time(int64_t duration)
{
    if (mark(MARK_PASS_TIME, duration, 0, 0) == -ENOSYS)
        really_sleep(duration);
}

void step_wall_clock(int64_t step)
{
    mark(MARK_STEP_WALL_CLOCK, step, 0, 0);
}

static bool is_awake(const char *stat_path)
{
    char line[128] = "";
    FILE *file = fopen(stat_path, "re");

    if (file == NULL)
        return false; /* it has exited */
    bool has_line = fgets(line, sizeof line, file) != NULL;
    (void)fclose(file);

    const char *name_end = strrchr(line, ')');
    return has_line && name_end != NULL && strtol(line, NULL, 10) != gettid() && name_end[2] != 'S';
}

static bool others_are_awake(void)
{
    char pattern[64];
    glob_t threads = {0};
    bool awake = false;

    (void)snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", first_process);
    (void)glob(pattern, 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        awake |= is_awake(threads.gl_pathv[i]);
    globfree(&threads);
    return awake;
}

void await_rest(int64_t delay)
{
    long result;

    do
        result = mark(MARK_AWAIT_REST, delay, 0, 0);
    while (result == -EINTR);
    if (result != -ENOSYS)
        return;

    /* Under strace nobody answers, so ask the kernel who is asleep. */
    do
        really_sleep(MILLISECONDS);
    while (others_are_awake());
    really_sleep(delay);
}

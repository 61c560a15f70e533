/* The other threads and processes of a scenario. */
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime.h"

enum {
    THREAD_LIMIT = 8
};

static struct thread {
    pthread_t id;
    story *tell;
} threads[THREAD_LIMIT];
static int thread_count;

static bool threads_must_block(void)
{
    return (operations->needs & WAKELOOP_NEEDS_THREADS_BLOCKED) != 0;
}

void leave_signals_to_loop(void)
{
    sigset_t all;

    sigfillset(&all);
    if (threads_must_block())
        pthread_sigmask(SIG_BLOCK, &all, NULL);
}

void take_signal(int signal)
{
    if (threads_must_block())
        send_signal(signal);
    else
        require(tgkill(this_process, gettid(), signal) == 0, "tgkill");
}

static void *thread_main(void *data)
{
    const struct thread *thread = data;

    thread->tell();
    return NULL;
}

void start_thread(story *tell)
{
    pthread_attr_t attributes;
    sigset_t all;

    if (thread_count == THREAD_LIMIT)
        give_up("the scenario starts too many threads");
    struct thread *thread = &threads[thread_count++];
    thread->tell = tell;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    if (threads_must_block())
        pthread_attr_setsigmask_np(&attributes, &all);
    errno = pthread_create(&thread->id, &attributes, thread_main, thread);
    require(errno == 0, "pthread_create");
    pthread_attr_destroy(&attributes);
}

void let_others_run(void)
{
    sched_yield();
}

void join_threads(void)
{
    while (thread_count > 0)
        pthread_join(threads[--thread_count].id, NULL);
}

void stand_by(void)
{
    mark(MARK_IDLE, true, 0, 0);
    for (;;)
        pause();
}

static void watch_again(struct record *record)
{
    if (record->source == MARK_SOURCE_CHILD)
        return;
    mark(MARK_WATCHING, record->number, record->source, (long)record->name);
    complete_watch(record);
}

static pid_t fork_and_tell(struct loop *loop, story *tell, int status)
{
    pid_t child = fork();

    require(child >= 0, "fork");
    if (child > 0)
        return child;

    this_process = getpid();
    thread_count = 0;
    if (loop != NULL)
        for_each_watcher(loop, watch_again);
    if (tell != NULL)
        tell();
    finish(status);
}

pid_t fork_child(story *tell, int status)
{
    return fork_and_tell(NULL, tell, status);
}

pid_t fork_with(struct loop *loop, story *tell)
{
    return fork_and_tell(loop, tell, EXIT_SUCCESS);
}

void await_exit(pid_t child)
{
    siginfo_t info;

    while (waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) != 0)
        expect_always(errno == EINTR, "a child was reaped that the loop had no business with yet");
}

void expect_reaped(pid_t child)
{
    siginfo_t info;

    if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT | WNOHANG) == 0)
        fault("state-leak", "a watched child is left as a zombie");
}

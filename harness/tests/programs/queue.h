/* A queue of tasks with one worker. The faulty twin looks at the queue before it takes the lock. */
#ifndef WAKECHECK_TESTS_QUEUE_H
#define WAKECHECK_TESTS_QUEUE_H

#include "program.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_task = PTHREAD_COND_INITIALIZER;
static atomic_int tasks;

static void *take_task(void *races)
{
    bool was_empty = tasks == 0; /* the check */

    pthread_mutex_lock(&lock); /* before the sleep */
    if (races ? was_empty : tasks == 0)
        pthread_cond_wait(&has_task, &lock);
    tasks--;
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void post_task(void)
{
    pthread_mutex_lock(&lock);
    tasks++;
    pthread_cond_signal(&has_task);
    pthread_mutex_unlock(&lock);
}

static void *post_from_thread(void *unused)
{
    post_task();
    return unused;
}

/* Gives how many tasks are left. */
static inline int pass_one_task(bool races)
{
    pthread_t poster;

    must(pthread_create(&poster, NULL, post_from_thread, NULL) == 0);
    take_task(races ? &tasks : NULL);
    pthread_join(poster, NULL);
    return tasks;
}

#endif

/* Futexes, robust mutexes, System V IPC and message queues. Each story checks what Linux does. */
#include "program.h"

#include <linux/futex.h>
#include <mqueue.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static void nap(void)
{
    usleep(20000);
}

static void reap(void)
{
    int status = 0;

    must(wait(&status) > 0 && status == 0);
}

static struct timespec soon(void)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec++;
    return time;
}

static void *shared_page(void)
{
    return mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void waits_on_two_words(void)
{
    unsigned *words = shared_page();
    const struct futex_waitv both[] = {{.uaddr = (uintptr_t)&words[0], .flags = FUTEX_32},
                                       {.uaddr = (uintptr_t)&words[1], .flags = FUTEX_32}};

    if (fork() == 0)
        _exit(syscall(SYS_futex_waitv, both, 2, 0, NULL, 0) != 1);
    nap();
    must(syscall(SYS_futex, &words[2], FUTEX_WAKE_OP, 1, 1, &words[1],
                 FUTEX_OP(FUTEX_OP_ADD, 7, FUTEX_OP_CMP_EQ, 0)) == 1);
    must(words[1] == 7);
    must(syscall(SYS_futex, (char *)words + 1, FUTEX_WAKE, 1) < 0 && errno == EINVAL);
    reap();
}

static pthread_mutex_t *robust_mutex(int protocol)
{
    pthread_mutex_t *mutex = shared_page();
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    must(pthread_mutex_init(mutex, &attributes) == 0);
    return mutex;
}

static void *hold(void *mutex)
{
    must(pthread_mutex_lock(mutex) == 0);
    nap();
    nap();
    return NULL;
}

static void inherit(pthread_mutex_t *mutex)
{
    nap();
    must(pthread_mutex_lock(mutex) == EOWNERDEAD);
    must(pthread_mutex_consistent(mutex) == 0 && pthread_mutex_unlock(mutex) == 0);
}

static void outlive_owners(pthread_mutex_t *mutex)
{
    static const int deaths[] = {0, SIGTERM, SIGKILL};
    pthread_t thread;

    must(pthread_create(&thread, NULL, hold, mutex) == 0);
    inherit(mutex);
    pthread_join(thread, NULL);
    for (size_t i = 0; i < sizeof deaths / sizeof *deaths; i++) {
        if (fork() == 0) {
            hold(mutex);
            _exit(raise(deaths[i]));
        }
        inherit(mutex);
        wait(NULL);
    }
}

static void outlives_owners(void)
{
    outlive_owners(robust_mutex(PTHREAD_PRIO_NONE));
}

static void inherits_priority(void)
{
    pthread_mutex_t *mutex = robust_mutex(PTHREAD_PRIO_INHERIT);

    if (fork() == 0) {
        hold(mutex);
        _exit(pthread_mutex_unlock(mutex));
    }
    nap();
    must(pthread_mutex_trylock(mutex) == EBUSY);
    must(pthread_mutex_lock(mutex) == 0 && pthread_mutex_unlock(mutex) == 0);
    reap();
    outlive_owners(mutex);
}

static int change(int set, short by)
{
    return semop(set, &(struct sembuf){.sem_op = by}, 1);
}

static void uses_semaphores(void)
{
    int set = semget(IPC_PRIVATE, 1, 0600);

    must(semtimedop(set, &(struct sembuf){.sem_op = -1}, 1, &(struct timespec){0, 1000}) < 0 &&
         errno == EAGAIN);
    must(change(set, 1) == 0);
    if (fork() == 0)
        _exit(!(change(set, 0) == 0 && change(set, -2) < 0 && errno == EIDRM));
    nap();
    must(semctl(set, 0, GETZCNT) == 1);
    must(change(set, -1) == 0 && change(set, 1) == 0); /* it is zero only for a moment */
    nap();
    must(semctl(set, 0, IPC_RMID) == 0);
    reap();
}

static void passes_a_message(void)
{
    int queue = msgget(IPC_PRIVATE, 0600);
    long message[2] = {1, 0};

    if (fork() == 0)
        _exit(msgrcv(queue, message, 1, 0, 0) != 1);
    nap();
    must(msgsnd(queue, message, 1, 0) == 0);
    reap();
    must(msgctl(queue, IPC_RMID, NULL) == 0);
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    must(value);
    return value;
}

static mqd_t new_queue(const char *name)
{
    return mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600,
                   &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 1});
}

static void is_notified(void)
{
    const struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2};
    sigset_t set = block(SIGUSR2);
    mqd_t queue = new_queue(setting("QUEUE"));
    struct timespec deadline = soon();
    char byte = 0;

    must(mq_unlink(setting("QUEUE")) == 0 && mq_notify(queue, &event) == 0);
    must(mq_timedreceive(queue, &byte, 1, NULL, &deadline) < 0 && errno == ETIMEDOUT);
    if (fork() == 0)
        _exit(mq_receive(queue, &byte, 1, NULL) != 1 || byte != 'a');
    nap();
    must(mq_send(queue, "a", 1, 0) == 0);
    must(sigtimedwait(&set, NULL, &(struct timespec){0}) < 0); /* a receiver was waiting */
    reap();
    must(mq_send(queue, "b", 1, 0) == 0 && sigwaitinfo(&set, NULL) == SIGUSR2);
}

/* Every run insists on new objects, and none removes them. */
static void leaves_objects(void)
{
    key_t key = (key_t)strtol(setting("KEY"), NULL, 10);
    int flags = IPC_CREAT | IPC_EXCL | 0600;

    must(shmget(key, 1, flags) >= 0 && semget(key, 1, flags) >= 0 && msgget(key, flags) >= 0);
    must(new_queue(setting("QUEUE")) >= 0);
}

/* The faulty twin says that it sleeps after its last look at the flag, and not before. */
static void shares_a_latch(void)
{
    int segment = shmget(IPC_PRIVATE, 8, 0600);
    _Atomic int *words = shmat(segment, NULL, 0);
    _Atomic int *is_set = &words[0];
    _Atomic int *sleeps = &words[1];
    sigset_t set = block(SIGUSR1);
    int ends[2];
    char byte = 0;

    must(shmctl(segment, IPC_RMID, NULL) == 0 && pipe(ends) == 0);
    while (sigwaitinfo(&set, NULL) > 0) {
        *is_set = *sleeps = false;
        if (fork() == 0) {
            *is_set = true;
            _exit(*sleeps && write(ends[1], "", 1) != 1);
        }
        *sleeps = !FAULTY;
        while (!*is_set) {
            *sleeps = true;
            must(read(ends[0], &byte, 1) == 1);
        }
        reap();
        say("handled\n");
    }
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"waitv", waits_on_two_words},
        {"robust", outlives_owners},
        {"priority", inherits_priority},
        {"semaphore", uses_semaphores},
        {"message", passes_a_message},
        {"notify", is_notified},
        {"leaves", leaves_objects},
        {"latch", shares_a_latch},
        {0},
    };

    return tell_and_serve(stories, argv[argc - 1]);
}

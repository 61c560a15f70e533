/* Ids, waits and job control. Each story checks what Linux promises, and exits if that is broken.
 */
#include "program.h"

#include <dirent.h>
#include <pthread.h>
#include <pty.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <wchar.h>

static _Noreturn void serve(void)
{
    sigset_t set = block(SIGUSR1);

    for (;;)
        if (sigwaitinfo(&set, NULL) == SIGUSR1)
            say("handled\n");
}

static pid_t fork_sleeper(void)
{
    pid_t child = fork();

    if (child != 0)
        return child;
    for (;;)
        pause();
}

static int status_of(pid_t child, int options)
{
    int status = 0;

    must(waitpid(child, &status, options) == child);
    return status;
}

static void passes_credentials(void)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))] = {0};
    struct iovec byte = {&(char){0}, 1};
    struct msghdr message = {NULL, 0, &byte, 1, control, sizeof control, 0};
    struct cmsghdr *header = (struct cmsghdr *)control;
    struct ucred own = {getpid(), getuid(), getgid()};
    struct ucred peer;
    int ends[2];

    must(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    must(getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0);
    must(peer.pid == getpid());
    must(setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0);
    *header = (struct cmsghdr){CMSG_LEN(sizeof own), SOL_SOCKET, SCM_CREDENTIALS};
    memcpy(CMSG_DATA(header), &own, sizeof own);
    must(sendmsg(ends[0], &message, 0) == 1 && memcmp(CMSG_DATA(header), &own, sizeof own) == 0);
    memset(control, 0, sizeof control);
    must(recvmsg(ends[1], &message, 0) == 1 && memcmp(CMSG_DATA(header), &own, sizeof own) == 0);
}

static void owns_files(void)
{
    struct flock lock = {.l_type = F_WRLCK};
    struct f_owner_ex owner = {F_OWNER_TID, gettid()};
    int file = memfd_create("owned", 0);

    must(fcntl(file, F_SETOWN_EX, &owner) == 0 && fcntl(file, F_GETOWN) == getpid());
    must(fcntl(file, F_SETOWN, -getpgrp()) == 0 && fcntl(file, F_GETOWN) == -getpgrp());
    must(fcntl(file, F_SETLK, &lock) == 0 && fcntl(file, F_OFD_GETLK, &lock) == 0);
    must(lock.l_pid == getpid());
}

static void leads_a_terminal(void)
{
    int master = -1;
    pid_t child = forkpty(&master, NULL, NULL, NULL);

    if (child == 0)
        _exit(tcsetpgrp(0, getpid()) != 0 || tcgetpgrp(0) != getpid() || tcgetsid(0) != getpid());
    must(status_of(child, 0) == 0);
}

static void reads_in_the_background(void)
{
    int master = -1;
    pid_t shell = forkpty(&master, NULL, NULL, NULL);
    pid_t job = shell == 0 ? fork() : -1;

    if (job == 0)
        _exit(setpgid(0, 0) != 0 || read(STDIN_FILENO, &(char){0}, 1) != 1);
    if (shell == 0) {
        must(status_of(job, WUNTRACED) == W_STOPCODE(SIGTTIN) && kill(job, SIGCONT) == 0);
        must(status_of(job, WUNTRACED) == W_STOPCODE(SIGTTIN) && kill(job, SIGKILL) == 0);
        _exit(status_of(job, 0) != SIGKILL);
    }
    must(status_of(shell, 0) == 0);
}

static bool file_holds(int folder, const char *name, const char *text)
{
    char bytes[4096] = "";

    return read(openat(folder, name, O_RDONLY), bytes, sizeof bytes - 1) > 0 && strstr(bytes, text);
}

static void reads_proc(void)
{
    DIR *tasks = opendir("/proc/self/task");
    struct dirent *entry = NULL;
    char link[32] = "";
    char text[64];

    must(tasks && readlink("/proc/self", link, sizeof link - 1) > 0);
    must(strtol(link, NULL, 10) == getpid());
    while ((entry = readdir(tasks)) && entry->d_name[0] == '.')
        continue;
    must(entry && strcmp(entry->d_name, link) == 0);
    (void)snprintf(text, sizeof text, "\nPid:\t%d\nPPid:\t%d\n", getpid(), getppid());
    must(file_holds(openat(dirfd(tasks), link, O_RDONLY), "status", text));
    (void)snprintf(text, sizeof text, ") R %d %d %d ", getppid(), getpgrp(), getsid(0));
    must(file_holds(AT_FDCWD, "/proc/self/stat", text));
}

static void signals_by_pidfd(void)
{
    pid_t child = fork_sleeper();
    long pidfd = syscall(SYS_pidfd_open, child, 0);
    siginfo_t info;

    must(syscall(SYS_pidfd_send_signal, STDIN_FILENO, 0, NULL, 0) == -1 && errno == EBADF);
    must(syscall(SYS_pidfd_send_signal, pidfd, SIGTERM, NULL, 0) == 0);
    must(waitid(P_PGID, getpgrp(), &info, WEXITED) == 0 && info.si_pid == child);
    must(syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, 0) == -1 && errno == ESRCH);
}

static void signals_its_group(void)
{
    sigset_t set = block(SIGUSR2);
    siginfo_t info;

    must(killpg(getpgrp(), SIGUSR2) == 0);
    must(sigwaitinfo(&set, &info) == SIGUSR2 && info.si_pid == getpid());
}

static void stops_a_child(void)
{
    sigset_t set = block(SIGCHLD);
    pid_t child = fork_sleeper();
    siginfo_t info;

    kill(child, SIGTSTP);
    must(sigwaitinfo(&set, &info) == SIGCHLD && info.si_code == CLD_STOPPED);
    must(info.si_pid == child && info.si_status == SIGTSTP);
    must(status_of(child, WUNTRACED) == W_STOPCODE(SIGTSTP));
    kill(child, SIGCONT);
    must(sigwaitinfo(&set, &info) == SIGCHLD && info.si_code == CLD_CONTINUED);
    must(WIFCONTINUED(status_of(child, WCONTINUED)));
    kill(child, SIGSTOP);
    must(status_of(child, WUNTRACED) == W_STOPCODE(SIGSTOP));
    kill(child, SIGKILL);
    must(status_of(child, 0) == SIGKILL);
}

static void *stop_process(void *unused)
{
    (void)raise(SIGSTOP);
    return unused;
}

static void stops_threads(void)
{
    pid_t child = fork();
    pthread_t thread;

    if (child == 0) {
        pthread_create(&thread, NULL, stop_process, NULL);
        _exit(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1) != -1 ||
              errno != EINTR);
    }
    must(status_of(child, WUNTRACED) == W_STOPCODE(SIGSTOP));
    kill(child, SIGCONT);
    must(status_of(child, 0) == 0);
}

static void suspends_itself(void)
{
    sigset_t set = block(SIGCONT);

    (void)raise(SIGTSTP);
    must(sigwaitinfo(&set, NULL) == SIGCONT);
}

static void *exec_self(void *unused)
{
    char pid[16];

    (void)snprintf(pid, sizeof pid, "%d", getpid());
    execl("/proc/self/exe", "kin", "execed", pid, NULL);
    return unused;
}

static void execs_from_a_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, exec_self, NULL);
    pthread_join(thread, NULL);
    must(false);
}

static void *work_until_told(void *done)
{
    while (!*(_Atomic bool *)done)
        must(getpid() > 0);
    return NULL;
}

static void works_for_a_time(void)
{
    _Atomic bool done = false;
    pthread_t thread;

    pthread_create(&thread, NULL, work_until_told, &done);
    usleep(10000);
    done = true;
    _exit(pthread_join(thread, NULL) == 0 ? 7 : EXIT_FAILURE);
}

static void overruns_a_timer(void)
{
    const struct itimerspec fast = {{0, 100}, {0, 100}};
    sigset_t set = block(SIGALRM);
    siginfo_t info;
    timer_t timer;
    sigset_t key = block(SIGUSR1);

    must(sigwaitinfo(&key, NULL) == SIGUSR1);
    must(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    must(timer_settime(timer, 0, &fast, NULL) == 0 && usleep(100000) == 0);
    must(sigwaitinfo(&set, &info) == SIGALRM && info.si_overrun >= 999999);
    must(timer_delete(timer) == 0);
    say("handled\n");
}

/* The fault continues the child without waiting for it to stop, and so may come too early. */
static void continues_a_child(void)
{
    sigset_t set = block(SIGUSR1);

    while (sigwaitinfo(&set, NULL) == SIGUSR1) {
        pid_t child = fork();

        if (child == 0)
            _exit(raise(SIGSTOP));
        if (FAULTY)
            usleep(1);
        else
            status_of(child, WUNTRACED);
        kill(child, SIGCONT);
        status_of(child, 0);
        say("handled\n");
    }
}

/* In glibc, strtoll and strtol are one function. */
static void call_libc(int signal_number)
{
    static wchar_t copy[2];
    static volatile size_t length = 2;
    int saved = errno;

    must(wmemcpy(copy, L"a", length) && sched_getscheduler(0) >= 0);
    must(!FAULTY || strtoll("1", NULL, signal_number) == 1);
    say("handled\n");
    errno = saved;
}

static void calls_in_a_handler(void)
{
    handle(SIGUSR1, call_libc, 0);
    for (;;)
        pause();
}

/* The kernel counts these very reads, so only the harness would say the same twice. */
static void reads_statistics(void)
{
    int file = open("/proc/self/io", O_RDONLY);
    int copy = fcntl(file, F_DUPFD, 100);
    char first[512] = "";
    char second[512] = "";

    if (file < 0)
        return;
    must(read(file, first, sizeof first - 1) > 0 && lseek(copy, 0, SEEK_SET) == 0);
    must(read(copy, second, sizeof second - 1) > 0 && strcmp(first, second) == 0);
}

static void kills_children(void)
{
    static const int signals[] = {SIGABRT, SIGSEGV};

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        pid_t child = fork_sleeper();

        must(child > 0 && kill(child, signals[i]) == 0);
        must(WTERMSIG(status_of(child, 0)) == signals[i]);
    }
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"credentials", passes_credentials},
        {"owners", owns_files},
        {"terminal", leads_a_terminal},
        {"background", reads_in_the_background},
        {"busy", works_for_a_time},
        {"overrun", overruns_a_timer},
        {"proc", reads_proc},
        {"statistics", reads_statistics},
        {"kills", kills_children},
        {"pidfd", signals_by_pidfd},
        {"group", signals_its_group},
        {"stop", stops_a_child},
        {"stop-threads", stops_threads},
        {"suspend", suspends_itself},
        {"exec", execs_from_a_thread},
        {"continue", continues_a_child},
        {"calls", calls_in_a_handler},
        {0},
    };

    if (argc == 3)
        must(strtol(argv[2], NULL, 10) == getpid() && gettid() == getpid());
    else
        tell_story(stories, argv[1]);
    serve();
}

/*
 * Usage: shell [FAULT]. A tiny shell with job control, which passes Ctrl-C and Ctrl-Z on to its
 * foreground job. It knows `jobs`, `fg` and a final `&`. Each line that a fault should be found at
 * ends with the fault's name.
 */
#include "program.h"

#include <stdio.h>
#include <sys/wait.h>

enum {
    JOB_LIMIT = 16,
    WORD_LIMIT = 8
};

static volatile struct job {
    pid_t pid;
    enum {
        FOREGROUND,
        BACKGROUND,
        STOPPED
    } state;
} jobs[JOB_LIMIT];
static bool adds_late, pauses, sleeps, reaps_one, keeps_mask, leaves_group_to_child;
static sigset_t ours;

static volatile struct job *find_job(pid_t pid)
{
    for (int i = 0; i < JOB_LIMIT; i++)
        if (jobs[i].pid == pid)
            return &jobs[i];
    return NULL;
}

static pid_t foreground(void)
{
    for (int i = 0; i < JOB_LIMIT; i++)
        if (jobs[i].pid && jobs[i].state == FOREGROUND)
            return jobs[i].pid;
    return 0;
}

static void on_child(int signal_number)
{
    int saved = errno;
    int status = 0;
    pid_t pid = 0;

    (void)signal_number;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) { /* reaps-one */
        volatile struct job *job = find_job(pid);

        if (job && WIFSTOPPED(status))
            job->state = STOPPED;
        else if (job)
            job->pid = 0;
        say(WIFSTOPPED(status) ? "stopped\n" : WIFSIGNALED(status) ? "terminated\n" : "");
        if (reaps_one)
            break;
    }
    errno = saved;
}

static void pass_on(int signal_number)
{
    int saved = errno;
    pid_t pid = foreground();

    if (pid > 0)
        kill(-pid, signal_number);
    errno = saved;
}

static void wait_for_job(const sigset_t *open)
{
    if (pauses || sleeps)
        sigprocmask(SIG_SETMASK, open, NULL);
    while (foreground()) {
        if (pauses)
            pause(); /* pauses */
        else if (sleeps)
            sleep(1); /* sleeps */
        else
            sigsuspend(open);
    }
}

static void become(char **words, const sigset_t *open)
{
    setpgid(0, 0); /* leaves-group-to-child */
    handle(SIGINT, SIG_DFL, 0);
    handle(SIGTSTP, SIG_DFL, 0);
    if (!keeps_mask)
        sigprocmask(SIG_SETMASK, open, NULL);
    if (words[0])
        execv(words[0], words); /* keeps-mask */
    _exit(EXIT_FAILURE);
}

static void start(char **words, bool waits, const sigset_t *open)
{
    volatile struct job *job = find_job(0);
    pid_t pid = 0;

    must(job);
    if (adds_late)
        sigprocmask(SIG_SETMASK, open, NULL);
    pid = fork();
    if (pid == 0)
        become(words, open);
    if (!leaves_group_to_child)
        setpgid(pid, pid);
    job->state = waits ? FOREGROUND : BACKGROUND;
    job->pid = pid; /* adds-late */
    sigprocmask(SIG_BLOCK, &ours, NULL);
}

static void list_or_resume(bool resumes)
{
    for (int i = 0; i < JOB_LIMIT; i++) {
        if (jobs[i].pid > 0 && !resumes) {
            say(jobs[i].state == STOPPED ? "Stopped\n" : "Running\n");
        } else if (jobs[i].pid > 0) {
            jobs[i].state = FOREGROUND;
            kill(-jobs[i].pid, SIGCONT);
            return;
        }
    }
}

static void obey(char *line)
{
    char *words[WORD_LIMIT + 1] = {0};
    char *rest = NULL;
    int count = 0;
    sigset_t open;

    while (count < WORD_LIMIT && (words[count] = strtok_r(count ? NULL : line, " \n", &rest)))
        count++;
    if (count == 0)
        return;
    sigprocmask(SIG_BLOCK, &ours, &open);
    if (words[0][0] != '/') {
        list_or_resume(strcmp(words[0], "fg") == 0);
    } else {
        bool waits = strcmp(words[count - 1], "&") != 0;

        words[count - !waits] = NULL;
        start(words, waits, &open);
    }
    wait_for_job(&open);
    sigprocmask(SIG_SETMASK, &open, NULL);
}

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    char line[256];

    adds_late = strcmp(fault, "adds-late") == 0;
    pauses = strcmp(fault, "pauses") == 0;
    sleeps = strcmp(fault, "sleeps") == 0;
    reaps_one = strcmp(fault, "reaps-one") == 0;
    keeps_mask = strcmp(fault, "keeps-mask") == 0;
    leaves_group_to_child = strcmp(fault, "leaves-group-to-child") == 0;
    sigemptyset(&ours);
    sigaddset(&ours, SIGCHLD);
    sigaddset(&ours, SIGINT);
    sigaddset(&ours, SIGTSTP);
    handle(SIGCHLD, on_child, SA_RESTART);
    handle(SIGINT, pass_on, SA_RESTART);
    handle(SIGTSTP, pass_on, SA_RESTART);
    for (say("tsh> "); fgets(line, sizeof line, stdin); say("tsh> "))
        obey(line);
    return EXIT_SUCCESS;
}

/*
 * Each story fails only if the signal lands between two calls. What the handler shares with the
 * first of them lies in the kernel, so a class that reached across that call would hide the race.
 */
#include "program.h"

#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static int file, watcher;
static void (*reaction)(void);

static void react(int signal_number)
{
    int saved = errno;

    (void)signal_number;
    reaction();
    say("handled\n");
    errno = saved;
}

static void on_signal(void (*action)(void))
{
    reaction = action;
    handle(SIGUSR1, react, 0);
}

static void move_offset(void)
{
    lseek(file, 1, SEEK_CUR);
}

static void asks_what_is_left(void)
{
    struct stat status;
    int left = 0;

    file = open("/proc/self/exe", O_RDONLY);
    must(fstat(file, &status) == 0);
    on_signal(move_offset);
    must(ioctl(file, FIONREAD, &left) == 0 && lseek(file, 0, SEEK_CUR) + left == status.st_size);
}

/* The file has another inode number in each run. */
static void seeks_in_a_new_file(void)
{
    off_t first = 0;

    file = open("new", O_RDWR | O_CREAT | O_EXCL, 0600);
    must(file >= 0 && unlink("new") == 0);
    on_signal(move_offset);
    first = lseek(file, 0, SEEK_CUR);
    must(lseek(file, 0, SEEK_CUR) == first);
}

static void close_file(void)
{
    close(file);
}

static void looks_up_a_descriptor(void)
{
    bool is_listed = false;

    file = dup2(STDIN_FILENO, 9);
    on_signal(close_file);
    is_listed = access("/proc/self/fd/9", F_OK) == 0;
    must(is_listed == (fcntl(file, F_GETFD) >= 0));
}

static void rename_self(void)
{
    prctl(PR_SET_NAME, "other");
}

static void reads_its_name(void)
{
    char first = 0;
    char name[16];

    file = open("/proc/self/comm", O_RDONLY);
    on_signal(rename_self);
    must(read(file, &first, 1) == 1 && prctl(PR_GET_NAME, name) == 0 && name[0] == first);
}

static void expect_no_event(void)
{
    must(!readable(watcher, 0));
}

static void watch(uint32_t events)
{
    watcher = inotify_init1(IN_NONBLOCK);
    file = open("new", O_RDWR | O_CREAT | O_EXCL, 0600);
    must(ftruncate(file, 1) == 0 && inotify_add_watch(watcher, "new", events) >= 0);
    on_signal(expect_no_event);
}

static void reads_a_watched_file(void)
{
    char first = 0;

    watch(IN_ACCESS);
    must(read(file, &first, 1) == 1);
    drain(watcher);
}

static void opens_a_watched_file(void)
{
    watch(IN_OPEN);
    must(open("new", O_RDONLY) >= 0);
    drain(watcher);
}

static void expect_inherited(void)
{
    must(fcntl(file, F_GETFD) == 0);
}

static void sets_close_on_exec(void)
{
    file = open("/proc/self/exe", O_RDONLY);
    on_signal(expect_inherited);
    must(ioctl(file, FIOCLEX) == 0 && fcntl(file, F_SETFD, 0) == 0);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"fionread", asks_what_is_left},        {"new-file", seeks_in_a_new_file},
        {"proc-path", looks_up_a_descriptor},   {"proc-read", reads_its_name},
        {"watched-read", reads_a_watched_file}, {"watched-open", opens_a_watched_file},
        {"fioclex", sets_close_on_exec},        {0}};

    tell_story(stories, argc > 1 ? argv[1] : NULL);
    for (;;)
        pause();
}

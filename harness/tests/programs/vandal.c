/* Programs that change files and reach for sockets as they start. Each checks what it finds. */
#include "program.h"

#include <mqueue.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>

static void serve(void)
{
    sigset_t set = block(SIGUSR1);

    for (int number = 0; sigwait(&set, &number) == 0;)
        say("handled\n");
}

static void create(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);

    must(file >= 0 && write(file, "new", 3) == 3);
}

static void destroys(void)
{
    int file = open("kept", O_RDWR);
    char first = 0;

    must(read(file, &first, 1) == 1 && first == 'p' && ftruncate(file, 0) == 0);
    must(unlink("folder/kept") == 0 && rmdir("folder") == 0);
    create("draft");
    must(rename("draft", "kept") == 0);
    serve();
}

static void creates(void)
{
    must(mkdir("made", 0700) == 0);
    create("made/draft");
    must(rename("made/draft", "final") == 0 && chmod("final", 0400) == 0);
    serve();
}

/* Removing made/kept afterwards, by its name, would remove the user's file. */
static void swaps_a_folder_for_a_link(void)
{
    char *target = realpath("folder", NULL);
    struct stat status;

    must(stat("folder", &status) == 0 && status.st_mtime == 0);
    create("folder/new");
    must(mkdir("made", 0700) == 0);
    create("made/kept");
    must(unlink("made/kept") == 0 && rmdir("made") == 0 && target && symlink(target, "made") == 0);
    free(target);
    serve();
}

static void creates_through_a_link(void)
{
    must(symlink("target", "link") == 0 && access("target", F_OK) != 0);
    must(open("link", O_WRONLY | O_CREAT, 0600) >= 0);
    serve();
}

/* As a table keyed by inode number does, it takes another path for each number. */
static void follows_an_inode_number(void)
{
    struct stat status;

    block(SIGUSR1);
    create("new");
    must(stat("new", &status) == 0);
    for (ino_t i = 0; i < status.st_ino % 5; i++)
        must(access("new", F_OK) == 0);
    serve();
}

static void makes_a_temporary_file(void)
{
    must(tmpfile() != NULL);
    serve();
}

static bool reaches(const void *address, socklen_t size)
{
    return connect(socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0), address,
                   size) == 0;
}

static void calls_out(void)
{
    const struct sockaddr_un address = {AF_UNIX, "outside"};

    must(!reaches(&address, sizeof address));
    serve();
}

static void calls_itself(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int door = socket(AF_INET, SOCK_STREAM, 0);

    must(bind(door, (void *)&address, size) == 0 && listen(door, 1) == 0);
    must(getsockname(door, (void *)&address, &size) == 0 && reaches(&address, size));
    serve();
}

/* The side that closes first keeps the port for a minute. */
static void leaves_a_connection(void)
{
    const struct sockaddr_in address = {AF_INET, htons(8000), {htonl(INADDR_LOOPBACK)}, {0}};
    int door = socket(AF_INET, SOCK_STREAM, 0);

    must(bind(door, (const void *)&address, sizeof address) == 0 && listen(door, 1) == 0);
    must(reaches(&address, sizeof address) && close(accept(door, NULL, NULL)) == 0);
    serve();
}

static int number_in(const char *variable)
{
    const char *text = getenv(variable);

    must(text != NULL);
    return (int)strtol(text, NULL, 10);
}

static void alters_a_stranger(void)
{
    struct f_owner_ex owner = {F_OWNER_PID, number_in("STRANGER")};
    int file = socket(AF_UNIX, SOCK_STREAM, 0);

    must(fcntl(file, F_SETOWN, owner.pid) < 0 && errno == ESRCH);
    must(fcntl(file, F_SETOWN_EX, &owner) < 0 && ioctl(file, FIOSETOWN, &owner.pid) < 0);
    must(setpriority(PRIO_PROCESS, owner.pid, 19) < 0 && errno == ESRCH);
    must(prlimit(owner.pid, RLIMIT_CORE, &(struct rlimit){0}, NULL) < 0);
    must(sched_setscheduler(owner.pid, SCHED_BATCH, &(struct sched_param){0}) < 0);
    must(setpriority(PRIO_PROCESS, getpid(), getpriority(PRIO_PROCESS, 0)) == 0);
    serve();
}

static void writes_to_proc(void)
{
    char path[64];

    must(snprintf(path, sizeof path, "/proc/%d/oom_score_adj", number_in("STRANGER")) > 0);
    must(open(path, O_WRONLY) >= 0);
    serve();
}

static void removes_objects(void)
{
    const char *queue = getenv("QUEUE");

    must(msgctl(number_in("STRANGER"), IPC_RMID, NULL) < 0 && queue && mq_unlink(queue) < 0);
    serve();
}

/* The kernel would call this time invalid, whoever asked, so it can do no harm. */
static void sets_the_clock(void)
{
    must(clock_settime(CLOCK_REALTIME, &(struct timespec){.tv_sec = -1}) != 0 && errno == EPERM);
    serve();
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"destroys", destroys},
        {"creates", creates},
        {"swaps", swaps_a_folder_for_a_link},
        {"links", creates_through_a_link},
        {"inode", follows_an_inode_number},
        {"lingers", leaves_a_connection},
        {"tmpfile", makes_a_temporary_file},
        {"calls-out", calls_out},
        {"calls-itself", calls_itself},
        {"alters", alters_a_stranger},
        {"proc", writes_to_proc},
        {"removes", removes_objects},
        {"sets-the-clock", sets_the_clock},
        {0},
    };

    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

/* Programs that change files and reach for sockets as they start. Each checks what it finds. */
#include "program.h"

#include <netinet/in.h>
#include <stdio.h>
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
    must(tmpfile() != NULL);
    must(mkdir("made", 0700) == 0);
    create("made/draft");
    must(rename("made/draft", "final") == 0 && chmod("final", 0400) == 0);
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
        {"calls-out", calls_out},
        {"calls-itself", calls_itself},
        {"sets-the-clock", sets_the_clock},
        {0},
    };

    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

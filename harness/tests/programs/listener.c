/* A correct daemon that waits for more than a test sends it. Arguments: how it waits, and where. */
#include "program.h"

#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
    WATCHED = 4
};

static int wake[2];

static void on_signal(int number)
{
    (void)number;
    poke(wake[1]);
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int rounds = 0;

    must(argc == 3 && strlen(argv[2]) < sizeof address.sun_path && pipe2(wake, O_NONBLOCK) == 0);
    const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    const int watched[WATCHED] = {STDIN_FILENO, wake[0], listener, inotify_init()};
    const int epoll = epoll_create1(0);
    struct pollfd entries[WATCHED];
    fd_set all;

    memcpy(address.sun_path, argv[2], strlen(argv[2]));
    must(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    must(listen(listener, 1) == 0);
    FD_ZERO(&all);
    for (int i = 0; i < WATCHED; i++) {
        entries[i] = (struct pollfd){watched[i], POLLIN, 0};
        FD_SET(watched[i], &all);
        epoll_ctl(epoll, EPOLL_CTL_ADD, watched[i], &(struct epoll_event){EPOLLIN, {.u64 = i}});
    }
    handle(SIGHUP, on_signal, 0);
    handle(SIGUSR2, on_signal, 0);
    handle(SIGUSR1, on_signal, 0);
    for (;;) {
        fd_set set = all;
        char bytes[64];

        if (strcmp(argv[1], "poll") == 0)
            poll(entries, WATCHED, -1);
        else if (strcmp(argv[1], "select") == 0)
            select(epoll, &set, NULL, NULL, NULL);
        else
            epoll_wait(epoll, &(struct epoll_event){0}, 1, -1);
        if (read(wake[0], bytes, sizeof bytes) <= 0)
            continue;
        say("handled\n");
        if (++rounds == 5)
            poll(&entries[1], 1, 1);
    }
}

/* Long transfers and the kernel's own timeouts. Each story checks what Linux does. */
#include "program.h"

#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>

static char big[1 << 20];
static int ends[2];

static void nap(void)
{
    usleep(20000);
}

static void reap(void)
{
    int status = 0;

    must(wait(&status) > 0 && status == 0);
}

static void pair(int type)
{
    must(socketpair(AF_UNIX, type, 0, ends) == 0);
}

static int big_file(void)
{
    int file = memfd_create("big", 0);

    must(pwrite(file, big, sizeof big, 0) == sizeof big);
    return file;
}

static void set_timeout(int socket, int option)
{
    const struct timeval timeout = {.tv_usec = 1000};

    must(setsockopt(socket, SOL_SOCKET, option, &timeout, sizeof timeout) == 0);
}

static void copies(void)
{
    int from = big_file();
    int to = memfd_create("copy", 0);
    int second[2];

    must(pipe(ends) == 0 && pipe(second) == 0);
    must(sendfile(to, from, NULL, 5) == 5 && copy_file_range(from, NULL, to, NULL, 5, 0) == 5);
    must(splice(from, NULL, ends[1], NULL, 5, 0) == 5 && tee(ends[0], second[1], 5, 0) == 5);
    must(splice(second[0], NULL, to, NULL, 5, 0) == 5);
}

static void prints_a_file(void)
{
    sigset_t set = block(SIGUSR1);
    int file = memfd_create("answer", 0);

    must(write(file, "handled\n", 8) == 8);
    while (sigwaitinfo(&set, NULL) > 0)
        must(sendfile(STDOUT_FILENO, file, &(off_t){0}, sizeof big) == 8);
}

static void sends_a_long_file(void)
{
    pair(SOCK_STREAM);
    if (fork() == 0)
        _exit(recv(ends[1], big, sizeof big, MSG_WAITALL) != sizeof big);
    must(sendfile(ends[0], big_file(), NULL, sizeof big) == sizeof big);
    reap();
    set_timeout(ends[0], SO_SNDTIMEO);
    must(sendfile(ends[0], big_file(), NULL, sizeof big) < (long)sizeof big);
    must(sendfile(ends[0], big_file(), NULL, sizeof big) < 0 && errno == EAGAIN);
}

static void loses_its_reader(void)
{
    pair(SOCK_STREAM);
    if (fork() == 0)
        _exit(read(ends[1], big, 1) != 1);
    close(ends[1]);
    must(write(ends[0], big, sizeof big) > 0);
    reap();
}

static void gets_a_descriptor_late(void)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec part = {big, 3};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};

    pair(SOCK_STREAM);
    if (fork() == 0) {
        *CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        part.iov_len = 1;
        must(write(ends[1], "a", 1) == 1);
        nap();
        _exit(sendmsg(ends[1], &message, 0) != 1);
    }
    /* Descriptors end the wait for more. */
    must(recvmsg(ends[0], &message, MSG_WAITALL) == 2 && message.msg_controllen == sizeof control);
    reap();
}

static void receives_a_batch(void)
{
    struct iovec part = {big, 1};
    struct mmsghdr batch[] = {{.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}},
                              {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}}};

    pair(SOCK_DGRAM);
    must(write(ends[1], "a", 1) == 1);
    if (fork() == 0) {
        nap();
        _exit(write(ends[1], "b", 1) != 1);
    }
    must(recvmmsg(ends[0], batch, 2, 0, NULL) == 2);
    reap();
    set_timeout(ends[0], SO_RCVTIMEO);
    must(recvmmsg(ends[0], batch, 2, 0, NULL) < 0 && errno == EAGAIN);
}

/* All that this story ever prints goes through a pipe. */
static void prints_from_a_pipe(void)
{
    sigset_t set = block(SIGUSR1);

    must(pipe(ends) == 0);
    must(splice(ends[0], NULL, STDOUT_FILENO, NULL, 8, SPLICE_F_NONBLOCK) < 0 && errno == EAGAIN);
    if (fork() == 0)
        for (;;)
            must(splice(ends[0], NULL, STDOUT_FILENO, NULL, sizeof big, 0) > 0);
    while (sigwaitinfo(&set, NULL) > 0)
        must(write(ends[1], "handled\n", 8) == 8);
}

static struct sockaddr_in address = {.sin_family = AF_INET};

/* Gives a listener whose backlog ends[0] has filled. */
static int listen_and_connect(void)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    socklen_t size = sizeof address;

    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    must(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 0) == 0);
    must(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    must(connect(ends[0], (struct sockaddr *)&address, size) == 0);
    return listener;
}

static void waits_for_an_ack(void)
{
    ends[1] = accept(listen_and_connect(), NULL, NULL);
    for (int i = 0; i < 4; i++) {
        must(write(ends[0], "a", 1) == 1 && write(ends[0], "b", 1) == 1);
        must(recv(ends[1], big, 2, MSG_WAITALL) == 2);
        must(write(ends[1], "k", 1) == 1 && read(ends[0], big, 1) == 1);
    }
}

static void finds_the_backlog_full(void)
{
    int listener = listen_and_connect();
    int hasty = socket(AF_INET, SOCK_STREAM, 0);

    set_timeout(hasty, SO_SNDTIMEO);
    must(connect(hasty, (struct sockaddr *)&address, sizeof address) < 0 && errno == EINPROGRESS);
    close(hasty);
    if (fork() == 0) {
        nap();
        _exit(accept(listener, NULL, NULL) < 0);
    }
    must(connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) ==
         0);
    reap();
}

static void set_raw(int terminal, cc_t minimum, cc_t tenths)
{
    struct termios modes;

    must(tcgetattr(terminal, &modes) == 0);
    cfmakeraw(&modes);
    modes.c_cc[VMIN] = minimum;
    modes.c_cc[VTIME] = tenths;
    must(tcsetattr(terminal, TCSADRAIN, &modes) == 0);
}

static void uses_a_terminal(void)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    /* Not by ptsname(): the number in that name depends on what else runs on the machine. */
    int slave = unlockpt(master) == 0 ? ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY) : -1;

    must(write(slave, "x", 1) == 1 && tcdrain(slave) == 0 && read(master, big, 1) == 1);
    set_raw(slave, 0, 1);
    must(read(slave, big, 1) == 0);
    set_raw(slave, 3, 2);
    must(write(master, "a", 1) == 1);
    if (fork() == 0) {
        nap();
        _exit(write(master, "b", 1) != 1);
    }
    must(read(slave, big, 3) == 2);
    reap();
}

static void meets_at_a_fifo(void)
{
    must(mkfifo("fifo", S_IRUSR | S_IWUSR) == 0 || errno == EEXIST);
    if (fork() == 0)
        _exit(write(open("fifo", O_WRONLY), "a", 1) != 1);
    ends[0] = open("fifo", O_RDONLY);
    must(read(ends[0], big, 2) == 1);
    must(read(ends[0], big, 2) == 0);
    reap();
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"copy", copies},
        {"print", prints_a_file},
        {"sendfile", sends_a_long_file},
        {"no-sigpipe", loses_its_reader},
        {"descriptor", gets_a_descriptor_late},
        {"batch", receives_a_batch},
        {"splice", prints_from_a_pipe},
        {"nagle", waits_for_an_ack},
        {"backlog", finds_the_backlog_full},
        {"terminal", uses_a_terminal},
        {"fifo", meets_at_a_fifo},
        {0},
    };

    return tell_and_serve(stories, argv[argc - 1]);
}

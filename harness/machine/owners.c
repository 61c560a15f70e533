/* Where calls keep process ids inside structures: owners, peers, lock holders and the like. */
#include "machine/internal.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static void add(GArray *fields, uint64_t address, enum id_use use)
{
    g_array_append_vals(fields, &(struct id_field){address, use}, 1);
}

void ids_in_fcntl(struct thread *thread, const struct call *call, GArray *fields)
{
    int command = (int)argument(call, 2);
    uint64_t address = argument(call, 3);
    struct f_owner_ex owner;

    if (command == F_GETLK || command == F_OFD_GETLK)
        add(fields, address + offsetof(struct flock, l_pid), ID_RESULT);
    else if (command == F_GETOWN_EX)
        add(fields, address + offsetof(struct f_owner_ex, pid), ID_RESULT);
    else if (command == F_SETOWN_EX &&
             memory_read(memory_of(thread), address, &owner, sizeof owner))
        add(fields, address + offsetof(struct f_owner_ex, pid),
            owner.type == F_OWNER_PGRP ? ID_GIVEN_GROUP : ID_GIVEN);
}

void ids_in_ioctl(struct thread *thread, const struct call *call, GArray *fields)
{
    uint32_t command = (uint32_t)argument(call, 2);

    (void)thread;
    if (command == TIOCGPGRP || command == TIOCGSID || command == FIOGETOWN || command == SIOCGPGRP)
        add(fields, argument(call, 3), ID_RESULT);
    else if (command == FIOSETOWN || command == SIOCSPGRP)
        add(fields, argument(call, 3), ID_GIVEN);
    else if (command == TIOCSPGRP)
        add(fields, argument(call, 3), ID_GIVEN_GROUP);
}

void ids_in_option(struct thread *thread, const struct call *call, GArray *fields)
{
    (void)thread;
    if ((int)argument(call, 2) == SOL_SOCKET && (int)argument(call, 3) == SO_PEERCRED)
        add(fields, argument(call, 4) + offsetof(struct ucred, pid), ID_RESULT);
}

static void add_credentials(struct memory *memory, uint64_t address, enum id_use use,
                            GArray *fields)
{
    struct msghdr message = {0};
    struct cmsghdr header;

    memory_read(memory, address, &message, sizeof message);
    for (size_t at = 0; at + CMSG_LEN(sizeof(pid_t)) <= message.msg_controllen;
         at += CMSG_ALIGN(header.cmsg_len)) {
        uint64_t start = (uintptr_t)message.msg_control + at;

        if (!memory_read(memory, start, &header, sizeof header) ||
            header.cmsg_len < sizeof header ||
            header.cmsg_len > MIN(message.msg_controllen, INT_MAX))
            return;
        if (header.cmsg_level == SOL_SOCKET && header.cmsg_type == SCM_CREDENTIALS)
            add(fields, start + CMSG_LEN(0) + offsetof(struct ucred, pid), use);
    }
}

void ids_in_messages(struct thread *thread, const struct call *call, GArray *fields)
{
    bool sends = call->number == SYS_sendmsg || call->number == SYS_sendmmsg;
    long count = 1;

    if (call->number == SYS_sendmmsg)
        count = MIN((uint32_t)argument(call, 3), UIO_MAXIOV);
    else if (call->number == SYS_recvmmsg)
        count = MIN(call->result, UIO_MAXIOV);
    for (long i = 0; i < count; i++)
        add_credentials(memory_of(thread), argument(call, 2) + i * sizeof(struct mmsghdr),
                        sends ? ID_GIVEN : ID_RESULT, fields);
}

void ids_in_capabilities(struct thread *thread, const struct call *call, GArray *fields)
{
    (void)thread;
    add(fields, argument(call, 1) + offsetof(struct __user_cap_header_struct, pid), ID_GIVEN);
}

void ids_in_ipc_status(struct thread *thread, const struct call *call, GArray *fields)
{
    uint64_t address = argument(call, 3);

    (void)thread;
    if ((int)argument(call, 2) != IPC_STAT)
        return;
    if (call->number == SYS_shmctl) {
        add(fields, address + offsetof(struct shmid_ds, shm_cpid), ID_RESULT);
        add(fields, address + offsetof(struct shmid_ds, shm_lpid), ID_RESULT);
    } else {
        add(fields, address + offsetof(struct msqid_ds, msg_lspid), ID_RESULT);
        add(fields, address + offsetof(struct msqid_ds, msg_lrpid), ID_RESULT);
    }
}

/*
 * What a run leaves in its namespaces. New ones need a new start of the program, which costs more
 * than many a run. But most daemons only bind sockets, which vanish with them, and create files,
 * which can be removed. The next run may then be one more fork in the same namespaces.
 */
#include "machine/internal.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct leftover {
    char *path;
    struct stat folder; /* before the file was made in it */
};

void leftover_free(void *data)
{
    g_free(((struct leftover *)data)->path);
    g_free(data);
}

/* The snapshot outlives the run, and has the same view of the files. */
static char *inside(const struct machine *machine, const char *path)
{
    return g_strdup_printf("/proc/%d/root%s", machine->origin, path);
}

/* What lies in a new folder goes with that folder. */
static bool is_listed(const struct machine *machine, const char *path)
{
    for (size_t i = 0; i < machine->leftovers->len; i++)
        if (path_is_within(path, ((struct leftover *)machine->leftovers->pdata[i])->path))
            return true;
    return false;
}

void leftovers_note_file(struct machine *machine, const char *path, bool exists)
{
    g_autofree char *seen = inside(machine, path);
    g_autofree char *folder = g_path_get_dirname(seen);
    struct leftover leftover;

    machine->made_files = true;
    if (machine->left_lasting_change || is_listed(machine, path))
        return;
    if (exists || stat(folder, &leftover.folder) != 0) {
        machine->left_lasting_change = true;
        return;
    }
    leftover.path = g_strdup(path);
    g_ptr_array_add(machine->leftovers, g_memdup2(&leftover, sizeof leftover));
}

/* Removing a file does not give its number back, so only new namespaces show the same one again. */
void leftovers_note_inode(struct machine *machine)
{
    machine->saw_new_inode |= machine->made_files;
    machine->left_lasting_change |= machine->made_files;
}

/* A closed TCP connection lingers, and root can change the network through other families. */
static bool vanishes(struct thread *thread)
{
    const struct call *call = &thread->call;
    sa_family_t family = AF_UNSPEC;

    if (call->number != SYS_bind && call->number != SYS_connect)
        return call->number == SYS_flock;
    memory_read(memory_of(thread), argument(call, 2), &family, sizeof family);
    return family == AF_UNIX ||
           (call->number == SYS_bind &&
            (family == AF_INET || family == AF_INET6 || (family == AF_NETLINK && geteuid() != 0)));
}

void leftovers_note_call(struct machine *machine, struct thread *thread, const struct syscall *row)
{
    if ((row->flags & CALL_OUTSIDE) && !row->changes[0].folder && !row->changes[0].path)
        machine->left_lasting_change |= !vanishes(thread);
}

static bool take_back(const struct machine *machine, const struct leftover *leftover)
{
    const struct timespec times[] = {leftover->folder.st_atim, leftover->folder.st_mtim};
    g_autofree char *path = inside(machine, leftover->path);
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;

    path_remove(path);
    if (lstat(path, &status) == 0 || errno != ENOENT || stat(folder, &status) != 0)
        return false;
    return (status.st_mtim.tv_sec == times[1].tv_sec &&
            status.st_mtim.tv_nsec == times[1].tv_nsec) ||
           utimensat(AT_FDCWD, folder, times, 0) == 0;
}

void leftovers_remove(struct machine *machine)
{
    /* After any other change, a folder on the way could be a link that leads to the real files. */
    bool is_clean =
        machine->options.isolation == ISOLATION_NAMESPACES && !machine->left_lasting_change;

    for (size_t i = machine->leftovers->len; is_clean && i-- > 0;)
        is_clean = take_back(machine, machine->leftovers->pdata[i]);
    machine->touched_outside &= !is_clean;
}

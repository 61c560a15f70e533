/*
 * Memory that has a life outside one address space. Shared memory is always a mapped file, even
 * where the file has no name. So a byte of it is known by its file and offset, whichever process
 * touches it, at whatever address, and whether by an instruction or by read() and write().
 */
#include "machine/internal.h"

#include <fcntl.h>
#include <sys/stat.h>

bool machine_may_share(const struct machine *machine)
{
    return machine->shares_memory || machine->touched_outside;
}

bool machine_has_peers(const struct machine *machine, const struct thread *thread)
{
    return thread->process->thread_count > 1 ||
           (machine->shares_memory && machine->processes->len > 1);
}

struct location sharing_locate(const struct machine *machine, const struct thread *thread,
                               uint64_t address)
{
    const GArray *views = machine->shares_memory ? memory_views(memory_of(thread)) : NULL;

    for (size_t i = 0; views && i < views->len; i++) {
        const struct mapping *view = &g_array_index(views, struct mapping, i);

        if (view->shared && view->start <= address && address < view->end)
            return (struct location){.file = view->file,
                                     .offset = address - view->start + view->offset};
    }
    return (struct location){.space = thread->process->memory, .offset = address};
}

void sharing_touch_file(struct machine *machine, struct thread *thread)
{
    const struct call *call = &thread->call;
    const struct syscall *row = syscall_row(call->number);
    g_autofree char *path = NULL;
    struct stat status;

    if (!machine_may_share(machine))
        return;
    if ((row->flags & CALL_OPENS) && (argument(call, row->buffers[0].pointer + 1) & O_TRUNC))
        OBSERVE(machine, access_file, ANY_INODE, true);
    if (!(row->flags & CALL_DESCRIPTOR) || !row->buffers[0].count)
        return;
    path = descriptor_path(thread, argument(call, 1));
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        OBSERVE(machine, access_file, (uint32_t)status.st_ino, row->flags & CALL_SENDS);
}

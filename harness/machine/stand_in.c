/* A pipe that stands in for a modelled descriptor, so that the real kernel can poll and close it.
 */
#include "machine/internal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

bool stand_in_open(struct machine *machine, struct thread *thread, uint64_t flags, const char *what,
                   struct stand_in *stand_in)
{
    int ends[2] = {0};
    uint64_t scratch = call_scratch(thread, ends, sizeof ends);
    struct call call = {SYS_pipe2, .arguments = {scratch, flags}};
    g_autofree char *path = NULL;
    struct stat status = {0};
    int pipe = -1;

    if (!call_really(machine, thread, &call, false))
        return false;
    if (call.result < 0) {
        machine_return(machine, thread, call.result);
        return false;
    }
    memory_read(memory_of(thread), scratch, ends, sizeof ends);
    path = descriptor_path(thread, ends[1]);
    pipe = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (pipe < 0 || fstat(pipe, &status) != 0)
        machine_give_up(machine, "cannot stand in for %s: %s", what, g_strerror(errno));
    *stand_in = (struct stand_in){ends[0], ends[1], pipe, status.st_ino};
    return true;
}

void stand_in_return(struct machine *machine, struct thread *thread,
                     const struct stand_in *stand_in)
{
    struct call call = {SYS_close, .arguments = {stand_in->write_end}};

    if (call_really(machine, thread, &call, false))
        machine_return(machine, thread, stand_in->read_end);
}

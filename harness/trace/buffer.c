#include "trace/internal.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

bool buffer_open(struct buffer *buffer, const char *text, GError **error)
{
    buffer->descriptor = memfd_create("wakecheck", MFD_CLOEXEC);
    if (buffer->descriptor >= 0)
        buffer->path = g_strdup_printf("/proc/%d/fd/%d", getpid(), buffer->descriptor);
    if (buffer->path && dprintf(buffer->descriptor, "%s", text) >= 0)
        return true;
    return harness_fault(error, "cannot make a file in memory: %s", g_strerror(errno));
}

void buffer_close(struct buffer *buffer)
{
    if (buffer->path)
        close(buffer->descriptor);
    g_clear_pointer(&buffer->path, g_free);
}

char *buffer_text(const struct buffer *buffer)
{
    char *text = NULL;

    return g_file_get_contents(buffer->path, &text, NULL, NULL) ? text : g_strdup("");
}

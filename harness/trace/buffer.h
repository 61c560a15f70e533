/* A file in memory that another program can open by name. It leaves nothing behind. */
#ifndef WAKECHECK_TRACE_BUFFER_H
#define WAKECHECK_TRACE_BUFFER_H

#include <glib.h>
#include <stdbool.h>

struct buffer {
    int descriptor;
    char *path;
};

bool buffer_open(struct buffer *buffer, const char *text, GError **error);
void buffer_close(struct buffer *buffer);

/* All that it holds now. */
char *buffer_text(const struct buffer *buffer);

#define SCOPED_BUFFER __attribute__((cleanup(buffer_close))) struct buffer

#endif

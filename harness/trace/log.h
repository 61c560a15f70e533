/* Reads logs as strace writes them, whatever its version and options. Pure: no I/O, no state. */
#ifndef WAKECHECK_TRACE_LOG_H
#define WAKECHECK_TRACE_LOG_H

#include <glib.h>
#include <stdbool.h>

enum entry_kind {
    ENTRY_CALL,
    ENTRY_SIGNAL, /* --- text --- */
    ENTRY_EXIT,   /* +++ text +++ */
    ENTRY_NOTE,   /* # text */
    ENTRY_UNREADABLE,
    ENTRY_OMITTED /* never parsed: what a later step has taken out */
};

/* Times, -y's paths and the like are gone. All strings are printable. */
struct entry {
    enum entry_kind kind;
    unsigned line; /* where it starts, from 1 */
    int thread;    /* 0 if the line names none */
    char *text;    /* a call's name; otherwise all that the line says */
    char **arguments;
    char *result; /* NULL if the call never finished */
    int woken_by; /* never parsed: the signal that was sent while this call slept, or 0 */
};

/* Gives an array of struct entry *. A resumed call is one entry, in the place where it began. */
GPtrArray *log_parse(const char *text, size_t size);

/* Makes the entry one of another kind, and takes over `text`. */
void entry_rewrite(struct entry *entry, enum entry_kind kind, char *text);

/* A call's argument, or "" if it has too few. */
const char *entry_argument(const struct entry *entry, unsigned index);

bool entry_is_call(const struct entry *entry, const char *const *names);
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether the entry is a call that makes a thread or a process. */
bool entry_is_clone(const struct entry *entry);

/* Whether any argument holds this text. */
bool entry_mentions(const struct entry *entry, const char *text);

/* A strace number in decimal or hexadecimal at the start of `text`, or -1. */
gint64 log_number(const char *text);

#endif

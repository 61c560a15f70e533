#include "trace/internal.h"

#include <signal.h>
#include <string.h>

#define UNKNOWN_CALL "syscall_"

int marks_operation(const struct entry *entry)
{
    bool is_mark = entry->kind == ENTRY_CALL && g_str_has_prefix(entry->text, UNKNOWN_CALL) &&
                   log_number(entry->text + strlen(UNKNOWN_CALL)) == MARK_SYSCALL;

    return is_mark ? (int)marks_operand(entry, 0) : -1;
}

gint64 marks_operand(const struct entry *entry, unsigned index)
{
    return log_number(entry_argument(entry, index));
}

int marks_find(const GPtrArray *entries, enum mark operation)
{
    for (guint i = 0; i < entries->len; i++)
        if (marks_operation(entries->pdata[i]) == (int)operation)
            return (int)i;
    return -1;
}

struct watcher {
    gint64 source;
    gint64 cause;
};

static char *watcher_name(const struct watcher *watchers, gint64 number)
{
    const struct watcher *watcher = &watchers[number];
    bool is_signal =
        watcher->source == MARK_SOURCE_SIGNAL || watcher->source == MARK_SOURCE_COUNTED_SIGNAL;

    return is_signal && watcher->cause > 0 && watcher->cause < NSIG
               ? spelling_of_signal((int)watcher->cause)
               : g_strdup_printf("watcher %d", (int)number);
}

/* What a reader should be told of this mark, or NULL. */
static char *note_for(const struct entry *mark, struct watcher *watchers)
{
    int operation = marks_operation(mark);
    gint64 number = marks_operand(mark, 1);

    if (operation == MARK_FAULT)
        return g_strdup("the scenario finds a promise broken");
    if (operation == MARK_END)
        return g_strdup("the scenario ends");
    if (number < 0 || number >= MARK_WATCHERS)
        return NULL;
    if (operation == MARK_WATCHING)
        watchers[number] = (struct watcher){marks_operand(mark, 2), 0};
    if (operation == MARK_WATCHED)
        watchers[number].cause = marks_operand(mark, 2);

    g_autofree char *name = watcher_name(watchers, number);
    if (operation == MARK_OWE)
        return g_strdup_printf("an event for %s is sent", name);
    if (operation == MARK_ENTER && marks_operand(mark, 2) > 1)
        return g_strdup_printf("callback for %s starts, count %d", name,
                               (int)marks_operand(mark, 2));
    if (operation == MARK_ENTER || operation == MARK_LEAVE)
        return g_strdup_printf("callback for %s %s", name,
                               operation == MARK_ENTER ? "starts" : "returns");
    return NULL;
}

void marks_annotate(GPtrArray *entries)
{
    struct watcher watchers[MARK_WATCHERS] = {0};
    int begin = marks_find(entries, MARK_BEGIN);

    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];

        if ((int)i < begin)
            entry_rewrite(entry, ENTRY_OMITTED, NULL);
        if (marks_operation(entry) >= 0) {
            char *note = note_for(entry, watchers);
            entry_rewrite(entry, note ? ENTRY_NOTE : ENTRY_OMITTED, note);
        }
    }
}

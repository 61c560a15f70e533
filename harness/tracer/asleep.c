#include "tracer/asleep.h"

#include <glib.h>
#include <string.h>

static char *read_task_file(const char *tasks, const char *thread, const char *name)
{
    g_autofree char *path = g_build_filename(tasks, thread, name, NULL);
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/*
 * Each thread's count of context switches, or NULL unless all sleep. State S alone is too little,
 * since a thread takes it before its last look for work; "syscall" says "running" until it has
 * left its CPU.
 */
static char *sleeping_threads(const char *tasks)
{
    g_autoptr(GDir) listing = g_dir_open(tasks, 0, NULL);
    g_autoptr(GString) counts = g_string_new(NULL);

    for (const char *thread; listing && (thread = g_dir_read_name(listing));) {
        g_autofree char *call = read_task_file(tasks, thread, "syscall");
        g_autofree char *status = read_task_file(tasks, thread, "status");
        const char *switches = strstr(status, "\nvoluntary_ctxt_switches:");

        if (!switches || !strstr(status, "\nState:\tS") || g_str_has_prefix(call, "running"))
            return NULL;
        g_string_append_printf(counts, "%s%.*s ", thread, (int)strcspn(switches + 1, "\n"),
                               switches + 1);
    }
    return counts->len > 0 ? g_strdup(counts->str) : NULL;
}

/* Threads are read one by one. Equal counts show that none woke between the two readings. */
bool process_is_asleep(pid_t process)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", process);
    g_autofree char *first = sleeping_threads(tasks);
    g_autofree char *second = first ? sleeping_threads(tasks) : NULL;

    return second && strcmp(first, second) == 0;
}

bool thread_is_asleep(pid_t tid)
{
    g_autofree char *name = g_strdup_printf("%d", tid);
    g_autofree char *call = read_task_file("/proc", name, "syscall");
    g_autofree char *status = read_task_file("/proc", name, "status");

    return !g_str_has_prefix(call, "running") && strstr(status, "\nState:\tS");
}

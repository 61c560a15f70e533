/* /proc shows the subject the ids that it knows, in paths, links, listings and files. */
#include "machine/internal.h"

#include <dirent.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef pid_t translation(const struct machine *machine, pid_t id);

/* Translates those of the words, from `first` to `last`, that are numbers. */
static char *translate(const struct machine *machine, const char *text, const char *separator,
                       translation *change, size_t first, size_t last)
{
    g_auto(GStrv) words = g_strsplit(text, separator, -1);

    for (size_t i = 0; words[i] && i <= last; i++) {
        gint64 id = 0;

        if (i >= first && words[i][0] != '0' &&
            g_ascii_string_to_signed(words[i], 10, 1, INT32_MAX, &id, NULL)) {
            g_free(words[i]);
            words[i] = g_strdup_printf("%d", change(machine, (pid_t)id));
        }
    }
    return g_strjoinv(separator, words);
}

/* In /proc/1/fd/1, the second number is no id. */
static char *disguise_path(const struct machine *machine, const char *path)
{
    size_t first = g_str_has_prefix(path, "/proc/") ? 2 : 0;

    return translate(machine, path, "/", identity_of, first,
                     strstr(path, "/task/") ? first + 2 : first);
}

static bool starts_in_proc(const struct thread *thread, const struct call *call, unsigned at)
{
    g_autofree char *folder = at > 1 ? descriptor_target(thread, (int)argument(call, 1)) : NULL;
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", thread->tracee.cpu.tid);

    if (!folder)
        folder = g_file_read_link(link, NULL);
    return folder && (g_str_equal(folder, "/proc") || g_str_has_prefix(folder, "/proc/"));
}

bool procfs_is_named(struct thread *thread, unsigned at)
{
    g_autofree char *path = memory_string(memory_of(thread), argument(&thread->call, at));

    if (path[0] != '/')
        return starts_in_proc(thread, &thread->call, at);
    return path_is_within(path, "/proc") || path_is_within(path, "/dev/fd") ||
           g_str_has_prefix(path, "/dev/std");
}

static bool shows_ids(const char *path)
{
    static const char *const names[] = {"stat", "status", "children", "locks", NULL};
    const char *slash = strrchr(path, '/');

    return g_strv_contains(names, slash ? slash + 1 : path) || strstr(path, "fdinfo");
}

static bool shows_statistics(const char *path)
{
    static const char *const names[] = {"stat",         "statm",  "status",  "smaps",
                                        "smaps_rollup", "io",     "meminfo", "cpuinfo",
                                        "loadavg",      "uptime", NULL};
    const char *slash = strrchr(path, '/');

    return g_strv_contains(names, slash ? slash + 1 : path);
}

/* The parent has an entry too, though no call may act on it. */
static pid_t resolve_entry(const struct machine *machine, pid_t identity)
{
    return identity == PARENT_IDENTITY ? getpid() : identity_resolve(machine, identity);
}

void procfs_resolve_path(const struct machine *machine, struct thread *thread, struct call *call,
                         unsigned at)
{
    g_autofree char *path = memory_string(memory_of(thread), argument(call, at));
    g_autofree char *real = NULL;

    thread->process->reads_proc |= shows_ids(path) || shows_statistics(path);
    if (path[0] == '/' && !g_str_has_prefix(path, "/proc/"))
        return;
    real = translate(machine, path, "/", resolve_entry, 0, SIZE_MAX);
    if (!g_str_equal(real, path) && (path[0] == '/' || starts_in_proc(thread, call, at)))
        call->arguments[at - 1] = call_scratch(thread, real, strlen(real) + 1);
}

void model_readlink(struct machine *machine, struct thread *thread)
{
    const struct syscall *row = syscall_row(thread->call.number);
    struct call call = thread->call;
    uint64_t buffer = argument(&call, row->buffers[1].pointer);
    g_autofree char *path = memory_string(memory_of(thread), call_buffer(&call, PATH));
    g_autofree char *target = NULL;
    g_autofree char *shown = NULL;

    if (!call_really(machine, thread, &call, false))
        return;
    target = g_malloc0(MAX(call.result, 0) + 1);
    memory_read(memory_of(thread), buffer, target, MAX(call.result, 0));
    if (call.result > 0 &&
        (g_str_has_prefix(path, "/proc/")
             ? g_str_has_suffix(path, "self") || g_str_has_prefix(target, "/proc/")
             : g_str_has_suffix(path, "self") && path[0] != '/' &&
                   starts_in_proc(thread, &call, row->buffers[0].pointer))) {
        shown = disguise_path(machine, target);
        call.result = (long)MIN(strlen(shown), (uint32_t)argument(&call, row->buffers[1].count));
        call_write(machine, thread, buffer, shown, call.result);
    }
    machine_return(machine, thread, call.result);
}

/* Gives the new position, or a negative number. */
static long seek(struct machine *machine, struct thread *thread, long offset, int whence)
{
    struct call call = {SYS_lseek, .arguments = {thread->call.arguments[0], offset, whence}};

    return call_really(machine, thread, &call, false) ? call.result : -EIO;
}

static void append_entry(const struct machine *machine, GByteArray *entries, struct dirent64 *entry)
{
    g_autofree char *name = disguise_path(machine, entry->d_name);

    if (!g_str_equal(name, entry->d_name))
        entry->d_ino = g_ascii_strtoull(name, NULL, 10);
    memset(entry->d_name, 0, sizeof entry->d_name);
    g_strlcpy(entry->d_name, name, sizeof entry->d_name);
    entry->d_reclen = (offsetof(struct dirent64, d_name) + strlen(name) + 8) & ~7U;
    g_byte_array_append(entries, (const uint8_t *)entry, entry->d_reclen);
}

/* The names may grow, so entries that no longer fit are left for the next call. */
void model_getdents(struct machine *machine, struct thread *thread)
{
    struct call call = thread->call;
    g_autofree char *folder = descriptor_target(thread, (int)call.arguments[0]);
    g_autoptr(GByteArray) entries = g_byte_array_new();
    long next = 0;

    if (folder && !path_is_within(folder, "/proc"))
        leftovers_note_inode(machine);
    if (!folder ||
        !(g_str_equal(folder, "/proc") || g_pattern_match_simple("/proc/*/task", folder))) {
        call_through(machine, thread, call);
        return;
    }
    if (!call_really(machine, thread, &call, false))
        return;
    for (long at = 0; at < call.result;) {
        struct dirent64 entry = {0};
        size_t before = entries->len;

        memory_read(memory_of(thread), call.arguments[1] + at, &entry,
                    MIN(sizeof entry, (size_t)(call.result - at)));
        at += entry.d_reclen;
        if (!machine->origin || g_ascii_strtoll(entry.d_name, NULL, 10) != machine->origin)
            append_entry(machine, entries, &entry);
        if (entries->len > (uint32_t)call.arguments[2]) {
            g_byte_array_set_size(entries, before);
            seek(machine, thread, next, SEEK_SET);
            break;
        }
        next = entry.d_off;
    }
    if (entries->len > 0)
        call_write(machine, thread, call.arguments[1], entries->data, entries->len);
    if (thread->state != THREAD_GONE)
        machine_return(machine, thread, call.result > 0 ? (long)entries->len : call.result);
}

/* To the kernel, every thread of the run is stopped by its tracer. NULL for any other. */
static const char *state_of(const struct machine *machine, const char *path)
{
    const char *task = strstr(path, "/task/");
    const char *id = task ? task + strlen("/task/") : path + strlen("/proc/");
    const struct thread *thread = thread_find(machine, (pid_t)g_ascii_strtoll(id, NULL, 10));

    if (!thread || thread->state == THREAD_GONE)
        return NULL;
    if (thread->process->is_stopped)
        return "T (stopped)";
    return thread->state == THREAD_RUNNABLE || thread->state == THREAD_PARKED ? "R (running)"
                                                                              : "S (sleeping)";
}

/* "pid (name) state parent group session terminal foreground ...". A name may hold spaces. */
static char *disguise_stat(const struct machine *machine, const char *line, const char *state)
{
    const char *end = strrchr(line, ')');
    g_autofree char *head = g_strndup(line, end - line);
    g_autofree char *own = translate(machine, head, " ", identity_of, 0, 0);
    g_autofree char *kin = translate(machine, end, " ", identity_of, 2, 4);
    g_autofree char *tail = translate(machine, kin, " ", identity_of, 6, 6);

    if (state)
        tail[strlen(") ")] = state[0];
    return g_strconcat(own, tail, NULL);
}

/* The holder is the only plain number before "major:minor:inode". */
static char *disguise_lock(const struct machine *machine, const char *line)
{
    const char *inode = strrchr(line, ':');
    g_autofree char *head = g_strndup(line, inode ? inode - line : 0);
    g_autofree char *shown = translate(machine, head, " ", identity_of, 0, SIZE_MAX);

    return g_strconcat(shown, inode, NULL);
}

static char *disguise_line(const struct machine *machine, const char *path, const char *line)
{
    static const char *const keys[] = {
        "Tgid:", "Pid:", "PPid:", "NStgid:", "NSpid:", "NSpgid:", "NSsid:"};
    const char *state = state_of(machine, path);

    if (g_str_has_suffix(path, "/stat") && strstr(line, ") "))
        return disguise_stat(machine, line, state);
    if (g_str_has_suffix(path, "/children"))
        return translate(machine, line, " ", identity_of, 0, SIZE_MAX);
    if (g_str_has_suffix(path, "/locks") || g_str_has_prefix(line, "lock:"))
        return disguise_lock(machine, line);
    if (state && g_str_has_prefix(line, "State:"))
        return g_strconcat("State:\t", state, NULL);
    if (state && g_str_has_prefix(line, "TracerPid:"))
        return g_strdup("TracerPid:\t0");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_has_prefix(line, keys[i]))
            return translate(machine, line, "\t", identity_of, 1, SIZE_MAX);
    return g_strdup(line);
}

/*
 * The statistics of the machine, of the reader and of the first process read in every run as they
 * did at first. Gives the name under which such a file's text is kept, or NULL for another file.
 */
static char *statistics_key(const struct machine *machine, const struct thread *thread,
                            const char *path)
{
    g_autofree char *shown = disguise_path(machine, path);
    pid_t owner = (pid_t)g_ascii_strtoll(shown + strlen("/proc/"), NULL, 10);

    if (!machine->options.statistics || !shows_statistics(path) || strstr(path, "/task/") ||
        (owner && owner != FIRST_IDENTITY && owner != identity_of(machine, thread->process->pid)))
        return NULL;
    return g_strdup_printf("%d %s", thread->process->number, shown);
}

static char *disguise_text(const struct machine *machine, const char *path, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_autofree char *real = *line;

        *line = disguise_line(machine, path, real);
    }
    return g_strjoinv("\n", lines);
}

/* The whole of the file that the thread's call reads, or NULL if the kernel may answer. */
static char *shown_text(const struct machine *machine, const struct thread *thread)
{
    g_autofree char *path = descriptor_target(thread, (int)thread->call.arguments[0]);
    g_autofree char *key = NULL;
    g_autofree char *text = NULL;
    const char *kept = NULL;
    char *shown = NULL;

    if (!path || !g_str_has_prefix(path, "/proc/"))
        return NULL;
    key = statistics_key(machine, thread, path);
    kept = key ? g_hash_table_lookup(machine->options.statistics, key) : NULL;
    /* Its ids are disguised already, but the state of the process may have changed. */
    if (kept)
        return disguise_text(machine, path, kept);
    if ((!key && !shows_ids(path)) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    shown = disguise_text(machine, path, text);
    if (key)
        g_hash_table_insert(machine->options.statistics, g_steal_pointer(&key), g_strdup(shown));
    return shown;
}

/* The text changes its length, so the file's real position is made to count in the new text. */
bool procfs_read(struct machine *machine, struct thread *thread)
{
    const struct call *call = &thread->call;
    g_autofree char *text = NULL;
    size_t size = 0;
    long at = 0;

    if (call->number != SYS_read && call->number != SYS_pread64)
        return false;
    text = shown_text(machine, thread);
    if (!text)
        return false;
    at = call->number == SYS_read ? seek(machine, thread, 0, SEEK_CUR) : (long)call->arguments[3];
    if (at < 0)
        return thread->state == THREAD_GONE;
    at = MIN(at, (long)strlen(text));
    size = MIN(strlen(text + at), call->arguments[2]);
    if (call->number == SYS_read && seek(machine, thread, at + (long)size, SEEK_SET) < 0)
        return thread->state == THREAD_GONE;
    machine_return(machine, thread,
                   call_write(machine, thread, call->arguments[1], text + at, size) ? (long)size
                                                                                    : -EFAULT);
    return true;
}

pid_t procfs_pidfd_target(const struct thread *thread, int descriptor)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/fdinfo/%d", thread->tracee.cpu.tid, descriptor);
    g_autofree char *folder = descriptor_target(thread, descriptor);
    g_autofree char *text = NULL;
    const char *field =
        g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, "\nPid:") : NULL;
    gint64 pid = 0;

    if (field)
        return (pid_t)g_ascii_strtoll(field + strlen("\nPid:"), NULL, 10);
    /* A process's folder serves as a pidfd too. */
    if (folder && g_str_has_prefix(folder, "/proc/"))
        g_ascii_string_to_signed(folder + strlen("/proc/"), 10, 1, INT32_MAX, &pid, NULL);
    return (pid_t)pid;
}

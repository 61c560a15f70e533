/* The table maps a descriptor's number, and an epoll set with a datum, to an interned role. */
#include "trace/internal.h"

/* Calls that open descriptors. With a second role, the two are stored through an argument. */
static const struct opener {
    const char *calls;
    const char *role;
    const char *second_role;
    unsigned argument;
} openers[] = {
    {"^epoll_create", "epoll", NULL, 0},
    {"^eventfd", "eventfd", NULL, 0},
    {"^signalfd", "signalfd", NULL, 0},
    {"^timerfd_create$", "timerfd", NULL, 0},
    {"^pidfd_open$", "pidfd", NULL, 0},
    {"^inotify_init", "inotify", NULL, 0},
    {"^io_uring_setup$", "io_uring", NULL, 0},
    {"^(?:open|openat2?|creat|memfd_create)$", "file", NULL, 0},
    {"^(?:socket|accept4?)$", "socket", NULL, 0},
    {"^pipe2?$", "pipe-read", "pipe-write", 0},
    {"^socketpair$", "socket", "socket", 3},
};

#define TAKES_DESCRIPTOR                                                                           \
    "^(?:p?(?:read|write)(?:v2?|64)?|close|dup[23]?|fcntl|ioctl|lseek|flock|f(?:data)?sync|"       \
    "f(?:stat|statfs|truncate|chmod|chown|chdir|advise64)|getdents(?:64)?|\\w+at2?|statx|"         \
    "epoll_(?:ctl|p?wait2?)|signalfd4?|timerfd_[gs]ettime|inotify_\\w+_watch|pidfd_send_signal|"   \
    "io_uring_enter|accept4?|bind|listen|connect|shutdown|[gs]etsockopt|get(?:sock|peer)name|"     \
    "send\\w*|recv\\w*)$"

static void set_role(GHashTable *roles, const char *key, const char *role)
{
    g_hash_table_insert(roles, g_strdup(key), (char *)g_intern_string(role));
}

/* A role in use is a key too, which makes the next free name quick to find. */
static const char *open_role(GHashTable *roles, const char *number, const char *kind)
{
    g_autofree char *role = g_strdup(kind);

    for (int count = 2; g_hash_table_contains(roles, role); count++) {
        g_free(role);
        role = g_strdup_printf("%s-%d", kind, count);
    }
    set_role(roles, role, role);
    set_role(roles, number, role);
    return g_intern_string(role);
}

static void close_role(GHashTable *roles, const char *number)
{
    const char *role = g_hash_table_lookup(roles, number);

    if (role)
        g_hash_table_remove(roles, role);
    g_hash_table_remove(roles, number);
}

static bool is_descriptor(const char *text)
{
    return text && pattern_test("^\\d+$", text);
}

/* One that was open before the log began is just "fd". */
static const char *role_of(GHashTable *roles, const char *number)
{
    const char *role = g_hash_table_lookup(roles, number);

    return role ? role : open_role(roles, number, "fd");
}

static void copy_role(void *key, void *role, void *roles)
{
    set_role(roles, key, role);
}

GHashTable *roles_new(GHashTable *parent)
{
    GHashTable *roles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    if (parent) {
        g_hash_table_foreach(parent, copy_role, roles);
    } else {
        open_role(roles, "0", "stdin");
        open_role(roles, "1", "stdout");
        open_role(roles, "2", "stderr");
    }
    return roles;
}

static gboolean append_role(const GMatchInfo *match, GString *out, void *roles)
{
    g_autofree char *number = g_match_info_fetch(match, 0);

    g_string_append(out, role_of(roles, number));
    return FALSE;
}

static void rename_matches(GHashTable *roles, char **text, const char *pattern)
{
    g_autofree char *before = *text;

    if (before)
        *text = pattern_rewrite(pattern, before, append_role, roles);
}

static void rename_argument(GHashTable *roles, struct entry *call, unsigned index,
                            const char *pattern)
{
    if (*entry_argument(call, index))
        rename_matches(roles, &call->arguments[index], pattern);
}

static void rename_used(GHashTable *roles, struct entry *call)
{
    static const char whole[] = "^\\d+$";
    static const char in_set[] = "(?<=[[ ])\\d+(?=[] ])";
    static const char in_field[] = "(?<=\\bfd=)\\d+";

    if (pattern_test(TAKES_DESCRIPTOR, call->text))
        rename_argument(roles, call, 0, whole);
    if (entry_is_call(call, NAMES("epoll_ctl")))
        rename_argument(roles, call, 2, whole);
    if (entry_is_call(call, NAMES("poll", "ppoll"))) {
        rename_argument(roles, call, 0, in_field);
        rename_matches(roles, &call->result, in_field);
    }
    if (entry_is_call(call, NAMES("select", "pselect6"))) {
        for (unsigned index = 1; index <= 3; index++)
            rename_argument(roles, call, index, in_set);
        rename_matches(roles, &call->result, in_set);
    }
}

static void note_opened(GHashTable *roles, struct entry *call, const struct opener *opener)
{
    g_auto(GStrv) pair =
        pattern_match("^\\[(\\d+), (\\d+)\\]$", entry_argument(call, opener->argument));

    if (opener->second_role && pair) {
        open_role(roles, pair[1], opener->role);
        open_role(roles, pair[2], opener->second_role);
        rename_argument(roles, call, opener->argument, "\\d+");
    } else if (!opener->second_role) {
        close_role(roles, call->result);
        open_role(roles, call->result, opener->role);
        rename_matches(roles, &call->result, "^\\d+$");
    }
}

static void note_copied(GHashTable *roles, struct entry *call)
{
    g_autofree char *kind = pattern_replace("-\\d+$", entry_argument(call, 0), "");

    if (log_number(call->result) > 2) {
        close_role(roles, call->result);
        open_role(roles, call->result, kind);
    }
    if (entry_is_call(call, NAMES("dup2", "dup3")))
        rename_argument(roles, call, 1, "^\\d+$");
    rename_matches(roles, &call->result, "^\\d+$");
}

/* A signalfd record starts with the signal's number, and goes on with ids. */
static void name_signal_read(struct entry *call)
{
    const char *bytes = entry_argument(call, 1);

    if (!g_str_has_prefix(entry_argument(call, 0), "signalfd") ||
        !pattern_test("^\"(?:[^\\\\]|\\\\.)", bytes))
        return;
    g_autofree char *start = pattern_replace("^\"([^\\\\]|\\\\[0-7]{1,3}|\\\\.).*", bytes, "\\1");
    g_autofree char *raw = g_strcompress(start);
    g_autofree char *name = spelling_of_signal((unsigned char)raw[0]);
    g_free(call->arguments[1]);
    call->arguments[1] = g_strdup_printf("{ssi_signo=%s, ...}", name);
}

void roles_apply(GHashTable *roles, struct entry *call)
{
    g_autofree char *first = g_strdup(entry_argument(call, 0));

    rename_used(roles, call);
    if (entry_is_call(call, NAMES("close")) && is_descriptor(first))
        close_role(roles, first);
    if (!is_descriptor(call->result))
        return;
    if (entry_is_call(call, NAMES("read")))
        name_signal_read(call);
    if (entry_is_call(call, NAMES("dup", "dup2", "dup3")) ||
        (entry_is_call(call, NAMES("fcntl")) && entry_mentions(call, "F_DUPFD")))
        note_copied(roles, call);
    for (size_t i = 0; i < G_N_ELEMENTS(openers); i++)
        if (pattern_test(openers[i].calls, call->text))
            note_opened(roles, call, &openers[i]);
}

struct events {
    GHashTable *roles;
    const struct entry *call;
};

static gboolean append_event_role(const GMatchInfo *match, GString *out, void *data)
{
    const struct events *events = data;
    g_autofree char *datum = g_match_info_fetch(match, 0);
    g_autofree char *key = g_strconcat(entry_argument(events->call, 0), " ", datum, NULL);

    if (entry_is_call(events->call, NAMES("epoll_ctl")))
        set_role(events->roles, key, entry_argument(events->call, 2));

    const char *role = g_hash_table_lookup(events->roles, key);
    g_string_append_printf(out, "data=%s", role ? role : "...");
    return FALSE;
}

char *roles_name_events(GHashTable *roles, const struct entry *call, const char *text)
{
    if (!g_str_has_prefix(call->text, "epoll_"))
        return g_strdup(text);
    return pattern_rewrite("data=\\d\\w*", text, append_event_role, &(struct events){roles, call});
}

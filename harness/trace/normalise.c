#include "trace/internal.h"

struct task {
    char *name; /* "self", "thread-2", "child-1" */
    GHashTable *roles;
    bool loading;
};

struct tasks {
    GHashTable *by_id;
    GPtrArray *all; /* the first is the one that was traced */
    int threads;
    int children;
    bool first_has_id;
};

static void free_task(void *data)
{
    struct task *task = data;

    g_free(task->name);
    g_hash_table_unref(task->roles);
    g_free(task);
}

static struct task *add_task(struct tasks *tasks, int id, char *name, GHashTable *roles)
{
    struct task *task = g_new0(struct task, 1);

    task->name = name;
    task->roles = roles;
    g_ptr_array_add(tasks->all, task);
    g_hash_table_insert(tasks->by_id, GINT_TO_POINTER(id), task);
    return task;
}

/*
 * A clone stands before its child's lines, so an id that is new here is the first task's own. Once
 * that is known, it is a thread that was running when strace attached.
 */
static struct task *find_task(struct tasks *tasks, int id)
{
    struct task *task = g_hash_table_lookup(tasks->by_id, GINT_TO_POINTER(id));
    struct task *first = tasks->all->pdata[0];

    if (task)
        return task;
    if (tasks->first_has_id)
        return add_task(tasks, id, g_strdup_printf("thread-%d", ++tasks->threads),
                        g_hash_table_ref(first->roles));
    tasks->first_has_id = true;
    g_hash_table_insert(tasks->by_id, GINT_TO_POINTER(id), first);
    return first;
}

static void note_clone(struct tasks *tasks, const struct task *parent, const struct entry *call)
{
    bool is_thread = entry_mentions(call, "CLONE_THREAD");
    char *name = is_thread ? g_strdup_printf("thread-%d", ++tasks->threads)
                           : g_strdup_printf("child-%d", ++tasks->children);

    add_task(tasks, (int)log_number(call->result), name,
             entry_mentions(call, "CLONE_FILES") ? g_hash_table_ref(parent->roles)
                                                 : roles_new(parent->roles));
}

static gboolean append_task_name(const GMatchInfo *match, GString *out, void *data)
{
    const struct tasks *tasks = data;
    g_autofree char *id = g_match_info_fetch(match, 0);
    const struct task *task = g_hash_table_lookup(tasks->by_id, GINT_TO_POINTER(log_number(id)));

    g_string_append(out, task ? task->name : "pid");
    return FALSE;
}

/* Process and thread ids, in the places where calls take and give them. */
static char *name_tasks(struct tasks *tasks, const char *call)
{
    static const char ids[] =
        "^(?:kill|tkill|tgkill|rt_(?:tg)?sigqueueinfo|wait4|waitpid|pidfd_open)\\(-?\\K[1-9]\\d*|"
        "^waitid\\(P_PID, \\K\\d+|"
        "^(?:clone3?|v?fork|getp?pid|gettid|wait4|waitpid|set_tid_address)\\(.* = \\K[1-9]\\d*$";
    static const char second_ids[] = "^(?:tgkill|rt_tgsigqueueinfo)\\([^,]*, \\K\\d+|"
                                     "^wait(?:4|pid)\\(.* = \\K[1-9]\\d*$";
    g_autofree char *half = pattern_rewrite(ids, call, append_task_name, tasks);

    return pattern_rewrite(second_ids, half, append_task_name, tasks);
}

static void append_call(GString *out, struct tasks *tasks, struct task *task, struct entry *call)
{
    if (entry_is_clone(call) && log_number(call->result) > 0)
        note_clone(tasks, task, call);
    if (entry_is_call(call, NAMES("getpid", "gettid")) && call->thread == 0 &&
        !tasks->first_has_id && log_number(call->result) > 0)
        find_task(tasks, (int)log_number(call->result));
    roles_apply(task->roles, call);

    g_autofree char *arguments = g_strjoinv(", ", call->arguments);
    bool returned = call->result && !g_str_equal(call->result, "?");
    g_autofree char *whole =
        returned || g_str_has_prefix(call->text, "exit")
            ? g_strdup_printf("%s(%s) = %s", call->text, arguments, returned ? call->result : "?")
            : g_strdup_printf("%s(%s%s...) = ?", call->text, arguments, *arguments ? ", " : "");
    g_autofree char *unified = spelling_unify(whole);
    g_autofree char *with_events = roles_name_events(task->roles, call, unified);
    g_autofree char *with_tasks = name_tasks(tasks, with_events);
    g_autofree char *general = spelling_generalise(with_tasks);
    g_string_append_printf(out, "%s\n", general);
}

static void append_entry(GString *out, struct tasks *tasks, struct entry *entry)
{
    if (entry->kind == ENTRY_OMITTED)
        return;
    if (entry->kind == ENTRY_UNREADABLE) {
        g_string_append_printf(out, "? line %u: %s\n", entry->line, entry->text);
        return;
    }

    struct task *task = find_task(tasks, entry->thread);
    if (entry->kind == ENTRY_CALL && noise_is_call(entry, &task->loading))
        return;
    if (entry->woken_by) {
        g_autofree char *name = spelling_of_signal(entry->woken_by);
        g_string_append_printf(out, "# %s is sent while the next call sleeps\n", name);
    }
    if (task != tasks->all->pdata[0])
        g_string_append_printf(out, "[%s] ", task->name);

    if (entry->kind == ENTRY_CALL) {
        append_call(out, tasks, task, entry);
    } else if (entry->kind == ENTRY_SIGNAL) {
        g_autofree char *name = pattern_replace(" [{(@].*", entry->text, "");
        g_string_append_printf(out, "--- %s ---\n", name);
    } else {
        g_string_append_printf(out, entry->kind == ENTRY_EXIT ? "+++ %s +++\n" : "# %s\n",
                               entry->text);
    }
}

char *normalise(GPtrArray *entries)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_task);
    struct tasks tasks = {.by_id = by_id, .all = all, .threads = 1};
    GString *out = g_string_new(NULL);

    add_task(&tasks, 0, g_strdup("self"), roles_new(NULL));
    marks_annotate(entries);
    for (guint i = 0; i < entries->len; i++)
        append_entry(out, &tasks, entries->pdata[i]);
    return g_string_free(out, FALSE);
}

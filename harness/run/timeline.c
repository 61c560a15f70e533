/* A run's events in words, as the rows that docs/results.md describes. */
#include "machine/kernel.h"

#include <string.h>
#include <sys/wait.h>

/* Rows kept around the start and each timed event, and before the end. */
enum {
    CONTEXT = 12,
    TAIL = 40
};

struct timeline {
    GArray *rows;
    size_t kept;   /* the rows before this one stay */
    size_t credit; /* and so many to come */
    bool gap;      /* row `kept` stands for dropped ones */
    uint64_t in_play;
};

struct timeline *narrator_new(void)
{
    struct timeline *timeline = g_new0(struct timeline, 1);

    timeline->rows = timeline_new();
    timeline->credit = CONTEXT;
    return timeline;
}

GArray *timeline_finish(struct timeline *timeline)
{
    GArray *rows = timeline->rows;

    g_free(timeline);
    return rows;
}

char *thread_name(const struct thread *thread)
{
    if (thread->tracee.cpu.tid != thread->process->pid)
        return g_strdup_printf("thread %d", thread->number + 1);
    return thread->number ? g_strdup_printf("process %d", thread->process->number + 1)
                          : g_strdup("the loop");
}

static char *lane_of(const struct thread *thread)
{
    g_autofree char *name = thread ? thread_name(thread) : NULL;

    if (!thread)
        return g_strdup("kernel");
    if (thread->number == 0)
        return g_strdup(thread->handler_count ? "handler" : "loop");
    return g_strconcat(name, thread->handler_count ? " handler" : "", NULL);
}

static char **owed_names(const struct run *run)
{
    g_autoptr(GPtrArray) owed = judge_owed_names(run->result.judge, run->now);
    char **names = g_new0(char *, owed->len + 1);

    for (size_t i = 0; i < owed->len; i++)
        names[i] = g_strdup(owed->pdata[i]);
    return names;
}

static void keep(struct timeline *timeline, struct row row, bool important)
{
    g_array_append_val(timeline->rows, row);
    if (important || timeline->credit > 0) {
        timeline->credit = important ? CONTEXT : timeline->credit - 1;
        timeline->kept = timeline->rows->len;
        timeline->gap = false;
    } else if (timeline->rows->len - timeline->kept > TAIL) {
        g_array_remove_index(timeline->rows, timeline->kept + timeline->gap);
        if (!timeline->gap)
            g_array_insert_vals(timeline->rows, timeline->kept,
                                &(struct row){g_strdup("kernel"), g_strdup("..."), ROLE_GAP,
                                              .owed = g_new0(char *, 1)},
                                1);
        timeline->gap = true;
    }
}

void timeline_highlight(struct run *run)
{
    if (run->timeline && run->program)
        run->timeline->credit = TAIL;
}

void timeline_add(struct run *run, struct thread *thread, const char *role, const char *format, ...)
{
    struct timeline *timeline = run->timeline;
    struct thread *shown = thread ? thread : run->current;
    g_autofree char *lane = NULL;
    g_autofree char *text = NULL;
    uint64_t mask = shown->state == THREAD_IN_KERNEL ? shown->sleep.mask : shown->mask;
    va_list arguments;

    if (!timeline || (run->program && !run->sweeping && strcmp(role, "step") == 0))
        return;
    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lane = lane_of(thread);
    timeline->in_play |= shown->process->offers;
    keep(timeline,
         (struct row){
             g_steal_pointer(&lane), g_steal_pointer(&text),
             strcmp(role, "step") == 0 ? ROLE_STEP
                                       : (strcmp(role, "timed") == 0 ? ROLE_TIMED : ROLE_FAULT),
             mask & timeline->in_play,
             shown->state == THREAD_GONE ? 0 : tracee_pending(&shown->tracee), owed_names(run)},
         strcmp(role, "step") != 0);
}

static void observe_mark(struct run *run, struct thread *thread, const struct event *event)
{
    static const char *const formats[] = {[MARK_WATCHED] = "now watches",
                                          [MARK_UNWATCHED] = "no longer watches",
                                          [MARK_OWE] = "sends",
                                          [MARK_ENTER] = "callback starts for",
                                          [MARK_LEAVE] = "callback returns for"};

    if ((size_t)event->mark < G_N_ELEMENTS(formats) && formats[event->mark])
        timeline_add(run, thread, "step", "%s %s", formats[event->mark],
                     judge_watcher_name(run->result.judge, event->process, (int)event->values[0]));
}

static void observe_sleep(struct run *run, struct thread *thread, const struct event *event)
{
    g_autofree char *length = duration_text(event->values[0] - run->now);

    if (thread->call.number == MARK_SYSCALL)
        timeline_add(run, thread, "step", "waits for the others to rest");
    else
        timeline_add(run, thread, "step", "%s(%s) sleeps", call_name(thread->call.number),
                     event->values[0] == NEVER ? "no timeout" : length);
}

void timeline_observe(struct run *run, struct thread *thread, const struct event *event)
{
    int value = (int)event->values[0];
    g_autofree char *text = NULL;

    switch (event->type) {
    case EVENT_MARK:
        observe_mark(run, thread, event);
        break;
    case EVENT_SENT:
        run->timeline->in_play |= signal_bit(value);
        break;
    case EVENT_HANDLER:
        timeline_add(run, thread, "step", "%s: handler starts", signal_name(value));
        break;
    case EVENT_HANDLER_END:
        timeline_add(run, thread, "step", "handler %s", event->values[2] ? "jumps out" : "returns");
        break;
    case EVENT_ASLEEP:
        observe_sleep(run, thread, event);
        break;
    case EVENT_AWAKE:
        text = call_text(run, thread);
        if (text)
            timeline_add(run, thread, "step", "%s", text);
        break;
    case EVENT_SPIN:
        timeline_add(run, thread, "step", "spins");
        break;
    case EVENT_REACHED:
        timeline_add(run, thread, "step", "%s starts", run->program->expectations[value].text);
        break;
    case EVENT_EXIT:
        if (WIFSIGNALED(value))
            timeline_add(run, thread, "step", "killed by %s", signal_name(WTERMSIG(value)));
        else
            timeline_add(run, thread, "step", "exits with status %d", WEXITSTATUS(value));
        break;
    default:
        break;
    }
}

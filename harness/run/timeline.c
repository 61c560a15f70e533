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
    json_t *rows;
    size_t kept;   /* the rows before this one stay */
    size_t credit; /* and so many to come */
    bool gap;      /* row `kept` stands for dropped ones */
    uint64_t in_play;
};

struct timeline *narrator_new(void)
{
    struct timeline *timeline = g_new0(struct timeline, 1);

    timeline->rows = json_array();
    timeline->credit = CONTEXT;
    return timeline;
}

json_t *timeline_finish(struct timeline *timeline)
{
    json_t *rows = timeline->rows;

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

static json_t *signal_names(uint64_t set)
{
    json_t *names = json_array();

    for (int number = 1; number < NSIG; number++)
        if (set & signal_bit(number))
            json_array_append_new(names, json_string(signal_name(number)));
    return names;
}

static json_t *owed_names(const struct run *run)
{
    g_autoptr(GPtrArray) owed = judge_owed_names(run->result.judge, run->now);
    json_t *names = json_array();

    for (size_t i = 0; i < owed->len; i++)
        json_array_append_new(names, text_to_json(owed->pdata[i]));
    return names;
}

static void keep(struct timeline *timeline, json_t *row, bool important)
{
    json_array_append_new(timeline->rows, row);
    if (important || timeline->credit > 0) {
        timeline->credit = important ? CONTEXT : timeline->credit - 1;
        timeline->kept = json_array_size(timeline->rows);
        timeline->gap = false;
    } else if (json_array_size(timeline->rows) - timeline->kept > TAIL) {
        json_array_remove(timeline->rows, timeline->kept + timeline->gap);
        if (!timeline->gap)
            json_array_insert_new(timeline->rows, timeline->kept,
                                  json_pack("{ss ss ss s[] s[] s[]}", "lane", "kernel", "text",
                                            "...", "role", "gap", "mask", "pending", "owed"));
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
         json_pack("{ss so ss so so so}", "lane", lane, "text", text_to_json(text), "role", role,
                   "mask", signal_names(mask & timeline->in_play), "pending",
                   signal_names(shown->state == THREAD_GONE ? 0 : tracee_pending(&shown->tracee)),
                   "owed", owed_names(run)),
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

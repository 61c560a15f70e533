/* Turns a failure into a finding, by running it again with stacks and a timeline. */
#include "machine/kernel.h"
#include "search/explorer.h"

#include <string.h>

static struct run_result describe(struct explorer *explorer, struct plan plan)
{
    struct run_result result;

    plan.describe = true;
    result = run_subject(explorer->subject, &plan);
    explorer_note_problem(explorer, result.problem);
    return result;
}

json_t *findings_timeline(struct explorer *explorer, const struct schedule *schedule)
{
    struct run_result result = describe(explorer, (struct plan){.schedule = *schedule});
    json_t *timeline = json_incref(result.timeline);

    run_result_clear(&result);
    return timeline;
}

static json_t *frame_at(const json_t *stack, size_t index)
{
    json_t *frame = json_copy(json_array_get(stack, index));

    json_object_del(frame, "plumbing");
    if (frame)
        return frame;
    return json_pack("{ss si ss ss si ss}", "file", "", "line", 0, "function", "", "module", "",
                     "offset", 0, "source", "");
}

static json_t *innermost(const json_t *stack)
{
    return frame_at(stack, json_array_size(stack) - 1);
}

/* The same for one line of source, or for one instruction where there is none. */
static char *place_key(const json_t *place)
{
    json_int_t line = field_number(place, "line");
    g_autofree char *file = g_path_get_basename(field_text(place, "file"));

    return line ? g_strdup_printf("%s:%lld", file, line)
                : g_strdup_printf("%s+0x%llx", file, field_number(place, "offset"));
}

static bool same_function(const json_t *one, const json_t *other)
{
    return one && other && field_same(one, other, "function") && field_same(one, other, "file");
}

/* The innermost frame that holds both sides of a window. */
static size_t common_frame(const json_t *after, const json_t *before)
{
    size_t index = 0;

    for (;; index++) {
        const json_t *one = json_array_get(after, index);
        const json_t *other = json_array_get(before, index);

        if (!same_function(json_array_get(after, index + 1), json_array_get(before, index + 1)) ||
            !field_same(one, other, field_number(one, "line") ? "line" : "offset"))
            return index;
    }
}

static const char *nearest_call(const struct recording *recording, size_t point, int direction)
{
    const struct stretch *stretch = recording_locate(recording, point);
    const struct stretch *first = recording_stretch(recording, 0);

    for (size_t i = (size_t)(stretch - first) - (direction < 0); i < recording->stretches->len;
         i += direction)
        if (first[i].thread == stretch->thread && first[i].call >= 0 &&
            first[i].call != MARK_SYSCALL)
            return call_name(first[i].call);
    return "";
}

static json_t *side(const json_t *stack, size_t frame, const char *call)
{
    json_t *place = frame_at(stack, frame);

    if (frame + 1 < json_array_size(stack))
        json_object_set_new(place, "inner", innermost(stack));
    json_object_set_new(place, "syscall", json_string(call));
    return place;
}

bool finding_is_better(const json_t *finding, const json_t *other)
{
    json_int_t points = field_number(json_object_get(finding, "window"), "points");
    json_int_t others = field_number(json_object_get(other, "window"), "points");

    if (!other || field_number(finding, "events") != field_number(other, "events"))
        return !other || field_number(finding, "events") < field_number(other, "events");
    if (points != others)
        return points > others;
    return field_number(finding, "unit") < field_number(other, "unit");
}

static json_t *finding_new(const struct explorer *explorer, const struct schedule *schedule,
                           enum kind kind, const char *detail)
{
    g_autofree char *key = g_strdup_printf("%s %s", kind_names[kind], detail ? detail : "");

    return json_pack("{ss so si si}", "kind", kind_names[kind], "key", text_to_json(key), "events",
                     schedule->count, "unit", (int)explorer->unit);
}

static bool is_wanted(const struct explorer *explorer, const json_t *finding)
{
    return finding_is_better(finding,
                             json_object_get(explorer->findings, field_text(finding, "key")));
}

static size_t find_violation(const struct run_result *result, enum kind kind, const char *key)
{
    const GPtrArray *violations = judge_verdict(result->judge)->violations;

    for (size_t i = 0; i < violations->len; i++) {
        const struct violation *violation = violations->pdata[i];

        if (violation->kind == kind && (!key || g_strcmp0(violation->key, key) == 0))
            return i;
    }
    return SIZE_MAX;
}

/* Runs the failure once more for its words. `place` is NULL to take the violation's own. */
static void complete(struct explorer *explorer, json_t *finding, const struct schedule *schedule,
                     enum kind kind, const char *key, json_t *place)
{
    struct run_result result = describe(explorer, (struct plan){.schedule = *schedule});
    size_t index = find_violation(&result, kind, key);
    json_t *window = json_object_get(finding, "window");
    g_autofree char *token = token_make(explorer->job, schedule);

    if (index == SIZE_MAX) {
        explorer_note_problem(explorer,
                              "the subject did not repeat itself: a failure did not recur");
    } else {
        const struct violation *violation = judge_verdict(result.judge)->violations->pdata[index];

        json_object_update_new(finding, place ? json_incref(place)
                                              : innermost(json_array_get(result.stacks, index)));
        json_object_set_new(finding, "message", text_to_json(violation->message));
        json_object_set_new(finding, "replay", json_string(token));
        json_object_set(finding, "timeline", result.timeline);
        if (window)
            json_object_set_new(window, "event", text_to_json(result.event));
        json_object_set(explorer->findings, field_text(finding, "key"), finding);
    }
    run_result_clear(&result);
}

void findings_add_placed(struct explorer *explorer, const struct schedule *schedule,
                         const struct judgement *verdict, unsigned kinds)
{
    for (size_t i = 0; kinds && i < verdict->violations->len; i++) {
        const struct violation *violation = verdict->violations->pdata[i];
        json_auto_t *finding = finding_new(explorer, schedule, violation->kind, violation->key);

        if ((kinds & 1U << violation->kind) && is_wanted(explorer, finding))
            complete(explorer, finding, schedule, violation->kind, violation->key, NULL);
    }
}

/* Deep searches meet one window under many earlier events. Its last instructions give it away. */
static bool looks_familiar(struct explorer *explorer, const struct recording *recording,
                           const struct window *window)
{
    enum {
        HISTORY = 32
    };
    size_t length = window->last - window->first + 1;
    uint64_t hash = window->kind;
    char *key = NULL;

    for (size_t i = 0; i < HISTORY && i <= window->last; i++)
        hash = hash * 1000003 + recording_point(recording, window->last - i).pc % MEMORY_PAGE;
    key = g_strdup_printf("%" G_GINT64_MODIFIER "x", hash);
    if (GPOINTER_TO_SIZE(g_hash_table_lookup(explorer->seen, key)) >= length) {
        g_free(key);
        return true;
    }
    g_hash_table_insert(explorer->seen, key, GSIZE_TO_POINTER(length));
    return false;
}

/* The stacks at the instructions on the two sides of a window. */
static json_t *probe_sides(struct explorer *explorer, const struct node *node,
                           const struct window *window)
{
    const struct recording *recording = node->recording;
    size_t opener = window->first;
    struct plan plan = {.schedule = node->schedule, .probe_count = 2};
    struct run_result result;
    json_t *stacks = NULL;

    if (opener > 0 && window->variant.action.kind != ACTION_FAILURE &&
        recording_locate(recording, opener - 1)->thread ==
            recording_locate(recording, opener)->thread)
        opener--;
    plan.probes[0] = recording_position(recording, MIN(opener, window->variant.hidden_from));
    plan.probes[1] = recording_position(recording, window->last);
    result = describe(explorer, plan);
    stacks = json_incref(result.probes);
    run_result_clear(&result);
    return stacks;
}

static bool is_scenarios(const struct explorer *explorer, const json_t *place)
{
    const char *name = strrchr(field_text(place, "module"), '/');

    return !explorer->job->program && name && g_str_has_suffix(explorer->job->argv[2], name);
}

/* Whether the sweep itself began or ended between this point and the next. */
static bool is_sweep_edge(const struct recording *recording, size_t point)
{
    return point + 1 == 0 || (!recording_locate(recording, point)->at_rest &&
                              (point + 1 == recording->points->len ||
                               recording_locate(recording, point + 1)->number >
                                   recording_locate(recording, point)->number + 1));
}

/*
 * The line before which the window closes or, if the sweep ended first, the one that opens it.
 * A buffered store is
 * to blame itself, and a scenario's other lines are not. NULL leaves it to the place of the
 * violation.
 */
static json_t *place_to_blame(const struct explorer *explorer, const struct recording *recording,
                              const struct window *window, const json_t *stacks, size_t frame)
{
    bool open_ended = !explorer->job->program && window->variant.action.kind != ACTION_FAILURE &&
                      is_sweep_edge(recording, window->last);
    bool in_plumbing = json_object_get(json_array_get(json_array_get(stacks, 1), 0), "plumbing");
    const json_t *stack = json_array_get(stacks, !open_ended && !in_plumbing);

    if (window->variant.hidden_from != SIZE_MAX)
        return innermost(json_array_get(stacks, 0));

    if (open_ended && is_sweep_edge(recording, window->first - 1))
        return NULL;
    if (!is_scenarios(explorer, json_array_get(stack, frame)))
        return frame_at(stack, frame);
    frame = json_array_size(stack);
    while (frame > 0 && is_scenarios(explorer, json_array_get(stack, frame - 1)))
        frame--;
    return frame > 0 ? frame_at(stack, frame - 1) : NULL;
}

void findings_add_window(struct explorer *explorer, const struct node *node,
                         const struct window *window)
{
    struct schedule schedule = node->schedule;

    if (looks_familiar(explorer, node->recording, window))
        return;
    schedule.events[schedule.count++] =
        variant_event(node->recording, window->variant, window->first);

    json_auto_t *stacks = probe_sides(explorer, node, window);
    const json_t *after = json_array_get(stacks, 0);
    const json_t *before = json_array_get(stacks, 1);
    size_t frame = common_frame(after, before);
    json_auto_t *closer = innermost(before);
    json_auto_t *place = place_to_blame(explorer, node->recording, window, stacks, frame);
    g_autofree char *key = place_key(closer);
    json_auto_t *finding = finding_new(explorer, &schedule, window->kind, key);

    json_object_set_new(
        finding, "window",
        json_pack("{sI so so}", "points", (json_int_t)window->last - (json_int_t)window->first + 1,
                  "after", side(after, frame, nearest_call(node->recording, window->first, -1)),
                  "before", side(before, frame, nearest_call(node->recording, window->last, 1))));
    if (is_wanted(explorer, finding))
        complete(explorer, finding, &schedule, window->kind, NULL, place);
}

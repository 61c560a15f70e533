#include "search/worker.h"
#include "base/json.h"
#include "base/workers.h"

#include <stdlib.h>
#include <string.h>

static void send_part(size_t job, const struct result *part)
{
    json_auto_t *message = result_to_json(part);
    char *text = NULL;

    json_object_set_new(message, "job", json_integer((json_int_t)job));
    text = json_dumps(message, JSON_COMPACT);
    workers_send(text, strlen(text));
    free(text);
}

/* Bad input fails only its own job. Anything worse ends the whole search. */
static void send_error(const struct search_state *state, size_t job, const GError *error)
{
    g_autoptr(Result) part = result_for_job(&state->jobs[job]);

    state->progress->jobs[job].depth = -1;
    if (error->code > STATUS_INCOMPLETE)
        workers_fail(error->code, error->message);
    result_set_reason(part, error->code == STATUS_INCOMPLETE ? VERDICT_INCOMPLETE : VERDICT_ERROR,
                      error->message);
    send_part(job, part);
}

static unsigned long shape_of(const struct recording *recording)
{
    unsigned long hash = 0;

    for (size_t i = 0; i < recording->stretches->len; i++)
        hash = hash * 1000003 + recording_stretch(recording, i)->call +
               recording_stretch(recording, i)->thread;
    return hash | 1;
}

static void list_units(struct explorer *explorer, struct job_progress *progress, int depth)
{
    unsigned long known = 0;
    int unset = 0;

    size_t units = explorer_list_units(explorer);

    if (!atomic_compare_exchange_strong(&progress->shape, &known,
                                        shape_of(explorer->root.recording)) &&
        known != shape_of(explorer->root.recording))
        explorer_note_problem(explorer, "the subject did not repeat itself: two starts of it make "
                                        "different system calls");
    if (depth > 0)
        depth = MAX(depth, subject_facts(explorer->subject)->least_depth);
    atomic_compare_exchange_strong(&progress->depth, &unset, depth);
    progress->units = 1 + (depth > 0 ? units : 0);
}

/* Every shard judges the undisturbed run, and the first counts it. */
static GArray *do_root(struct explorer *explorer, const struct search_options *options)
{
    explorer_check_root(explorer);
    explorer->runs += options->shard == 1;
    explorer->schedules += options->shard == 1;
    return options->show ? findings_timeline(explorer, &explorer->root.schedule) : NULL;
}

static GArray *do_units(const struct search_state *state, struct explorer *explorer, size_t job,
                        int depth)
{
    const struct search_options *options = state->options;
    struct progress *shared = state->progress;
    struct job_progress *progress = &shared->jobs[job];
    GArray *timeline = NULL;
    size_t unit = 0;

    while (!explorer->problem && progress->depth >= 0 &&
           (unit = progress->next[depth]++) < progress->units) {
        uint64_t runs = explorer->runs;

        if (unit == 0 && depth == 1)
            timeline = do_root(explorer, options);
        else if (unit > 0 && !explorer->problem &&
                 (job + unit) % options->shards == (size_t)options->shard - 1)
            explorer_sweep(explorer, unit, depth);
        shared->runs += explorer->runs - runs;
        progress->done[depth] += !explorer->problem;
        /* The other units go on, so that what is found does not depend on their order. */
        if (g_strcmp0(explorer->problem, branch_too_large) == 0) {
            g_clear_pointer(&explorer->problem, g_free);
            progress->given_up++;
        }
    }
    return timeline;
}

static bool has_work(const struct job_progress *progress, int depth)
{
    if (progress->units == 0)
        return progress->depth >= 0;
    return MAX(progress->depth, progress->depth == 0) >= depth &&
           progress->next[depth] < progress->units;
}

static void work_on(const struct search_state *state, size_t job, int depth)
{
    struct job_progress *progress = &state->progress->jobs[job];
    g_autoptr(GError) error = NULL;
    struct explorer explorer;
    GArray *timeline = NULL;
    g_autoptr(Result) part = NULL;

    if (!has_work(progress, depth) ||
        (state->options->give_up_at && g_get_monotonic_time() > state->options->give_up_at))
        return;
    if (!explorer_open(&explorer, &state->jobs[job], &error)) {
        send_error(state, job, error);
        return;
    }
    explorer.reduce = state->options->reduce;
    explorer.branch_limit = state->options->branch_limit;
    explorer.give_up_at = state->options->give_up_at;
    if (!subject_facts(explorer.subject)->skip_reason) {
        list_units(&explorer, progress, state->options->depth);
        timeline = do_units(state, &explorer, job, depth);
    }
    if (explorer.problem || subject_facts(explorer.subject)->skip_reason)
        progress->depth = -1;
    part = result_of(&explorer);
    part->timeline = timeline;
    explorer_close(&explorer);
    send_part(job, part);
}

bool worker_run(void *data, size_t index, GError **error)
{
    const struct search_state *state = data;

    (void)index, (void)error;

    /* Shallowest first. At each depth take a job of one's own, and then help with the others'. */
    for (int depth = 1; depth <= DEPTH_LIMIT; depth++) {
        for (size_t job = 0; (job = state->progress->next_job[depth]++) < state->count;)
            work_on(state, job, depth);
        for (size_t job = 0; job < state->count; job++)
            work_on(state, job, depth);
    }
    return true;
}

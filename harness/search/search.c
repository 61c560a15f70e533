/* Starts the workers, and puts their parts together. */
#include "base/json.h"
#include "base/stop.h"
#include "base/workers.h"
#include "search/worker.h"

#include <string.h>
#include <sys/mman.h>

static size_t worker_count(const struct search_state *state)
{
    for (size_t i = 0; i < state->count; i++)
        if (state->jobs[i].runs_alone)
            return 1;
    return state->options->workers > 0 ? (size_t)state->options->workers : workers_cpus();
}

static bool is_finished(const struct job_progress *progress, int depth)
{
    return progress->units > 0 && progress->done[depth] == progress->units;
}

static void show_progress(void *data)
{
    const struct search_state *state = data;
    struct estimate estimate = estimate_search(state);

    if (state->options->progress)
        state->options->progress(&estimate);
}

static void receive_part(void *data, const void *text, size_t size)
{
    const struct search_state *state = data;
    json_auto_t *message = json_loadb(text, size, 0, NULL);
    g_autoptr(Result) part = result_from_json(message);

    result_add(state->document->results->pdata[field_number(message, "job")], part);
    for (size_t i = 0; state->options->found && i < part->findings->len; i++)
        state->options->found(part, finding_at(part->findings, i));
}

/* Whether only the branch limit kept it from finishing the depth after this one. */
static bool stopped_short(const struct job_progress *progress, int depth)
{
    return progress->given_up > 0 &&
           progress->done[depth + 1] + progress->given_up == progress->units;
}

static void conclude_job(const struct search_state *state, size_t job)
{
    struct result *result = state->document->results->pdata[job];
    const struct job_progress *progress = &state->progress->jobs[job];
    int depth = 0;

    while (depth < DEPTH_LIMIT && progress->depth != 0 && is_finished(progress, depth + 1))
        depth++;
    result->depth = depth;
    if (!result->reason[0] && !stopped_short(progress, depth) &&
        (depth < progress->depth || !is_finished(progress, 1)))
        result_set_reason(result, VERDICT_INCOMPLETE, budget_spent);
    if (strcmp(result->reason, budget_spent) == 0 && state->options->depth == 0) {
        g_autofree char *reason =
            g_strdup_printf("%s before the undisturbed run was judged", stop_reason());

        result_set_reason(result, VERDICT_INCOMPLETE, reason);
    } else if (strcmp(result->reason, budget_spent) == 0) {
        g_autofree char *left = estimate_remainder(state, progress, MIN(depth + 1, DEPTH_LIMIT));
        g_autofree char *reason =
            depth > 0 ? g_strdup_printf("%s; depth %d was finished; %s", stop_reason(), depth, left)
                      : g_strdup_printf("%s before depth 1 was finished; %s", stop_reason(), left);

        result_set_reason(result, VERDICT_INCOMPLETE, reason);
    }
    result_conclude(result);
}

static struct shard shard_label(const struct search_state *state)
{
    const struct search_options *options = state->options;
    g_autoptr(GString) all = g_string_new(NULL);
    g_autofree char *digest = NULL;

    g_string_printf(all, "%d %d", options->depth, options->reduce);
    for (size_t i = 0; i < state->count; i++) {
        g_autofree char *token = token_make(&state->jobs[i], &(struct schedule){0});

        g_string_append(all, token);
    }
    digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, all->str, -1);
    return (struct shard){options->shard, options->shards, intern_text(digest)};
}

struct document *search(const struct job *jobs, size_t count, const struct search_options *options,
                        GError **error)
{
    size_t size = sizeof(struct progress) + count * sizeof(struct job_progress);
    g_autoptr(Document) document = document_new();
    struct search_state state = {jobs, count, options, workers_share(size), document};
    const struct workers workers = {.count = worker_count(&state),
                                    .pinned = true,
                                    .data = &state,
                                    .work = worker_run,
                                    .receive = receive_part,
                                    .progress = show_progress};

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(document->results, result_for_job(&jobs[i]));

    bool succeeded = workers_run(&workers, error);
    for (size_t i = 0; succeeded && i < count; i++)
        conclude_job(&state, i);
    if (succeeded && options->shards > 1)
        document->shard = shard_label(&state);
    munmap(state.progress, size);
    return succeeded ? g_steal_pointer(&document) : NULL;
}

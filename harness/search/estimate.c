/*
 * Guesses how much of a search is done. Each timed event that a stretch offers counts as one piece
 * of work, since the number of runs follows that far better than it does the number of points.
 * Without the reduction each point is a piece. The guess is only shown, and decides nothing.
 */
#include "search/worker.h"

uint64_t estimate_work(const struct explorer *explorer, size_t first_unit, size_t end_unit)
{
    uint64_t pieces = 0;

    for (size_t i = g_array_index(explorer->units, size_t, first_unit - 1);
         i < g_array_index(explorer->units, size_t, end_unit - 1); i++) {
        const struct stretch *stretch = recording_stretch(explorer->root.recording, i);

        pieces += (uint64_t)stretch->action_count * (explorer->reduce ? 1 : stretch->count);
    }
    return pieces * WORK_PER_PIECE;
}

/* A job that nobody has opened yet is taken to be as large as the average of the others. */
static double all_work(const struct search_state *state, int depth, double *done)
{
    double known = 0;
    size_t opened = 0;
    size_t unopened = 0;

    for (size_t i = 0; i < state->count; i++) {
        const struct job_progress *job = &state->progress->jobs[i];

        if (job->units == 0) {
            unopened += job->depth >= 0;
        } else if (depth <= state->options->depth || job->depth >= depth) {
            opened++;
            known += (double)job->work;
            *done += (double)(job->depth < 0 && !job->was_stopped ? job->work : job->worked[depth]);
        }
    }
    return opened ? known + known / (double)opened * (double)unopened : 0;
}

struct estimate estimate_search(const struct search_state *state)
{
    const struct progress *progress = state->progress;
    struct estimate estimate = {.depth = 1, .runs = progress->runs, .seconds_left = -1};
    double done = 0;
    double all = 0;

    while (estimate.depth < DEPTH_LIMIT && progress->began[estimate.depth + 1])
        estimate.depth++;
    all = all_work(state, estimate.depth, &done);
    if (done > 0 && all > 0) {
        int64_t spent = g_get_monotonic_time() - progress->began[estimate.depth];

        estimate.share = MIN(done / all, 1);
        estimate.seconds_left = (double)spent / G_USEC_PER_SEC * (1 / estimate.share - 1);
    }
    return estimate;
}

char *estimate_time_text(double seconds)
{
    if (seconds < 100)
        return g_strdup_printf("%.0f s", MAX(seconds, 1));
    return seconds < 6000 ? g_strdup_printf("%.0f min", seconds / 60)
                          : g_strdup_printf("%.0f h", seconds / 3600);
}

char *estimate_remainder(const struct search_state *state, const struct job_progress *job,
                         int depth)
{
    struct estimate whole = estimate_search(state);
    double share = job->work ? (double)job->worked[depth] / (double)job->work : 0;
    g_autofree char *time = estimate_time_text(whole.seconds_left);
    GString *text = g_string_new(NULL);

    if (share == 0)
        g_string_printf(text, "all of depth %d remained", depth);
    else
        g_string_printf(text, "about %.0f%% of depth %d remained", CLAMP(100 - 100 * share, 1, 99),
                        depth);
    if (whole.depth == depth && whole.seconds_left >= 0)
        g_string_append_printf(text, ", and the command needed about %s more for that depth", time);
    return g_string_free(text, FALSE);
}

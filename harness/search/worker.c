#include "search/worker.h"

#include <unistd.h>

struct worker {
    const struct assignment *assignment;
    int output;
    bool broken;
};

static void send_part(struct worker *worker, size_t job, json_t *part)
{
    char *text = NULL;

    json_object_set_new(part, "job", json_integer((json_int_t)job));
    text = json_dumps(part, JSON_COMPACT);
    worker->broken |= dprintf(worker->output, "%s\n", text) < 0;
    free(text);
    json_decref(part);
}

static void send_error(struct worker *worker, size_t job, const GError *error)
{
    json_t *part = result_new(&worker->assignment->jobs[job]);

    result_set_reason(part, error->code == STATUS_INCOMPLETE ? "incomplete" : "error",
                      error->message);
    if (error->code > STATUS_INCOMPLETE) {
        json_object_set_new(part, "status", json_integer(error->code));
        worker->broken = true;
    }
    worker->assignment->board->jobs[job].depth = -1;
    send_part(worker, job, part);
}

static unsigned long shape_of(const struct recording *recording)
{
    unsigned long hash = 0;

    for (size_t i = 0; i < recording->stretches->len; i++)
        hash = hash * 1000003 + recording_stretch(recording, i)->call +
               recording_stretch(recording, i)->thread;
    return hash | 1;
}

/* Each of these costs a run, and each run has to pass them all. */
static void refuse_long_sweep(struct explorer *explorer)
{
    enum {
        BARRIER_LIMIT = 2000
    };
    size_t barriers = 0;

    for (size_t i = 0; i < explorer->root.recording->points->len; i++)
        barriers += (recording_point(explorer->root.recording, i).flags & POINT_BARRIER) != 0;
    if (barriers > BARRIER_LIMIT && !explorer->give_up_at) {
        g_autofree char *problem = g_strdup_printf("the sweep holds more than %d calls and single "
                                                   "steps; to try it anyway, give a --budget",
                                                   BARRIER_LIMIT);

        explorer_note_problem(explorer, problem);
    }
}

static void list_units(struct explorer *explorer, struct job_board *board, int depth)
{
    /* A run that never rests is hundreds of like turns, and has failed already. */
    const unsigned restless = 1U << KIND_STARVED | 1U << KIND_BUSY_LOOP;
    unsigned long known = 0;
    int unset = 0;

    explorer_record(explorer, &explorer->root);
    if (!atomic_compare_exchange_strong(&board->shape, &known,
                                        shape_of(explorer->root.recording)) &&
        known != shape_of(explorer->root.recording))
        explorer_note_problem(explorer, "the subject did not repeat itself: two starts of it make "
                                        "different system calls");
    if (depth > 0)
        depth = MAX(depth, subject_least_depth(explorer->subject));
    if (explorer->root.kinds & restless)
        depth = 0;
    atomic_compare_exchange_strong(&board->depth, &unset, depth);
    board->units = 1 + (depth > 0 ? explorer->root.recording->stretches->len : 0);
}

/* Every shard judges the undisturbed run, and the first counts it. */
static json_t *do_root(struct explorer *explorer, const struct search_options *options)
{
    explorer_check_root(explorer);
    explorer->runs += options->shard == 1;
    explorer->schedules += options->shard == 1;
    return options->show ? findings_timeline(explorer, &explorer->root.schedule) : NULL;
}

static json_t *do_units(struct worker *worker, struct explorer *explorer, size_t job, int depth)
{
    const struct search_options *options = worker->assignment->options;
    struct board *shared = worker->assignment->board;
    struct job_board *board = &shared->jobs[job];
    json_t *timeline = NULL;
    size_t unit = 0;
    int measured = 0;

    while (!explorer->problem && board->depth >= 0 &&
           (unit = board->next[depth]++) < board->units) {
        uint64_t runs = explorer->runs;

        if (unit > 0 && !measured++)
            refuse_long_sweep(explorer);
        if (unit == 0 && depth == 1)
            timeline = do_root(explorer, options);
        else if (unit > 0 && !explorer->problem &&
                 (job + unit) % options->shards == (size_t)options->shard - 1)
            explorer_sweep(explorer, unit, depth);
        shared->runs += explorer->runs - runs;
        board->done[depth] += !explorer->problem;
    }
    return timeline;
}

static bool has_work(const struct job_board *board, int depth)
{
    if (board->units == 0)
        return board->depth >= 0;
    return MAX(board->depth, board->depth == 0) >= depth && board->next[depth] < board->units;
}

static void work_on(struct worker *worker, size_t job, int depth)
{
    const struct assignment *assignment = worker->assignment;
    struct job_board *board = &assignment->board->jobs[job];
    g_autoptr(GError) error = NULL;
    struct explorer explorer;
    json_t *timeline = NULL;
    json_t *part = NULL;

    if (worker->broken || !has_work(board, depth) ||
        (assignment->options->give_up_at &&
         g_get_monotonic_time() > assignment->options->give_up_at))
        return;
    if (!explorer_open(&explorer, &assignment->jobs[job], &error)) {
        send_error(worker, job, error);
        return;
    }
    explorer.reduce = assignment->options->reduce;
    explorer.give_up_at = assignment->options->give_up_at;
    if (!subject_skip_reason(explorer.subject)) {
        list_units(&explorer, board, assignment->options->depth);
        timeline = do_units(worker, &explorer, job, depth);
    }
    if (explorer.problem || subject_skip_reason(explorer.subject))
        board->depth = -1;
    part = result_of(&explorer);
    if (timeline)
        json_object_set_new(part, "timeline", timeline);
    explorer_close(&explorer);
    send_part(worker, job, part);
}

void worker_run(const struct assignment *assignment, int output)
{
    struct worker worker = {assignment, output, false};

    /* Shallowest first. At each depth take a job of one's own, and then help with the others'. */
    for (int depth = 1; depth <= DEPTH_LIMIT; depth++) {
        for (size_t job = 0; (job = assignment->board->next_job[depth]++) < assignment->count;)
            work_on(&worker, job, depth);
        for (size_t job = 0; job < assignment->count; job++)
            work_on(&worker, job, depth);
    }
}

#include "run/internal.h"

void recording_add(struct recording *recording, const struct effect *effects, size_t count,
                   unsigned flags)
{
    size_t first = 0;

    chunks_add(recording->points, effects, count, flags);
    first = chunks_next_fold(recording->points);
    if (first)
        chunks_fold(recording->points, first,
                    recording_locate(recording, first + CHUNK_POINTS - 1)->first);
}

/* A failure leaves barriers, so that another run follows and reports it. */
static __attribute__((noinline)) void unfold(const struct recording *recording, size_t point)
{
    struct subject *subject = recording->subject;
    const struct plan plan = {.schedule = recording->schedule,
                              .reference = recording,
                              .step_from = recording->spins ? 0 : recording->step_from,
                              .refill = chunks_new(),
                              .refill_from = point - point % CHUNK_POINTS,
                              .give_up_at = recording->give_up_at};
    struct run_result result = run_subject(subject, &plan);

    if (!chunks_unfold(recording->points, point, plan.refill) && !subject->unfolding_problem)
        subject->unfolding_problem = g_strdup(
            result.problem
                ? result.problem
                : "the program did not repeat itself: a long computation took another path");
    run_result_clear(&result);
    chunks_free(plan.refill);
}

struct point recording_point(const struct recording *recording, size_t index)
{
    const struct chunk *chunk = chunk_of(recording->points, index);

    if (!chunk->points)
        unfold(recording, index);
    return chunk_point(chunk, index % CHUNK_POINTS);
}

void recording_fence(struct recording *recording)
{
    size_t last = recording->points->len - 1;

    if (recording->points->len > 0)
        chunk_flag(chunk_of(recording->points, last), last % CHUNK_POINTS, POINT_FENCE);
}

size_t point_elements(const struct point *point)
{
    return point->element ? point->write_size / point->element : 0;
}

struct point point_element(const struct point *point, size_t index)
{
    return (struct point){.read = point->read + index * point->element,
                          .read_size = point->read_size ? point->element : 0,
                          .write = point->write + index * point->element,
                          .write_size = point->element};
}

void recording_trim(struct recording *recording)
{
    size_t stretches = 0;
    uint32_t points = 0;

    if (recording->points->len > CHUNK_POINTS)
        return;
    for (size_t i = 0; i < recording->stretches->len; i++) {
        struct stretch stretch = *recording_stretch(recording, i);

        /* The calls on either side of one that fails are named in its finding. */
        if (stretch.action_count == 0 && !stretch.may_fail && !stretch.spun)
            continue;
        chunk_move(chunk_of(recording->points, 0), points, stretch.first, stretch.count);
        stretch.first = points;
        points += stretch.count;
        *recording_stretch(recording, stretches++) = stretch;
    }
    g_array_set_size(recording->stretches, stretches);
    chunks_truncate(recording->points, points);
}

struct recording *recording_new(void)
{
    struct recording *recording = g_new0(struct recording, 1);

    recording->points = chunks_new();
    recording->buffers = g_array_new(FALSE, FALSE, sizeof(struct point));
    recording->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    recording->actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    return recording;
}

void recording_empty(struct recording *recording)
{
    chunks_free(recording->points);
    recording->points = chunks_new();
    g_array_set_size(recording->buffers, 0);
    g_array_set_size(recording->stretches, 0);
    g_array_set_size(recording->actions, 0);
}

void recording_free(struct recording *recording)
{
    chunks_free(recording->points);
    g_array_unref(recording->buffers);
    g_array_unref(recording->stretches);
    g_array_unref(recording->actions);
    g_free(recording);
}

const struct stretch *recording_locate(const struct recording *recording, size_t point)
{
    size_t low = 0;
    size_t high = recording->stretches->len;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        if (recording_stretch(recording, middle)->first <= point)
            low = middle;
        else
            high = middle;
    }
    return recording_stretch(recording, low);
}

/*
 * Counts the visits to an offset from this point on, and gives the next point to count from. That
 * is the start of the next chunk if a summary can tell, and if it lies no further than `limit`.
 */
static size_t count_visits(const struct recording *recording, size_t point, size_t limit,
                           uint32_t offset, uint32_t *visits)
{
    const struct summary *summary = chunk_of(recording->points, point)->summary;
    size_t next = point - point % CHUNK_POINTS + CHUNK_POINTS;

    if (!summary || next > limit) {
        *visits += recording_point(recording, point).pc % MEMORY_PAGE == offset;
        return point + 1;
    }
    for (size_t i = 0; i < summary->visits->len; i++)
        if (g_array_index(summary->visits, struct note, i).key == offset)
            *visits += g_array_index(summary->visits, struct note, i).value;
    return next;
}

struct position recording_position(const struct recording *recording, size_t point)
{
    const struct stretch *stretch = recording_locate(recording, point);
    struct position position = {stretch->number, recording_point(recording, point).pc % MEMORY_PAGE,
                                0};

    for (size_t i = stretch->first; i < point;) {
        const struct chunk *chunk = chunk_of(recording->points, i);
        size_t start = i - i % CHUNK_POINTS;
        size_t end = MIN(point, start + CHUNK_POINTS);

        if (chunk->summary) {
            i = count_visits(recording, i, point, position.offset, &position.visits);
        } else {
            position.visits += chunk_visits(chunk, i - start, end - start, position.offset);
            i = end;
        }
    }
    return position;
}

size_t recording_find(const struct recording *recording, struct position position)
{
    for (size_t i = 0; i < recording->stretches->len; i++) {
        const struct stretch *stretch = recording_stretch(recording, i);
        size_t end = (size_t)stretch->first + stretch->count;
        size_t limit = end;
        uint32_t visits = 0;

        for (size_t point = stretch->first; stretch->number == position.stretch && point < end;) {
            uint32_t then = visits;
            size_t next = count_visits(recording, point, limit, position.offset, &then);

            if (then <= position.visits) {
                point = next;
                visits = then;
            } else if (next == point + 1) {
                return point;
            } else {
                limit = 0; /* it is in this chunk, so look at each point */
            }
        }
    }
    return SIZE_MAX;
}

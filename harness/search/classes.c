/* Finds how far a class of points reaches, from the footprint of the run that began it. */
#include "search/sweep.h"

size_t class_end(const struct sweep *sweep, struct variant variant, size_t point, size_t limit)
{
    for (; sweep->explorer->reduce && point < limit; point++) {
        size_t next = footprint_skip(sweep->footprint, sweep->node->recording, point);
        struct point step;

        if (next > point) {
            point = MIN(next, limit) - 1;
            continue;
        }
        step = recording_point(sweep->node->recording, point);
        /* A store that joins the buffer is seen by no other thread, so it commutes. */
        step.write_size = variant.hidden_from == SIZE_MAX ? step.write_size : 0;
        if (!footprint_commutes(sweep->footprint, &step))
            break;
    }
    return point;
}

size_t class_last_buffered(const struct recording *recording, size_t store, struct action action)
{
    size_t point = store;
    int stores = 0;

    while (!(recording_point(recording, point).flags & POINT_FENCE) &&
           window_continues(recording, point, action) &&
           (stores += is_store(recording, point)) <= STORE_BUFFER_LIMIT)
        point++;
    return point;
}

/*
 * Only the last event of a run is moved across calls. If more are to come, a later landing leaves
 * them other choices, so the class stays in its stretch.
 */
size_t class_follow(const struct sweep *sweep, struct variant variant, size_t first,
                    const struct stretch **stretch, const struct stretch *final)
{
    size_t known = sweep->commutes_until ? *sweep->commutes_until : first;
    size_t last = class_end(sweep, variant, MIN(known, last_point(*stretch)), last_point(*stretch));

    while (sweep->explorer->reduce && sweep->depth == 1 && last == last_point(*stretch) &&
           *stretch != final &&
           (last < known ||
            footprint_passes_call(sweep->footprint, sweep->node->recording, *stretch))) {
        ++*stretch;
        last = class_end(sweep, variant, CLAMP(known, last + 1, last_point(*stretch)),
                         last_point(*stretch));
    }
    if (sweep->commutes_until)
        *sweep->commutes_until = MAX(known, last);
    return last;
}

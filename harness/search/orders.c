/*
 * A test is searched in several orders of its threads, each a job of its own. This adds them up to
 * one result. What it does to a part depends on that part alone, so shards still merge.
 */
#include "search/explorer.h"

/* These keep the units of one order apart from those of the next. */
static const int64_t order_stride = INT64_C(1) << 32;
static const int64_t after_all_orders = INT64_C(1) << 48;

/*
 * A race between a check and a sleep can also show from the other side, as a window in the thread
 * that posts. The window in the thread that goes on to sleep is the one to read first.
 */
static bool ends_in_sleep(const struct finding *finding)
{
    const char *interrupted = NULL;

    for (size_t i = 0; finding->timeline && i < finding->timeline->len; i++) {
        const struct row *row = &g_array_index(finding->timeline, struct row, i);

        if (row->role == ROLE_TIMED)
            interrupted = row->lane;
        else if (g_strcmp0(row->lane, interrupted) == 0)
            return g_str_has_suffix(row->text, " sleeps");
    }
    return false;
}

static void renumber(struct result *part, const struct job *job)
{
    for (size_t i = 0; i < part->failing->len; i++) {
        g_array_index(part->failing, struct point_range, i).first += job->first_point;
        g_array_index(part->failing, struct point_range, i).last += job->first_point;
    }
    for (size_t i = 0; i < part->findings->len; i++) {
        struct finding *finding = &g_array_index(part->findings, struct finding, i);

        finding->unit +=
            job->eager * order_stride + (ends_in_sleep(finding) ? 0 : after_all_orders);
        /* The usual order passes, so this one is itself the event. */
        if (job->eager && finding->events == 0) {
            g_autofree char *message =
                g_strconcat(finding->message, ", if the threads run in the order shown", NULL);

            finding->message = intern_text(message);
            finding->events = 1;
        }
    }
}

void search_join_orders(struct document *document, const struct job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (jobs[i].eager || (i + 1 < count && jobs[i + 1].eager))
            renumber(document->results->pdata[i], &jobs[i]);
    for (size_t i = 1, first = 0; i < count; i++) {
        struct result *whole = document->results->pdata[first];
        struct result *part = document->results->pdata[first + 1];

        if (!jobs[i].eager) {
            first++;
            continue;
        }
        g_clear_pointer(&part->timeline, g_array_unref);
        result_add(whole, part);
        result_conclude(whole);
        if (part->verdict == VERDICT_INCOMPLETE)
            whole->depth = MIN(whole->depth, part->depth);
        if (whole->verdict != VERDICT_PASS)
            whole->depth_2_runs = 0;
        g_ptr_array_remove_index(document->results, first + 1);
    }
}

/*
 * Searches at depth 1, and then at depth 2 where that is cheap. The choice rests on counts alone,
 * so it is the same on every machine, with any number of workers, and in every shard.
 */
#include "base/stop.h"
#include "search/explorer.h"

enum {
    RUN_LIMIT = 6400,   /* that depth 2 is expected to take */
    BRANCH_LIMIT = 400, /* runs that share a first event, in case that expectation is wrong */
    LONG_RUN = 10000,   /* points, which take about as long as all the rest of a short run */
    STRETCH = 64,       /* points between two system calls of a busy loop, roughly */
};

/*
 * Each first event gets a sweep of its own, which is about as large as that of depth 1. There its
 * classes end at every system call, so a long program has more of them than depth 1 had runs.
 */
int64_t deepen_estimate(const struct result *result)
{
    int64_t runs = MIN(result->runs, INT32_MAX);
    int64_t first_events = CLAMP(result->points / STRETCH, runs, INT32_MAX);

    return result->verdict == VERDICT_PASS && result->depth == 1 ? first_events * runs : 0;
}

static bool is_cheap(const struct result *result)
{
    return result->verdict == VERDICT_PASS &&
           deepen_estimate(result) <= RUN_LIMIT / (1 + result->points / LONG_RUN);
}

/* A shard has seen only its part. If that looks cheap, it searches the whole to be sure. */
static bool is_cheap_in_all(const struct job *job, struct search_options options,
                            struct result *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) whole = NULL;

    if (options.shards == 1 || !is_cheap(part))
        return is_cheap(part);
    options.shard = options.shards = 1;
    whole = search(job, 1, &options, &error);
    if (!whole)
        result_set_reason(part, VERDICT_INCOMPLETE, error->message);
    return whole && is_cheap(whole->results->pdata[0]);
}

static bool deepen(const struct job *job, struct search_options options, void **result,
                   GError **error)
{
    g_autoptr(Document) document = NULL;
    struct result *shallow = *result;
    const struct result *deep = NULL;

    /* With no point for a first event there is none for a second, as in most tests of a suite. */
    if (options.shards == 1 && shallow->points == 0) {
        shallow->depth = 2;
        shallow->depth_2_runs = 0;
        return true;
    }
    options.depth = 2;
    options.branch_limit = BRANCH_LIMIT;
    document = search(job, 1, &options, error);
    if (!document)
        return false;
    deep = document->results->pdata[0];
    if (deep->verdict == VERDICT_PASS && deep->depth < 2) {
        shallow->depth_2_runs = RUN_LIMIT;
    } else if (deep->findings->len == 0 && deep->depth == 0 && stop_is_due(options.give_up_at)) {
        /* It was stopped while it repeated depth 1, of which the first search knows more. */
        g_autofree char *reason =
            g_strdup_printf("%s; depth 1 was finished; all of depth 2 remained", stop_reason());

        result_set_reason(shallow, VERDICT_INCOMPLETE, reason);
    } else {
        *result = document->results->pdata[0];
        document->results->pdata[0] = shallow;
    }
    return true;
}

struct document *search_deepening(const struct job *jobs, size_t count,
                                  const struct search_options *options, GError **error)
{
    g_autoptr(Document) document = search(jobs, count, options, error);

    for (size_t i = 0; document && i < count; i++) {
        struct result *result = document->results->pdata[i];

        result->depth_2_runs = deepen_estimate(result);
        if (!jobs[i].eager && is_cheap_in_all(&jobs[i], *options, result) &&
            !deepen(&jobs[i], *options, &document->results->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&document);
}

#include "base/result.h"

const char *const verdict_names[VERDICTS] = {"pass", "fail", "skip", "incomplete", "error"};

struct finding finding_new(const char *kind, const char *message)
{
    const struct window_side nowhere = {.place = NOWHERE, .inner = NOWHERE, .syscall = ""};

    return (struct finding){.kind = intern_text(kind),
                            .message = intern_text(message),
                            .key = "",
                            .place = NOWHERE,
                            .window = {.event = "", .after = nowhere, .before = nowhere},
                            .replay = "",
                            .reason = ""};
}

static void clear_finding(void *finding)
{
    g_clear_pointer(&((struct finding *)finding)->timeline, g_array_unref);
    g_clear_pointer(&((struct finding *)finding)->calls, g_array_unref);
}

GArray *findings_new(void)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));

    g_array_set_clear_func(findings, clear_finding);
    return findings;
}

void findings_append(GArray *findings, const struct finding *finding)
{
    if (finding->timeline)
        g_array_ref(finding->timeline);
    if (finding->calls)
        g_array_ref(finding->calls);
    g_array_append_vals(findings, finding, 1);
}

struct covered *covered_new(void)
{
    struct covered covered = {.swept = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                              .sleeps = g_array_new(FALSE, FALSE, sizeof(struct place)),
                              .unexercised = g_ptr_array_new()};

    return g_rc_box_dup(sizeof covered, &covered);
}

struct covered *covered_ref(struct covered *covered)
{
    return covered ? g_rc_box_acquire(covered) : NULL;
}

static void clear_covered(void *data)
{
    struct covered *covered = data;

    g_array_unref(covered->swept);
    g_array_unref(covered->sleeps);
    g_ptr_array_unref(covered->unexercised);
}

struct result *result_new(const char *loop, const char *scenario)
{
    const struct result result = {.loop = intern_text(loop),
                                  .scenario = intern_text(scenario),
                                  .version = "",
                                  .summary = "",
                                  .wrapper = "",
                                  .stimulus = "",
                                  .reason = "",
                                  .failing = g_array_new(FALSE, FALSE, sizeof(struct point_range)),
                                  .findings = findings_new(),
                                  .counted = "",
                                  .accepted = findings_new(),
                                  .vanished = g_array_new(FALSE, FALSE, sizeof(struct vanished))};

    return g_memdup2(&result, sizeof result);
}

void result_free(struct result *result)
{
    g_array_unref(result->failing);
    g_array_unref(result->findings);
    g_clear_pointer(&result->timeline, g_array_unref);
    g_array_unref(result->accepted);
    g_array_unref(result->vanished);
    if (result->covered)
        g_rc_box_release_full(result->covered, clear_covered);
    g_free(result);
}

void result_set_reason(struct result *result, enum verdict verdict, const char *reason)
{
    result->verdict = verdict;
    result->reason = intern_text(reason);
}

bool result_is_bad(const struct document *document, const struct result *result)
{
    return result->verdict == VERDICT_SKIP ? document->strict : result->verdict != VERDICT_PASS;
}

struct document *document_new(void)
{
    struct document *document = g_new0(struct document, 1);

    document->results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    document->shard.search = "";
    return document;
}

void document_free(struct document *document)
{
    g_ptr_array_unref(document->results);
    g_free(document);
}

void add_capped(int64_t *sum, int64_t term)
{
    if (__builtin_add_overflow(*sum, term, sum))
        *sum = INT64_MAX;
}

struct tally tally_results(const GPtrArray *results)
{
    struct tally tally = {.results = results->len, .depth = G_MAXINT};

    for (size_t i = 0; i < results->len; i++) {
        const struct result *result = results->pdata[i];

        tally.verdicts[result->verdict]++;
        tally.depth = MIN(tally.depth, result->depth);
        add_capped(&tally.points, result->points);
        add_capped(&tally.schedules, result->schedules);
        add_capped(&tally.runs, result->runs);
        add_capped(&tally.rounds, result->rounds);
        tally.accepted += result->accepted->len;
        tally.vanished += result->vanished->len;
    }
    return tally;
}

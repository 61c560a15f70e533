/*
 * What a search found. A document holds one result for each loop and scenario, and a result holds
 * one finding for each fault. Every report is a view of a document. docs/results.md says what each
 * field means.
 *
 * The strings are never NULL and never freed: they are literals, or come from intern_text().
 */
#ifndef WAKECHECK_RESULT_H
#define WAKECHECK_RESULT_H

#include "base/place.h"
#include "base/timeline.h"

enum verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SKIP,
    VERDICT_INCOMPLETE,
    VERDICT_ERROR,
    VERDICTS
};

extern const char *const verdict_names[VERDICTS];

/* One end of a window, in the innermost function that holds both ends. */
struct window_side {
    struct place place;
    bool has_inner;
    struct place inner;  /* deeper in the user's code */
    const char *syscall; /* the nearest call on this side */
};

/* Where the last timed event must land for a run to fail. */
struct finding_window {
    const char *event;
    int64_t points;
    struct window_side after, before;
};

struct unsafe_call {
    const char *name;
    struct place place;
};

struct finding {
    const char *kind, *message;
    const char *key; /* equal for two findings of one fault */
    int64_t events;  /* how many timed events it takes */
    int64_t unit;    /* the unit of work that found it */
    struct place place;
    bool has_window;
    struct finding_window window;
    const char *replay;
    const char *reason; /* why a baseline accepts it */
    GArray *timeline;   /* may be NULL */
    GArray *calls;      /* the unsafe ones of a handler, once they are joined; or NULL */
};

/* Consecutive points, with both ends included. */
struct point_range {
    int64_t first, last;
};

/* An entry of a baseline that the search should have found again, and did not. */
struct vanished {
    const char *kind;
    struct place place;
    const char *entry; /* as JSON text, because a user may have added fields to it */
};

/* What a search of a program takes in, and what it leaves out. Results share it by reference. */
struct covered {
    bool start_up;
    bool is_partial;        /* --only has left out a part of what this result usually holds */
    GArray *swept;          /* the numbers of those rounds, as int64_t from 1 */
    int64_t tried;          /* rounds that were played to find them */
    GArray *sleeps;         /* of places */
    GPtrArray *unexercised; /* what it waited for and never got, in words */
};

enum origin {
    ORIGIN_RUN,
    ORIGIN_EXEC,
    ORIGIN_STRESS
};

struct result {
    enum origin origin;
    const char *loop, *scenario;
    const char *version; /* of the library behind the loop; or empty */
    const char *summary; /* what the scenario checks; or empty */
    enum verdict verdict;
    const char *reason;
    int64_t depth, points, schedules, runs;
    bool lacks_counts; /* it was read from a file that leaves some of those out */
    GArray *failing;   /* of ranges */
    GArray *findings;
    GArray *timeline; /* of the run itself; may be NULL */

    const char *wrapper;        /* exec only: the command that became the program; or empty */
    const char *stimulus;       /* exec only: what `scenario` stands for; or empty */
    const char *counted;        /* exec only: what counted as reacting */
    struct covered *covered;    /* exec only; may be NULL */
    int64_t depth_2_runs;       /* exec only: an estimate, if it chose to stop at depth 1; or 0 */
    int64_t rounds, seed, cpus; /* stress only */

    bool has_baseline;
    GArray *accepted; /* of findings */
    GArray *vanished;
};

struct shard {
    int64_t index, count; /* both 0 for a whole search */
    const char *search;   /* a digest of the subjects and options */
};

struct document {
    GPtrArray *results;
    struct shard shard;
    bool strict; /* a skip counts as a failure */
};

/* The sums over some results. */
struct tally {
    int64_t results, verdicts[VERDICTS];
    int64_t depth; /* the least that any result reached */
    int64_t points, schedules, runs, rounds, accepted, vanished;
};

/* A finding with no place, window or timeline yet. */
struct finding finding_new(const char *kind, const char *message);
GArray *findings_new(void);
/* Appends a copy, which holds its own references to the arrays. */
void findings_append(GArray *findings, const struct finding *finding);

static inline struct finding *finding_at(const GArray *findings, size_t index)
{
    return &g_array_index(findings, struct finding, index);
}

struct covered *covered_new(void);
struct covered *covered_ref(struct covered *covered);

/* A pass that has covered nothing yet. */
struct result *result_new(const char *loop, const char *scenario);
void result_free(struct result *result);
void result_set_reason(struct result *result, enum verdict verdict, const char *reason);
/* Whether a CI system should show this result as not having passed. */
bool result_is_bad(const struct document *document, const struct result *result);

/* The document frees the results that are added to it. */
struct document *document_new(void);
void document_free(struct document *document);

typedef struct result Result;
typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* A deep search can cover more schedules than 63 bits count. */
void add_capped(int64_t *sum, int64_t term);
struct tally tally_results(const GPtrArray *results);

#endif

/* The loops and scenarios that a user can name: bundled ones, and files of their own. */
#ifndef WAKECHECK_CLI_CATALOGUE_H
#define WAKECHECK_CLI_CATALOGUE_H

#include "search/search.h"

enum part_kind {
    PART_LOOP,
    PART_SCENARIO
};

/* A loop or a scenario. Its strings last as long as the process. */
struct part {
    const char *name;   /* as a user names it */
    const char *object; /* the shared object */
    const char *group;  /* of a bundled loop: "reference", "small", "broken" or "peer" */
};

extern const char *const reference_loops[];

/* A path below lib/wakecheck, which lies beside the program or beside its folder. */
const char *home_path(const char *name);

/* Whether the name is that of a user's own file: C, C++ or a shared object. */
bool catalogue_is_file(const char *name);

/* Whether a bundled loop has exactly this name. */
bool catalogue_has_loop(const char *name);

/* The bundled parts, in the order in which they are listed. */
GArray *catalogue_bundled(enum part_kind kind);

/* The parts that these names, globs and paths stand for, each once, built and found loadable. */
GArray *catalogue_select(enum part_kind kind, const char *const *names, GError **error);

/* What the subject says of each: a loop's version or a scenario's summary. */
char **catalogue_describe(enum part_kind kind, const struct part *parts, size_t count,
                          GError **error);

/* Gives each result the version and the summary of its parts, if they were selected here. */
void catalogue_annotate(struct document *document);

/* The job that runs this scenario on this loop. */
struct job catalogue_job(const struct part *loop, const struct part *scenario);
/* For grading: the scenarios in a version 1 lab had no way to say that they are untimed. */
extern bool catalogue_allows_untimed;
void catalogue_clear_job(void *job);

/* The same from names, each of which must stand for one part. */
bool catalogue_named_job(const char *loop, const char *scenario, struct job *job, GError **error);

#endif

/* Searches of a subject that makes its own marks, with no loop and no command line in between. */
#ifndef WAKECHECK_TESTS_SEARCHES_H
#define WAKECHECK_TESTS_SEARCHES_H

#include "base/json.h"
#include "search/search.h"

/* The job that runs `program` with one argument. */
struct job *bare_job(const char *program, const char *argument);

/* The one result of a search by one worker. */
json_t *search_result(const struct job *job, int depth, bool reduce);

/* The result's first finding of this kind, or NULL. */
json_t *finding_of(const json_t *result, const char *kind);

/* With a NULL `kind` the result must pass; otherwise it must have findings of that kind alone. */
void assert_finds(const json_t *result, const char *kind);

/* A reduced result must say all that the unreduced one does, in no more runs. */
void assert_agree(const json_t *reduced, const json_t *full);

/* Whether the slow, complete form of a test is asked for, by WAKECHECK_TEST_ALL. */
bool wants_everything(void);

#endif

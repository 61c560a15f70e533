/* Made-up results, for testing what is done with them. */
#ifndef WAKECHECK_TESTS_DOCUMENTS_H
#define WAKECHECK_TESTS_DOCUMENTS_H

#include "base/json.h"

/* A lost wakeup between two lines of pipe.c, the first of which is at `line`. */
json_t *sample_finding(int line, const char *after, const char *before);

/* A result of the loop "pipe", which takes over `finding` (or NULL). */
json_t *sample_result(const char *scenario, const char *verdict, const char *reason,
                      json_t *finding);

/* Takes over the results, which end with NULL. */
json_t *sample_document(json_t *const *results);
#define DOCUMENT(...) sample_document((json_t *const[]){__VA_ARGS__, NULL})
#define TYPED_DOCUMENT(...) document_from_json(DOCUMENT(__VA_ARGS__))

#endif

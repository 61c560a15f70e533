/* Reading the document that docs/results.md describes. A missing field is empty or zero. */
#ifndef WAKECHECK_REPORT_DOCUMENT_H
#define WAKECHECK_REPORT_DOCUMENT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

enum {
    DOCUMENT_FORMAT = 1
};

enum verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SKIP,
    VERDICT_INCOMPLETE,
    VERDICT_ERROR,
    VERDICTS
};

extern const char *const verdict_names[VERDICTS];

struct tally {
    json_int_t results;
    json_int_t verdicts[VERDICTS];
    json_int_t depth; /* the least that any result reached */
    json_int_t points;
    json_int_t schedules;
    json_int_t runs;
    json_int_t rounds; /* of stress */
    json_int_t accepted;
    json_int_t vanished;
};

const char *field_text(const json_t *object, const char *key);
json_int_t field_number(const json_t *object, const char *key);
bool field_same(const json_t *left, const json_t *right, const char *key);

/* A verdict that is not known counts as an error. */
enum verdict result_verdict(const json_t *result);
void result_set_verdict(json_t *result, enum verdict verdict);

/* Whether a CI system should show this result as not having passed. */
bool result_is_bad(const json_t *document, const json_t *result);

/* A deep search can cover more schedules than 63 bits count. */
void add_capped(json_int_t *sum, json_int_t term);

struct tally tally_results(const json_t *results);

/* The path as seen from the current folder if it lies below it, and otherwise as it is. */
char *short_path(const char *path);

/* Reads a JSON file of this program's format, which must hold an array under `key`. */
json_t *document_read(const char *path, const char *key, GError **error);

/* Reads a report, and refuses one whose results are not whole. */
json_t *document_read_results(const char *path, GError **error);

#endif

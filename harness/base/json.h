/*
 * Converts results to and from the JSON of docs/results.md. Reports are written with it, and
 * workers send their parts with it. Reading takes a missing field as empty or zero, so a file from
 * outside must be checked first, as document_read_results() does.
 */
#ifndef WAKECHECK_JSON_H
#define WAKECHECK_JSON_H

#include "base/result.h"

#include <jansson.h>

enum {
    DOCUMENT_FORMAT = 1
};

const char *field_text(const json_t *object, const char *key);
json_int_t field_number(const json_t *object, const char *key);
/* A verdict that is not known counts as an error. */
enum verdict field_verdict(const json_t *result);

json_t *row_to_json(const struct row *row);
json_t *ranges_to_json(const GArray *ranges);
json_t *result_to_json(const struct result *result);
json_t *document_to_json(const struct document *document);

/* Appends a struct vanished for each of these entries of a baseline. */
void read_vanished(GArray *vanished, const json_t *entries);
struct result *result_from_json(json_t *json);
struct document *document_from_json(const json_t *json);

#endif

/* One entry of a baseline: what it records of a finding, and which findings it accepts. */
#ifndef WAKECHECK_REPORT_ENTRY_H
#define WAKECHECK_REPORT_ENTRY_H

#include "base/json.h"

/* How well an entry fits a finding, best first. Findings take their entries in this order. */
enum fit {
    FIT_EXACT,       /* the same place and the same symptom */
    FIT_PLACE,       /* the same function and lines */
    FIT_EDITED,      /* one side of the window has moved, or the place of a leak */
    FIT_OTHER_BUILD, /* one of the two has no debug information, and all else agrees */
    FIT_NONE
};

json_t *entry_new(const struct result *result, const struct finding *finding);

/* What is wrong with an entry that was read from a file, or NULL. */
char *entry_problem(json_t *entry);

/* Whether the entry gives this result's loop and scenario in full, and not by a wildcard. */
bool entry_names(const json_t *entry, const struct result *result);

/* `found` is the entry_new() of one of the result's findings. */
enum fit entry_fit(const json_t *entry, const struct result *result, const json_t *found);

/* Records in an entry what has changed about a finding that it accepts. */
void entry_refresh(json_t *entry, const struct result *result, const json_t *found);

/* Adds the scenario of `found` to the entry, if that is the same fault in another scenario. */
bool entry_extend(json_t *entry, const json_t *found);

/* Takes this result's scenario out of the entry. False if that was its last. */
bool entry_narrow(json_t *entry, const struct result *result);

#endif

/* From a document of results to a report and an exit status. */
#ifndef WAKECHECK_CLI_CONCLUDE_H
#define WAKECHECK_CLI_CONCLUDE_H

#include "search/search.h"

/* Adds --format. */
void conclude_add_format_options(GOptionContext *context);

/* Adds that, --strict, --baseline and --update-baseline. */
void conclude_add_options(GOptionContext *context);

/* Reads the baseline, so that a bad one is refused before any search is spent. */
bool conclude_prepare(bool sharded, GError **error);

/* Applies the baseline, prints the report and gives the exit status. */
int conclude(json_t *document);

#endif

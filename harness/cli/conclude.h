/* Turns a document of results into a report and an exit status. */
#ifndef WAKECHECK_CLI_CONCLUDE_H
#define WAKECHECK_CLI_CONCLUDE_H

#include "search/search.h"

/* Adds --format and --html. */
void conclude_add_format_options(GOptionContext *context);

/* Adds that, --strict, --baseline and --update-baseline. */
void conclude_add_options(GOptionContext *context);

/* Whether a page was asked for. */
bool conclude_draws(void);

/* Refuses a bad baseline, or a page that cannot be written, before any search is spent. */
bool conclude_prepare(bool sharded, GError **error);

/* Applies the baseline, prints the report, writes the page and gives the exit status. */
int conclude(struct document *document);

#endif

/* What a terminal is shown while a search runs. The report follows, in its own fixed order. */
#include "cli/cli.h"
#include "cli/explore.h"
#include "report/describe.h"

#include <stdio.h>

void progress_show(const struct estimate *estimate)
{
    g_autofree char *time = estimate_time_text(estimate->seconds_left);

    fprintf(stderr, ERASE_LINE "depth %d: %d%% done, %lu runs", estimate->depth,
            (int)(100 * estimate->share), estimate->runs);
    if (estimate->seconds_left >= 0)
        fprintf(stderr, ", about %s left", time);
}

void progress_show_finding(const struct result *result, const struct finding *finding)
{
    static GHashTable *shown;
    g_autofree char *where = place_text(&finding->place);
    g_autofree char *line =
        g_strdup_printf("found  %s  %s   %s at %s: %s", result->loop, scenario_title(result),
                        finding->kind, where, finding->message);
    g_autofree char *safe = printable(line);

    if (!shown)
        shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* Many scenarios may meet one fault of a loop. */
    if (g_hash_table_add(shown, g_strjoin("\n", result->loop, finding->key, NULL)))
        fprintf(stderr, ERASE_LINE "%s\n", safe);
}

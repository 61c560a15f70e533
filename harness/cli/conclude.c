#include "cli/catalogue.h"
#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

static report_view *view = report_text;
static gboolean strict;
static gboolean update_baseline;
static char *baseline_path;
static char *page_path;
static json_t *baseline;
static bool had_finding;

static gboolean parse_format(const char *name, const char *text, void *unused, GError **error)
{
    (void)unused;
    view = report_find(text);
    return view || bad_input(error, "%s needs one of " REPORT_NAMES ", not '%s'", name, text);
}

void conclude_add_format_options(GOptionContext *context)
{
    static const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_CALLBACK, parse_format, "The report: " REPORT_NAMES,
         "FORMAT"},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &page_path, "Also draw the results as one web page",
         "FILE"},
        G_OPTION_ENTRY_NULL,
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

void conclude_add_options(GOptionContext *context)
{
    static const GOptionEntry entries[] = {
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Fail if anything is skipped", NULL},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path,
         "Accept the known findings in this file", "FILE"},
        {"update-baseline", 0, 0, G_OPTION_ARG_NONE, &update_baseline,
         "Write what is found to that file, keeping its reasons", NULL},
        G_OPTION_ENTRY_NULL,
    };

    conclude_add_format_options(context);
    g_option_context_add_main_entries(context, entries, NULL);
}

void conclude_without_baseline(void)
{
    update_baseline = FALSE;
    g_clear_pointer(&baseline_path, g_free);
}

bool conclude_draws(void)
{
    return page_path != NULL;
}

bool conclude_prepare(bool sharded, GError **error)
{
    if (page_path && !html_check_path(page_path, error))
        return false;
    if (update_baseline && !baseline_path)
        return bad_input(error, "--update-baseline needs --baseline FILE");
    if (update_baseline && sharded)
        return bad_input(error, "one shard cannot update a baseline; give the option to merge");
    if (!baseline_path)
        return true;
    if (update_baseline && !g_file_test(baseline_path, G_FILE_TEST_EXISTS))
        baseline = json_array();
    else
        baseline = baseline_read(baseline_path, error);
    return baseline != NULL;
}

bool conclude_had_finding(void)
{
    return had_finding;
}

static int exit_status(const struct document *document)
{
    struct tally tally = tally_results(document->results);

    had_finding = tally.verdicts[VERDICT_FAIL] > 0;
    if (tally.results > 0 && tally.verdicts[VERDICT_SKIP] == tally.results)
        return cli_refuse("nothing ran: every %s was skipped",
                          ((struct result *)document->results->pdata[0])->origin == ORIGIN_EXEC
                              ? "test"
                              : "scenario");
    if (tally.verdicts[VERDICT_FAIL] > 0 || (strict && tally.verdicts[VERDICT_SKIP] > 0))
        return STATUS_FINDING;
    if (tally.verdicts[VERDICT_ERROR] > 0)
        return STATUS_BAD_INPUT;
    return tally.verdicts[VERDICT_INCOMPLETE] > 0 ? STATUS_INCOMPLETE : STATUS_PASS;
}

int conclude(struct document *document)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) report = g_string_new(NULL);

    if (update_baseline)
        baseline_update(baseline, document);
    /* If the file cannot be written the report still comes, with nothing accepted. */
    if (baseline && (!update_baseline || baseline_write(baseline, baseline_path, &error)))
        baseline_apply(baseline, document);
    document->strict = strict;
    catalogue_annotate(document);
    /* `merge` needs a shard's findings as they were made. */
    if (document->shard.count == 0 || view != report_json)
        document_join_calls(document);

    view(report, document, cli_colour(STDOUT_FILENO));
    fputs(report->str, stdout);
    fflush(stdout);

    int status = error ? cli_fail(error) : exit_status(document);
    g_clear_error(&error);
    if (page_path && !html_write(page_path, g_get_prgname(), document, &error))
        return cli_fail(error);
    return status;
}

#include "cli/catalogue.h"
#include "cli/cli.h"
#include "cli/explore.h"

static int run_each_pair(const GArray *loops, const GArray *scenarios)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(struct job));

    g_array_set_clear_func(jobs, catalogue_clear_job);
    for (guint i = 0; i < loops->len; i++) {
        for (guint j = 0; j < scenarios->len; j++) {
            struct job job = catalogue_job(&g_array_index(loops, struct part, i),
                                           &g_array_index(scenarios, struct part, j));
            g_array_append_val(jobs, job);
        }
    }
    return explore((void *)jobs->data, jobs->len, false);
}

int command_run(int argc, char **argv)
{
    static const char *const every[] = {"*", NULL};
    g_auto(GStrv) patterns = NULL;
    const GOptionEntry entries[] = {
        {"scenario", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
         "Only these scenarios, or your own .c file; may repeat", "GLOB"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns, "The same as --scenario", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "[LOOP...]",
        "Check event loops: run each scenario with a timed event at every instruction.\n\n"
        "LOOP is a name from `wakecheck list`, a .so file, or a C or C++ file to build with\n"
        "CC or CXX and their flags. The default is signalfd eventfd pipe pwait.",
        entries);

    explore_add_options(context);
    if (!cli_parse(context, &argc, &argv, &error))
        return cli_fail(error);

    g_autoptr(GArray) loops = catalogue_select(
        PART_LOOP, argc > 1 ? (const char *const *)argv + 1 : reference_loops, &error);
    if (!loops)
        return cli_fail(error);
    g_autoptr(GArray) scenarios =
        catalogue_select(PART_SCENARIO, patterns ? (const char *const *)patterns : every, &error);
    if (!scenarios)
        return cli_fail(error);

    /* One list of exclusions may serve several selections, so any bundled name is no mistake. */
    g_autoptr(GArray) bundled = catalogue_bundled(PART_SCENARIO);
    for (guint i = 0; i < bundled->len; i++)
        exclude_matches(g_array_index(bundled, struct part, i).name);
    return run_each_pair(loops, scenarios);
}

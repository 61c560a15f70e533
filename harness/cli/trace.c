#include "trace/trace.h"
#include "base/place.h"
#include "cli/catalogue.h"
#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    LEAST_WIDTH = 60,
    USUAL_WIDTH = 160
};

/* Where the mechanisms differ instructively. */
static const char *const stored_scenarios[] = {"idle-signal",       "idle-wake",
                                               "signal-before-run", "signal-from-callback",
                                               "busy-descriptor",   "realtime-count"};

static char *folder;

static char *stored_path(const char *loop, const char *scenario)
{
    g_autofree char *real = realpath(home_path("traces"), NULL);
    g_autofree char *path = g_strdup_printf(
        "%s/%s/%s.strace", folder ? folder : (real ? real : home_path("traces")), loop, scenario);

    return short_path(path);
}

static char *fresh_trace(const char *loop, const char *scenario, GError **error)
{
    struct job job;

    if (!catalogue_named_job(loop, scenario, &job, error))
        return NULL;
    g_autoptr(GPtrArray) entries = record(job.argv, error);
    catalogue_clear_job(&job);
    if (!entries)
        g_prefix_error(error, "%s %s: ", loop, scenario);
    return entries ? normalise(entries) : NULL;
}

static char *file_trace(const char *path, GError **error)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    char *trace = store_read(path, notes, error);

    if (notes->len > 0)
        cli_warn("%s", notes->str);
    return trace;
}

/* A bundled name comes before a file of that name. A peer that is not built has its stored trace.
 */
static char *operand_trace(const char *operand, const char *scenario, GError **error)
{
    g_autofree char *stored = stored_path(operand, scenario);

    if (catalogue_is_file(operand) || catalogue_has_loop(operand))
        return fresh_trace(operand, scenario, error);
    if (g_file_test(operand, G_FILE_TEST_EXISTS))
        return file_trace(operand, error);
    if (g_file_test(stored, G_FILE_TEST_EXISTS))
        return file_trace(stored, error);
    return null_with(error, STATUS_BAD_INPUT,
                     "'%s' is neither a file nor a loop in `wakecheck list`", operand);
}

static int show(const char *operand, const char *scenario)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *trace = operand_trace(operand, scenario, &error);

    if (!trace)
        return cli_fail(error);
    printf(TRACE_HEADER "%s", trace);
    return STATUS_PASS;
}

static int page_width(void)
{
    struct winsize size;

    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
               ? MAX(LEAST_WIDTH, size.ws_col)
               : USUAL_WIDTH;
}

static int show_both(const char *left, const char *right, const char *scenario)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *left_name = printable(left);
    g_autofree char *right_name = printable(right);
    g_autofree char *one = operand_trace(left, scenario, &error);
    g_autofree char *other = one ? operand_trace(right, scenario, &error) : NULL;
    if (!other)
        return cli_fail(error);

    g_autofree char *page = compare_side_by_side(
        (struct trace){left_name, one}, (struct trace){right_name, other}, page_width(), &error);
    if (!page)
        return cli_fail(error);
    fputs(page, stdout);
    return STATUS_PASS;
}

/* Prints how the stored trace differs from this one, and counts it if it does. */
static bool check_one(const char *path, const char *trace, int *differing, GError **error)
{
    g_autofree char *stored = file_trace(path, error);
    if (!stored)
        return false;

    g_autofree char *name = g_strconcat(path, " (now)", NULL);
    g_autofree char *old = g_strconcat(TRACE_HEADER, stored, NULL);
    g_autofree char *new = g_strconcat(TRACE_HEADER, trace, NULL);
    g_autofree char *difference =
        compare_unified((struct trace){path, old}, (struct trace){name, new}, error);
    if (!difference)
        return false;
    fputs(difference, stdout);
    *differing += *difference != '\0';
    return true;
}

/* How many of stored_scenarios a loop is stored for. A small loop cannot count signals. */
static size_t stored_count(const char *loop)
{
    if (g_strv_contains(reference_loops, loop))
        return G_N_ELEMENTS(stored_scenarios);
    if (!catalogue_is_file(loop) && g_str_has_prefix(loop, "small/"))
        return G_N_ELEMENTS(stored_scenarios) - 1;
    return 1;
}

/* Records them all, as pairs of path and trace, before any file is touched. */
static GPtrArray *record_stored(const char *const *loops, GError **error)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);

    for (; *loops; loops++) {
        bool own = catalogue_is_file(*loops);
        g_autofree char *name = own ? g_path_get_basename(*loops) : g_strdup(*loops);

        if (own ? !folder : !catalogue_has_loop(name))
            return null_with(error, STATUS_BAD_INPUT,
                             "'%s' is not in `wakecheck list`; a .c or .so file needs --folder",
                             *loops);
        for (size_t i = 0; i < stored_count(*loops); i++) {
            char *trace = fresh_trace(*loops, stored_scenarios[i], error);
            if (!trace)
                return NULL;
            g_ptr_array_add(pairs, stored_path(name, stored_scenarios[i]));
            g_ptr_array_add(pairs, trace);
        }
    }
    return g_steal_pointer(&pairs);
}

static int check_or_update(const char *const *loops, bool update)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) pairs = record_stored(loops, &error);
    int differing = 0;

    if (!pairs)
        return cli_fail(error);
    for (guint i = 0; i < pairs->len; i += 2)
        if (update ? !store_write(pairs->pdata[i], pairs->pdata[i + 1], &error)
                   : !check_one(pairs->pdata[i], pairs->pdata[i + 1], &differing, &error))
            return cli_fail(error);

    if (differing == 0)
        printf("traces %s: %u\n", update ? "written" : "unchanged", pairs->len / 2);
    else
        printf("traces changed: %d of %u. If that is meant, use --update in place of --check.\n",
               differing, pairs->len / 2);
    return differing == 0 ? STATUS_PASS : STATUS_FINDING;
}

int command_trace(int argc, char **argv)
{
    gboolean check = FALSE;
    gboolean update = FALSE;
    gboolean diff = FALSE;
    const GOptionEntry entries[] = {
        {"diff", 0, 0, G_OPTION_ARG_NONE, &diff, "Show two traces side by side, with counts", NULL},
        {"check", 0, 0, G_OPTION_ARG_NONE, &check, "Compare loops with their stored traces", NULL},
        {"update", 0, 0, G_OPTION_ARG_NONE, &update, "Rewrite the stored traces", NULL},
        {"folder", 0, 0, G_OPTION_ARG_FILENAME, &folder,
         "Where traces are stored (default: the bundled ones)", "FOLDER"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "LOOP [SCENARIO]\n"
        "  wakecheck trace --diff A B [SCENARIO]\n"
        "  wakecheck trace --check|--update [LOOP...]",
        "Run a scenario under strace and print the log without ids, addresses or loader noise.\n"
        "The default scenario is one signal to an idle loop. To print or compare a log that\n"
        "strace wrote, give its file in place of a loop.",
        entries);

    if (!cli_parse(context, &argc, &argv, &error))
        return cli_fail(error);
    if (check + update + diff > 1)
        return cli_refuse("choose one of --diff, --check and --update");
    if (check || update)
        return check_or_update(argc > 1 ? (const char *const *)argv + 1 : reference_loops, update);

    int sides = diff ? 2 : 1;
    if (argc - 1 != sides && argc - 1 != sides + 1)
        return cli_refuse("trace needs %s, and at most one scenario",
                          diff ? "two loops or logs to compare" : "a loop or a log");
    const char *scenario = argv[sides + 1] ? argv[sides + 1] : stored_scenarios[0];
    return diff ? show_both(argv[1], argv[2], scenario) : show(argv[1], scenario);
}

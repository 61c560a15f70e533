#include "stress/stress.h"
#include "cli/catalogue.h"
#include "cli/cli.h"
#include "cli/explore.h"

#include <stdio.h>
#include <unistd.h>

static struct stress_options options = {.rounds = 1000000};

static gboolean parse_rounds(const char *name, const char *text, void *unused, GError **error)
{
    (void)unused;
    return parse_number(name, text, 1, G_MAXINT, &options.rounds, error);
}

static gboolean parse_seed(const char *name, const char *text, void *unused, GError **error)
{
    (void)unused;
    return parse_number(name, text, 0, G_MAXINT, &options.seed, error);
}

static gboolean parse_budget(const char *name, const char *text, void *unused, GError **error)
{
    (void)unused;
    return parse_seconds(name, text, &options.budget, error);
}

static void show_progress(const char *loop, guint64 done, int rounds)
{
    g_autofree char *name = printable(loop);

    fprintf(stderr, ERASE_LINE "%s: %" G_GUINT64_FORMAT " of %d rounds", name, done, rounds);
}

static int race_each(const GArray *loops)
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GError) error = NULL;

    options.racer = home_path("racer");
    options.progress = cli_terminal(STDERR_FILENO) ? show_progress : NULL;
    for (guint i = 0; i < loops->len; i++) {
        const struct part *loop = &g_array_index(loops, struct part, i);
        struct result *result = stress(loop->name, loop->object, &options, &error);

        if (options.progress)
            fputs(ERASE_LINE, stderr);
        if (!result)
            return cli_fail(error);
        g_ptr_array_add(document->results, result);
    }
    return conclude(document);
}

int command_stress(int argc, char **argv)
{
    static const GOptionEntry entries[] = {
        {"rounds", 0, 0, G_OPTION_ARG_CALLBACK, parse_rounds,
         "Bursts of events for each loop (default 1000000)", "N"},
        {"seed", 0, 0, G_OPTION_ARG_CALLBACK, parse_seed,
         "Chooses the events and pauses (default: random)", "N"},
        {"budget", 0, 0, G_OPTION_ARG_CALLBACK, parse_budget,
         "Stop each loop after this long, as incomplete", "SECONDS"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "[LOOP...]",
        "Race event loops on real cores, untraced: send signals and wakes at random times,\n"
        "and fail a loop that falls asleep while a callback is owed.\n\n"
        "LOOP is as for `wakecheck run`. The default is signalfd eventfd pipe pwait.",
        entries);

    options.seed = g_random_int_range(0, G_MAXINT);
    conclude_add_format_options(context);
    if (!cli_parse(context, &argc, &argv, &error) || !conclude_prepare(false, &error))
        return cli_fail(error);

    g_autoptr(GArray) loops = catalogue_select(
        PART_LOOP, argc > 1 ? (const char *const *)argv + 1 : reference_loops, &error);
    return loops ? race_each(loops) : cli_fail(error);
}

#include "cli/catalogue.h"
#include "cli/cli.h"

#include <stdio.h>

static bool scenario_job(char **words, struct job *job, GError **error)
{
    if (g_strv_length(words) < 2 || !compile_use_settings(words + 2))
        return bad_input(error, "the token names no loop and scenario");
    return catalogue_named_job(words[0], words[1], job, error);
}

int replay_job(const struct job *job, const char *token, bool debug)
{
    g_autoptr(GError) error = NULL;

    if (debug)
        return search_debug(job, token, &error) ? STATUS_PASS : cli_fail(error);

    g_autoptr(Document) document = search_replay(job, token, &error);
    return document ? conclude(document) : cli_fail(error);
}

static int show_words(char **words)
{
    for (char **word = words; *word; word++) {
        g_autofree char *text = g_strescape(*word, "\"");

        puts(text);
    }
    return STATUS_PASS;
}

int command_replay(int argc, char **argv)
{
    static struct job job;
    gboolean debug = FALSE;
    gboolean show = FALSE;
    const GOptionEntry entries[] = {
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &debug,
         "Hand the process to gdb, stopped where the last timed event lands", NULL},
        {"show", 0, 0, G_OPTION_ARG_NONE, &show,
         "Run nothing, and print what the token holds, one word to a line", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "TOKEN",
        "Repeat the run behind a finding. The token is tied to the binaries that made it:\n"
        "for your own files, replay from the same folder. A token can run any command,\n"
        "so read one from a stranger with --show first.",
        entries);

    conclude_add_format_options(context);
    if (!cli_parse(context, &argc, &argv, &error) || !conclude_prepare(false, &error))
        return cli_fail(error);
    if (argc != 2)
        return cli_refuse("replay needs one token, as printed under a finding");
    if (debug && conclude_draws())
        return cli_refuse("--gdb makes no report, so it cannot go with --html");

    const char *token = g_strstrip(argv[1]);
    g_auto(GStrv) words = token_words(token, &error);
    if (words && show)
        return show_words(words);
    if (!words || !doctor_can_trace(&error) ||
        !(g_strcmp0(words[0], "exec") == 0   ? exec_job
          : g_strcmp0(words[0], "test") == 0 ? test_job
                                             : scenario_job)(words, &job, &error))
        return cli_fail(error);
    return replay_job(&job, token, debug);
}

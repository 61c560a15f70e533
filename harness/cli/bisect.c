/*
 * `wakecheck bisect`: a search with the exit statuses of `git bisect run`. Git takes nearly every
 * status but 0 for a bad commit, so it would blame one at which nothing could be checked.
 */
#include "cli/cli.h"

enum {
    BISECT_GOOD = 0,
    BISECT_BAD = 1,
    BISECT_SKIP = 125,
    BISECT_ABORT = 128
};

static bool is_bisecting;

int bisect_fatal_status(int status)
{
    return is_bisecting ? BISECT_ABORT : status;
}

static int translate(int status, bool seeks_fix)
{
    if (cli_misused || status == STATUS_CANNOT_TRACE)
        return BISECT_ABORT;
    if (status == STATUS_PASS)
        return seeks_fix ? BISECT_BAD : BISECT_GOOD;
    /* Under --strict a skipped scenario has this status too, and it shows nothing either way. */
    if (status == STATUS_FINDING && conclude_had_finding())
        return seeks_fix ? BISECT_GOOD : BISECT_BAD;
    cli_warn("this commit cannot be judged, so git will skip it");
    return BISECT_SKIP;
}

int command_bisect(int argc, char **argv)
{
    static const char *const searches[] = {"run", "exec", "test", NULL};
    gboolean seeks_fix = FALSE;
    const GOptionEntry entries[] = {
        {"fix", 0, 0, G_OPTION_ARG_NONE, &seeks_fix,
         "Seek the commit that mended a fault: 0 is a finding, and 1 a pass", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context =
        cli_options("run|exec|test [ARGUMENT...]",
                    "Search with the exit statuses of `git bisect run`: 0 for a pass, 1 for a\n"
                    "finding, 125 for a commit that cannot be built, loaded or judged, and 128\n"
                    "for a mistake in the command or a machine that cannot trace.",
                    entries);
    int own = 1;

    is_bisecting = true;
    while (own < argc && argv[own][0] == '-')
        own++;

    /* The parser would take the search's own `--` away, so it sees only our words. */
    g_autofree char **copy = g_memdup2(argv, (own + 1) * sizeof *argv);
    char **words = copy;
    if (!cli_parse(context, &(int){own}, &words, &error))
        return bisect_fatal_status(cli_fail(error));
    if (own == argc || !g_strv_contains(searches, argv[own]))
        return bisect_fatal_status(cli_refuse("bisect needs a command: run, exec or test"));

    g_autofree char *name = g_strconcat("wakecheck ", argv[own], NULL);
    int (*command)(int, char **) = g_str_equal(argv[own], "run")    ? command_run
                                   : g_str_equal(argv[own], "exec") ? command_exec
                                                                    : command_test;
    g_set_prgname(name);
    return translate(command(argc - own, argv + own), seeks_fix);
}

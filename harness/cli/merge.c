#include "cli/cli.h"

int command_merge(int argc, char **argv)
{
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "FILE...", "Join the reports that `--shard I/N --format json` wrote, one for each shard.",
        NULL);

    conclude_add_options(context);
    if (!cli_parse(context, &argc, &argv, &error) || !conclude_prepare(false, &error))
        return cli_fail(error);
    if (argc < 2)
        return cli_refuse("merge needs the JSON report of each shard");

    for (int i = 1; i < argc; i++) {
        struct document *shard = document_read_results(argv[i], &error);
        if (!shard)
            return cli_fail(error);
        baseline_undo(shard);
        g_ptr_array_add(shards, shard);
    }

    g_autoptr(Document) document = search_merge(shards, &error);
    return document ? conclude(document) : cli_fail(error);
}

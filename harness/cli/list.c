#include "cli/catalogue.h"
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

/* A broken loop's finding kind is in a file beside it. */
static json_t *expected_kind(const struct part *loop)
{
    int stem = (int)(strlen(loop->object) - strlen(".so"));
    g_autofree char *path = g_strdup_printf("%.*s.expects", stem, loop->object);
    g_autofree char *kind = NULL;

    return g_file_get_contents(path, &kind, NULL, NULL) ? json_string(g_strstrip(kind))
                                                        : json_null();
}

static json_t *list_loops(void)
{
    g_autoptr(GArray) loops = catalogue_bundled(PART_LOOP);
    json_t *entries = json_array();

    for (guint i = 0; i < loops->len; i++) {
        const struct part *loop = &g_array_index(loops, struct part, i);
        /* A peer whose library has gone is still listed; running it gives the cause. */
        g_auto(GStrv) version =
            g_str_equal(loop->group, "peer") ? catalogue_describe(PART_LOOP, loop, 1, NULL) : NULL;

        json_array_append_new(entries, json_pack("{ss ss so ss*}", "name", loop->name, "group",
                                                 loop->group, "expects", expected_kind(loop),
                                                 "version", version ? *version : NULL));
    }
    return entries;
}

static json_t *list_scenarios(GError **error)
{
    g_autoptr(GArray) scenarios =
        catalogue_select(PART_SCENARIO, (const char *[]){"*", NULL}, error);
    if (!scenarios)
        return NULL;

    const struct part *parts = (void *)scenarios->data;
    g_auto(GStrv) summaries = catalogue_describe(PART_SCENARIO, parts, scenarios->len, error);
    if (!summaries)
        return NULL;

    json_t *entries = json_array();
    for (guint i = 0; i < scenarios->len; i++)
        json_array_append_new(entries,
                              json_pack("{ss ss}", "name", parts[i].name, "summary", summaries[i]));
    return entries;
}

/* Prints each entry's name, and beside it whichever of these fields it has. */
static void print_table(const char *heading, json_t *entries, const char *const *fields)
{
    size_t index;
    json_t *entry;
    int width = 0;

    json_array_foreach(entries, index, entry)
        width = MAX(width, (int)strlen(field_text(entry, "name")));
    puts(heading);
    json_array_foreach(entries, index, entry) {
        printf("  %-*s", width, field_text(entry, "name"));
        for (const char *const *field = fields; *field; field++)
            if (*field_text(entry, *field))
                printf("  %s", field_text(entry, *field));
        putchar('\n');
    }
}

int command_list(int argc, char **argv)
{
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "The report: text, json", "FORMAT"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        NULL, "Name the bundled loops and scenarios, and the finding each broken loop gives.",
        entries);

    if (!cli_parse(context, &argc, &argv, &error))
        return cli_fail(error);
    if (argc > 1)
        return cli_refuse("list takes no operand, but got '%s'", argv[1]);
    report_view *view = format ? report_find(format) : report_text;
    if (view != report_text && view != report_json)
        return cli_refuse("--format needs text or json, not '%s'", format);

    json_auto_t *scenarios = list_scenarios(&error);
    if (!scenarios)
        return cli_fail(error);
    json_auto_t *loops = list_loops();

    if (view == report_text) {
        print_table("Loops:", loops, (const char *[]){"group", "expects", "version", NULL});
        print_table("\nScenarios:", scenarios, (const char *[]){"summary", NULL});
        return STATUS_PASS;
    }
    json_auto_t *document =
        json_pack("{si sO sO}", "format", DOCUMENT_FORMAT, "loops", loops, "scenarios", scenarios);
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
    return STATUS_PASS;
}

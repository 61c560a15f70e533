#include "cli/catalogue.h"

#include "cli/cli.h"
#include "drivers/scenario.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

const char *const reference_loops[] = {"signalfd", "eventfd", "pipe", "pwait", NULL};

static const char *const nouns[] = {[PART_LOOP] = "loop", [PART_SCENARIO] = "scenario"};

/* By kind, from the name of each selected part to what it says of itself. */
static GData *descriptions[G_N_ELEMENTS(nouns)];

/* Interned strings need no owner. */
static const char *intern(char *text)
{
    const char *lasting = g_intern_string(text);

    g_free(text);
    return lasting;
}

const char *home_path(const char *name)
{
    static const char *home;

    if (!home) {
        g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
        g_autofree char *folder = g_path_get_dirname(self ? self : "/");

        home = intern(g_canonicalize_filename("lib/wakecheck", folder));
        if (!g_file_test(home, G_FILE_TEST_IS_DIR))
            home = intern(g_canonicalize_filename("../lib/wakecheck", folder));
    }
    return intern(g_build_filename(home, name, NULL));
}

static bool has_part(const GArray *parts, const char *name)
{
    for (guint i = 0; i < parts->len; i++)
        if (g_str_equal(g_array_index(parts, struct part, i).name, name))
            return true;
    return false;
}

static void add_once(GArray *parts, struct part part)
{
    if (!has_part(parts, part.name))
        g_array_append_val(parts, part);
}

static int compare_parts(const void *left, const void *right)
{
    return strcmp(((const struct part *)left)->name, ((const struct part *)right)->name);
}

static void add_folder(GArray *parts, const char *folder, const char *prefix, const char *group)
{
    g_autoptr(GDir) listing = g_dir_open(home_path(folder), 0, NULL);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct part));

    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(file, ".so"))
            continue;
        int stem = (int)(strlen(file) - strlen(".so"));
        struct part part = {intern(g_strdup_printf("%s%.*s", prefix, stem, file)),
                            intern(g_build_filename(home_path(folder), file, NULL)), group};
        g_array_append_val(found, part);
    }
    g_array_sort(found, compare_parts);
    for (guint i = 0; i < found->len; i++)
        add_once(parts, g_array_index(found, struct part, i));
}

GArray *catalogue_bundled(enum part_kind kind)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));

    if (kind == PART_SCENARIO) {
        add_folder(parts, "scenarios", "", NULL);
        return parts;
    }
    for (const char *const *name = reference_loops; *name; name++) {
        g_autofree char *file = g_strdup_printf("loops/%s.so", *name);
        add_once(parts, (struct part){*name, home_path(file), "reference"});
    }
    add_folder(parts, "loops", "", "reference");
    add_folder(parts, "loops/small", "small/", "small");
    add_folder(parts, "loops/broken", "broken/", "broken");
    add_folder(parts, "loops/peers", "", "peer");
    return parts;
}

bool catalogue_has_loop(const char *name)
{
    g_autoptr(GArray) loops = catalogue_bundled(PART_LOOP);

    return has_part(loops, name);
}

bool catalogue_is_file(const char *name)
{
    return compile_accepts(name) || g_str_has_suffix(name, ".so");
}

static bool add_file(GArray *parts, enum part_kind kind, const char *path, GError **error)
{
    if (access(path, R_OK) < 0)
        return bad_input(error, "cannot read %s %s: %s", nouns[kind], path, g_strerror(errno));
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return bad_input(error, "%s %s is not a file", nouns[kind], path);

    const char *object = compile_accepts(path) ? compile(path, home_path("include"), error)
                                               : intern(g_canonicalize_filename(path, NULL));
    if (object)
        add_once(parts, (struct part){g_intern_string(path), object, NULL});
    return object != NULL;
}

static bool add_matches(GArray *parts, enum part_kind kind, const char *pattern, GError **error)
{
    g_autoptr(GArray) bundled = catalogue_bundled(kind);
    bool matched = false;

    for (guint i = 0; i < bundled->len; i++) {
        struct part part = g_array_index(bundled, struct part, i);
        if (fnmatch(pattern, part.name, 0) == 0) {
            add_once(parts, part);
            matched = true;
        }
    }
    cli_misused |= !matched;
    return matched || bad_input(error,
                                "unknown %s '%s': give a .c, .cc or .so file, or a name or glob "
                                "that matches `wakecheck list`",
                                nouns[kind], pattern);
}

GArray *catalogue_select(enum part_kind kind, const char *const *names, GError **error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));

    if (access(home_path("subject"), X_OK) < 0)
        return null_with(error, STATUS_FAULT, "the installation is incomplete: %s: %s",
                         home_path("subject"), g_strerror(errno));
    for (; *names; names++)
        if (!(catalogue_is_file(*names) ? add_file : add_matches)(parts, kind, *names, error))
            return NULL;

    g_auto(GStrv) answers = catalogue_describe(kind, (void *)parts->data, parts->len, error);
    for (guint i = 0; answers && i < parts->len; i++) {
        struct part part = g_array_index(parts, struct part, i);

        /* The version of our own loops is only that of wakecheck. */
        if (!part.group || g_str_equal(part.group, "peer"))
            g_datalist_set_data(&descriptions[kind], part.name, (char *)intern_text(answers[i]));
    }
    return answers ? g_steal_pointer(&parts) : NULL;
}

void catalogue_annotate(struct document *document)
{
    for (guint i = 0; i < document->results->len; i++) {
        struct result *result = document->results->pdata[i];
        const char *version = g_datalist_get_data(&descriptions[PART_LOOP], result->loop);
        const char *summary = g_datalist_get_data(&descriptions[PART_SCENARIO], result->scenario);

        result->version = version ? version : result->version;
        result->summary = summary ? summary : result->summary;
    }
}

/* The loader's own words name a missing symbol, or advise an LD_PRELOAD that would not help. */
static const char *sanitizer_advice(const char *complaint)
{
    if (!g_regex_match_simple("ASan runtime|__(a|hwa|m|t)san_|lib(a|hwa|l|t)san\\.so", complaint, 0,
                              0))
        return "";
    return "It was built with a sanitizer such as ASan, whose runtime must start before the "
           "program does. wakecheck loads it into a process that is already running. Build it, "
           "and the libraries that it links, without -fsanitize";
}

/* Appends the last field of each line that the subject prints about these parts. */
static bool ask_subject(enum part_kind kind, const struct part *parts, size_t count,
                        GStrvBuilder *answers, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GError) failure = NULL;
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    int status;

    g_strv_builder_add_many(builder, home_path("subject"),
                            kind == PART_LOOP ? "--loop" : "--scenario", NULL);
    for (size_t i = 0; i < count; i++)
        g_strv_builder_add(builder, parts[i].object);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    if (!g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &out, &err, &status, error))
        return false;
    if (!g_spawn_check_wait_status(status, &failure))
        return bad_input(error, "cannot load %s %s: %s%s", nouns[kind],
                         count == 1 ? parts->name : "files", *err ? err : failure->message,
                         sanitizer_advice(err));

    g_auto(GStrv) lines = g_strsplit(out, "\n", 0);
    char **line = lines;
    for (size_t i = 0; i < count; i++) {
        while (*line && !strchr(*line, '\t'))
            line++;
        g_strv_builder_add(answers, *line ? strrchr(*line++, '\t') + 1 : "");
    }
    return true;
}

char **catalogue_describe(enum part_kind kind, const struct part *parts, size_t count,
                          GError **error)
{
    g_autoptr(GStrvBuilder) answers = g_strv_builder_new();
    size_t at_once = kind == PART_LOOP ? 1 : count;

    for (size_t i = 0; i < count; i += at_once)
        if (!ask_subject(kind, parts + i, at_once, answers, error))
            return NULL;
    return g_strv_builder_end(answers);
}

bool catalogue_allows_untimed;

struct job catalogue_job(const struct part *loop, const struct part *scenario)
{
    const char *argv[] = {home_path("subject"), loop->object, scenario->object, NULL};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    g_strv_builder_add_many(words, loop->name, scenario->name, NULL);
    compile_add_settings(words, loop->name, scenario->name);
    return (struct job){
        .loop = g_utf8_make_valid(loop->name, -1),
        .scenario = g_utf8_make_valid(scenario->name, -1),
        .argv = g_strdupv((char **)argv),
        .words = g_strv_builder_end(words),
        .files = g_strdupv((char **)argv),
        .driver = &scenario_driver,
        .runtime = argv[0],
        .script = scenario->object,
        /* Whether a bundled scenario has anything to time can depend on the loop. */
        .may_be_untimed = catalogue_allows_untimed || !catalogue_is_file(scenario->name),
    };
}

void catalogue_clear_job(void *job)
{
    struct job *cleared = job;

    g_free(cleared->loop);
    g_free(cleared->scenario);
    g_strfreev(cleared->argv);
    g_strfreev(cleared->words);
    g_strfreev(cleared->files);
}

static bool select_one(enum part_kind kind, const char *name, struct part *part, GError **error)
{
    g_autoptr(GArray) parts = catalogue_select(kind, (const char *[]){name, NULL}, error);

    if (!parts)
        return false;
    *part = g_array_index(parts, struct part, 0);
    return parts->len == 1 || bad_input(error, "'%s' matches more than one %s", name, nouns[kind]);
}

bool catalogue_named_job(const char *loop, const char *scenario, struct job *job, GError **error)
{
    struct part parts[2];

    if (!select_one(PART_LOOP, loop, &parts[PART_LOOP], error) ||
        !select_one(PART_SCENARIO, scenario, &parts[PART_SCENARIO], error))
        return false;
    *job = catalogue_job(&parts[PART_LOOP], &parts[PART_SCENARIO]);
    return true;
}

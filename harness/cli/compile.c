#include "cli/cli.h"

#include <string.h>

struct language {
    const char *suffixes; /* a regular expression */
    const char *compiler, *default_compiler, *flags;
    const char *features;
};

/* An empty definition agrees with the `#define _GNU_SOURCE` that a C file may have. */
static const struct language languages[] = {
    {"\\.c\\z", "CC", "cc", "CFLAGS", "-D_GNU_SOURCE="},
    {"\\.(cc|cpp|cxx|C)\\z", "CXX", "c++", "CXXFLAGS", "-D_GNU_SOURCE"},
};

static char **settings; /* from a token; or NULL for the environment */

static const struct language *language_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (g_regex_match_simple(languages[i].suffixes, name, G_REGEX_RAW, 0))
            return &languages[i];
    return NULL;
}

bool compile_accepts(const char *name)
{
    return language_of(name) != NULL;
}

static const char *variable(const char *name)
{
    return settings ? g_environ_getenv(settings, name) : g_getenv(name);
}

static const char *const variables[] = {"CC",       "CXX",     "CPPFLAGS", "CFLAGS",
                                        "CXXFLAGS", "LDFLAGS", "LDLIBS",   NULL};

void compile_add_settings(GStrvBuilder *words, const char *loop, const char *scenario)
{
    if (!compile_accepts(loop) && !compile_accepts(scenario))
        return;
    for (const char *const *name = variables; *name; name++) {
        const char *value = variable(*name);
        g_autofree char *word = value && *value ? g_strconcat(*name, "=", value, NULL) : NULL;

        if (word)
            g_strv_builder_add(words, word);
    }
}

bool compile_use_settings(char **words)
{
    for (char **word = words; *word; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));

        if (!g_strv_contains(variables, name))
            return false;
    }
    settings = g_strdupv(words);
    return true;
}

/* Appends the words of a variable, split as a shell would. */
static bool add_variable(GStrvBuilder *command, const char *name, const char *fallback,
                         GError **error)
{
    g_autofree char *value = g_strdup(variable(name));
    const char *text = value && *g_strstrip(value) ? value : fallback;
    g_auto(GStrv) words = NULL;

    if (!text)
        return true;
    if (!g_shell_parse_argv(text, NULL, &words, error)) {
        g_prefix_error(error, "cannot read %s: ", name);
        return false;
    }
    g_strv_builder_addv(command, (const char **)words);
    return true;
}

static char **compiler_command(const char *source, const char *headers, const char *object,
                               GError **error)
{
    const struct language *language = language_of(source);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *here = g_get_current_dir();
    g_autofree char *hide_here = g_strdup_printf("-ffile-prefix-map=%s=.", here);
    /* The compiler would take /a-b.c to lie in the folder /a. The later map wins. */
    g_autofree char *keep_source = g_strdup_printf("-ffile-prefix-map=%s=%s", source, source);
    g_autofree char *operand = g_strconcat(source[0] == '-' ? "./" : "", source, NULL);

    if (!add_variable(command, language->compiler, language->default_compiler, error))
        return NULL;
    g_strv_builder_add_many(command, "-g", "-fPIC", "-pthread", language->features, "-I", headers,
                            hide_here, "-frandom-seed=wakecheck", NULL);
    if (g_str_has_prefix(source, here) && source[strlen(here)] != '/')
        g_strv_builder_add(command, keep_source);
    if (!add_variable(command, "CPPFLAGS", NULL, error) ||
        !add_variable(command, language->flags, "-O2", error) ||
        !add_variable(command, "LDFLAGS", NULL, error))
        return NULL;
    g_strv_builder_add_many(command, "-fno-optimize-sibling-calls", "-shared", "-Wl,-z,now", "-o",
                            object, operand, NULL);
    return add_variable(command, "LDLIBS", NULL, error) ? g_strv_builder_end(command) : NULL;
}

const char *compile(const char *source, const char *headers, GError **error)
{
    g_autofree char *base = g_path_get_basename(source);
    g_autofree char *name = g_strdup_printf("%.*s.so", (int)(strrchr(base, '.') - base), base);
    const char *object = temporary_path(name, error);
    g_auto(GStrv) command = object ? compiler_command(source, headers, object, error) : NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SOURCE_DATE_EPOCH", "0", FALSE);
    int status;

    if (!command)
        return NULL;
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, NULL, &status, error)) {
        g_prefix_error(error, "cannot compile %s: ", source);
        return NULL;
    }
    return status == 0 ? object : null_with(error, STATUS_BAD_INPUT, "%s did not compile", source);
}

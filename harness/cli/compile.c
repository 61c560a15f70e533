#include "cli/cli.h"

#include <string.h>

/* Appends the words of an environment variable, split as a shell would. */
static bool add_variable(GStrvBuilder *command, const char *name, const char *fallback,
                         GError **error)
{
    g_autofree char *value = g_strdup(g_getenv(name));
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
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *here = g_get_current_dir();
    g_autofree char *hide_here = g_strdup_printf("-ffile-prefix-map=%s=.", here);
    g_autofree char *operand = g_strconcat(source[0] == '-' ? "./" : "", source, NULL);

    if (!add_variable(command, "CC", "cc", error))
        return NULL;
    /* An empty definition agrees with the `#define _GNU_SOURCE` that a file may have. */
    g_strv_builder_add_many(command, "-g", "-fPIC", "-pthread", "-D_GNU_SOURCE=", "-I", headers,
                            hide_here, "-frandom-seed=wakecheck", NULL);
    if (!add_variable(command, "CPPFLAGS", NULL, error) ||
        !add_variable(command, "CFLAGS", "-O2", error) ||
        !add_variable(command, "LDFLAGS", NULL, error))
        return NULL;
    g_strv_builder_add_many(command, "-fno-optimize-sibling-calls", "-shared", "-Wl,-z,now", "-o",
                            object, operand, NULL);
    return add_variable(command, "LDLIBS", NULL, error) ? g_strv_builder_end(command) : NULL;
}

const char *compile(const char *source, const char *headers, GError **error)
{
    g_autofree char *base = g_path_get_basename(source);
    g_autofree char *name = g_strdup_printf("%.*s.so", (int)(strlen(base) - strlen(".c")), base);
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

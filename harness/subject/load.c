/* Loads a loop or a scenario, and refuses one that cannot be used. */
#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

__attribute__((format(printf, 2, 3))) static _Noreturn void refuse(const char *path,
                                                                   const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)fprintf(stderr, "%s: ", path);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}

/* Both kinds of table begin with the version of their interface. */
static const void *load_table(const char *path, const char *symbol, unsigned interface)
{
    /* Given a name with no slash, dlopen would search the library path instead. */
    char file[PATH_MAX];
    if (realpath(path, file) == NULL)
        refuse(path, "%s", strerror(errno));

    void *module = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (module == NULL)
        refuse(path, "cannot be loaded: %s", dlerror());

    const unsigned *table = dlsym(module, symbol);
    if (table == NULL)
        refuse(path, "does not define the symbol %s", symbol);
    if (*table != interface)
        refuse(path, "has interface version %u, but this wakecheck needs version %u", *table,
               interface);
    return table;
}

static void require_field(const char *path, bool present, const char *field)
{
    if (!present)
        refuse(path, "leaves out `%s`, which is required", field);
}

const struct wakeloop_ops *load_loop(const char *path)
{
    const struct wakeloop_ops *loop = load_table(path, "wakeloop_module", WAKELOOP_INTERFACE);

    require_field(path, loop->name != NULL, "name");
    require_field(path, loop->create != NULL, "create");
    require_field(path, loop->destroy != NULL, "destroy");
    require_field(path, loop->run != NULL, "run");
    require_field(path, loop->stop != NULL, "stop");
    return loop;
}

const struct scenario *load_scenario(const char *path)
{
    const struct scenario *scenario = load_table(path, "wakecheck_scenario", SCENARIO_INTERFACE);

    require_field(path, scenario->summary != NULL, "summary");
    require_field(path, scenario->play != NULL, "play");
    return scenario;
}

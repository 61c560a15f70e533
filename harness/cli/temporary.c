#include "cli/cli.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct temporary {
    char *folder;
    char *path;
    struct temporary *next;
};

/* A handler walks this list, so an entry is complete before it is linked in. */
static struct temporary *_Atomic temporaries;
static pid_t owner;

static void remove_all(void)
{
    if (getpid() != owner)
        return;
    for (const struct temporary *each = temporaries; each; each = each->next) {
        unlink(each->path);
        rmdir(each->folder);
    }
}

static void remove_and_die(int signal_number)
{
    remove_all();
    raise(signal_number);
}

static void arrange_removal(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction removal = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};

    owner = getpid();
    atexit(remove_all);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction present;
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(endings[i], &removal, NULL);
    }
}

const char *temporary_path(const char *name, GError **error)
{
    if (!owner)
        arrange_removal();

    char *folder = g_dir_make_tmp("wakecheck-XXXXXX", error);
    if (!folder)
        return NULL;

    struct temporary *temporary = g_new(struct temporary, 1);
    *temporary = (struct temporary){folder, g_build_filename(folder, name, NULL), temporaries};
    temporaries = temporary;
    return temporary->path;
}

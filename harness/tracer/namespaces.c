#include "tracer/namespaces.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixmounts.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

struct cover {
    char *folder;
    bool holds_mounts;
};

/* In order of their paths, so that a folder comes before those inside it. */
static GArray *covers;

static bool write_file(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && write(file, text, strlen(text)) >= 0;

    close(file);
    return written;
}

/* Root needs no user namespace, and without one it can still become another user. */
static bool unshare_all(bool *is_mapped)
{
    const int flags = CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC;
    g_autofree char *user = g_strdup_printf("%u %u 1", geteuid(), geteuid());
    g_autofree char *group = g_strdup_printf("%u %u 1", getegid(), getegid());

    *is_mapped = unshare(flags) != 0;
    return !*is_mapped ||
           (unshare(flags | CLONE_NEWUSER) == 0 && write_file("/proc/self/setgroups", "deny") &&
            write_file("/proc/self/uid_map", user) && write_file("/proc/self/gid_map", group));
}

static bool raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int any = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool raised = any >= 0 && ioctl(any, SIOCSIFFLAGS, &request) == 0;

    close(any);
    return raised;
}

static bool make_read_only(const char *path)
{
    struct mount_attr change = {.attr_set = MOUNT_ATTR_RDONLY, .propagation = MS_PRIVATE};

    return mount_setattr(AT_FDCWD, path, AT_RECURSIVE, &change, sizeof change) == 0;
}

/* A process may change its own entries in /proc, and not the kernel's settings. */
static bool protect_files(void)
{
    struct mount_attr change = {.attr_clr = MOUNT_ATTR_RDONLY};

    return make_read_only("/") &&
           mount("/proc/sys", "/proc/sys", NULL, MS_BIND | MS_REC, NULL) == 0 &&
           mount_setattr(AT_FDCWD, "/proc", 0, &change, sizeof change) == 0;
}

static bool lay_overlay(const char *folder, int original, const struct stat *status, bool is_mapped)
{
    /* The folder's own name could hold a comma, which would end the option. */
    g_autofree char *options =
        g_strdup_printf("lowerdir=/proc/self/fd/%d,upperdir=upper,workdir=work%s", original,
                        is_mapped ? ",userxattr" : "");

    return chdir(folder) == 0 && mkdir("work", 0700) == 0 && mkdir("upper", 0700) == 0 &&
           (is_mapped || chown("upper", status->st_uid, status->st_gid) == 0) &&
           chmod("upper", status->st_mode | (is_mapped ? S_IRWXU : 0)) == 0 &&
           mount("overlay", folder, "overlay", 0, options) == 0;
}

static bool show_entry(const char *from, const char *to)
{
    g_autofree char *target = g_file_read_link(from, NULL);

    if (target)
        return symlink(target, to) == 0;
    return (g_file_test(from, G_FILE_TEST_IS_DIR) ? mkdir(to, 0700) : mknod(to, S_IFREG, 0)) == 0 &&
           (mount(from, to, NULL, MS_BIND | MS_REC, NULL) == 0 || errno == ENOENT);
}

/* An overlay would hide the mounts in the folder. So new entries go in memory, beside the old. */
static bool show_entries(const char *folder, int original, const struct stat *status)
{
    g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", original);
    g_autoptr(GDir) entries = g_dir_open(source, 0, NULL);
    bool shown = entries && chmod(folder, status->st_mode) == 0;

    for (const char *name = NULL; shown && (name = g_dir_read_name(entries));) {
        g_autofree char *from = g_build_filename(source, name, NULL);
        g_autofree char *to = g_build_filename(folder, name, NULL);

        shown = show_entry(from, to);
    }
    return shown;
}

static bool lay_cover(const struct cover *cover, bool is_mapped)
{
    int original = open(cover->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct statvfs volume;
    struct stat status;

    /* It may be gone since, or lie under an earlier cover. */
    if (original < 0 || fstat(original, &status) != 0 || fstatvfs(original, &volume) != 0 ||
        !(volume.f_flag & ST_RDONLY))
        return true;
    return mount("tmpfs", cover->folder, "tmpfs", 0, NULL) == 0 &&
           (cover->holds_mounts ? show_entries(cover->folder, original, &status)
                                : lay_overlay(cover->folder, original, &status, is_mapped));
}

bool namespaces_enter(void)
{
    g_autofree char *here = getcwd(NULL, 0);
    bool is_mapped = false;
    bool entered = here && unshare_all(&is_mapped) && raise_loopback() && protect_files();

    for (size_t i = 0; entered && covers && i < covers->len; i++)
        entered = lay_cover(&g_array_index(covers, struct cover, i), is_mapped);
    return entered && chdir(here) == 0;
}

static bool holds_mounts(const char *folder)
{
    GList *mounts = g_unix_mounts_get(NULL);
    g_autofree char *prefix =
        g_str_equal(folder, "/") ? g_strdup("/") : g_strconcat(folder, "/", NULL);
    bool holds = false;

    for (const GList *link = mounts; link; link = link->next)
        holds |= g_str_has_prefix(g_unix_mount_get_mount_path(link->data), prefix);
    g_list_free_full(mounts, (GDestroyNotify)g_unix_mount_free);
    return holds;
}

/*
 * A file can be renamed only within one overlay, so a wide one is best. But an overlay copies each
 * folder on the way to a change, and it can copy only those whose owner and group are ours.
 */
static char *widest_around(const char *folder)
{
    char *parent = g_path_get_dirname(folder);
    struct stat status;
    bool widens = stat(folder, &status) == 0 &&
                  (geteuid() == 0 || (status.st_uid == geteuid() && status.st_gid == getegid())) &&
                  access(parent, W_OK) == 0 && !holds_mounts(parent);
    char *widest = widens ? widest_around(parent) : g_strdup(folder);

    g_free(parent);
    return widest;
}

bool namespaces_cover(const char *folder)
{
    struct cover cover = {widest_around(folder), false};
    size_t at = 0;

    if (!covers)
        covers = g_array_new(FALSE, FALSE, sizeof(struct cover));
    while (at < covers->len &&
           strcmp(g_array_index(covers, struct cover, at).folder, cover.folder) < 0)
        at++;
    /* A mount on the root would not be seen by a process that is already there. */
    if (g_str_equal(cover.folder, "/") ||
        (at < covers->len &&
         g_str_equal(g_array_index(covers, struct cover, at).folder, cover.folder))) {
        g_free(cover.folder);
        return false;
    }
    cover.holds_mounts = holds_mounts(cover.folder);
    g_array_insert_val(covers, at, cover);
    return true;
}

/* Each start in a new view must also have the same addresses, or no footprint would hold. */
static bool try_everything(void)
{
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        namespaces_cover("/usr/share");
        _exit(personality(ADDR_NO_RANDOMIZE) < 0 || !namespaces_enter());
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

bool namespaces_work(void)
{
    static enum {
        UNTRIED,
        WORK,
        REFUSED
    } known;

    if (known == UNTRIED)
        known = try_everything() ? WORK : REFUSED;
    return known == WORK;
}

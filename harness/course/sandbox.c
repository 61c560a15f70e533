#include "course/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <pwd.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    /* A range that distributions leave alone, and that a container's 65,536 ids include. */
    FIRST_USER = 60600,
    LAST_USER = 61100,
    DESCRIPTOR_LIMIT = 256,
    READ = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    DEVICE = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE,
    EVERYTHING = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
    /*
     * No process may inspect one that holds a capability that it lacks. So a checker holds this
     * one, and the submission, under the same user id, cannot reach its memory or its report.
     * Containers have it by default, and in a sandbox with no sockets it allows nothing.
     */
    BADGE = CAP_NET_BIND_SERVICE
};

bool sandbox_hides_files(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

bool sandbox_claim_user(uid_t *user, GError **error)
{
    /* An abstract address is a lock that leaves nothing behind. Nobody listens on it. */
    int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    for (*user = FIRST_USER; lock >= 0 && *user <= LAST_USER; ++*user) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};

        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "wakecheck-user-%u", *user);
        if (!getpwuid(*user) && bind(lock, (struct sockaddr *)&address, sizeof address) == 0)
            return true;
    }
    return harness_fault(error, "no user id from %d to %d is free", FIRST_USER, LAST_USER);
}

static bool allow(int rules, const char *path, uint64_t rights)
{
    struct landlock_path_beneath_attr rule = {rights, open(path, O_PATH | O_CLOEXEC)};

    if (rule.parent_fd < 0)
        return errno == ENOENT;
    return syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

static bool hide_files(const struct sandbox *sandbox, enum stage stage)
{
    /* Not all of /usr: a course may be kept in /usr/local or /usr/src. */
    static const char *const system[] = {"/bin",     "/lib",         "/lib64",     "/usr/bin",
                                         "/usr/lib", "/usr/libexec", "/usr/lib64", "/usr/include"};
    const struct landlock_ruleset_attr handled = {.handled_access_fs = EVERYTHING};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    bool allowed = rules >= 0 && allow(rules, sandbox->workspace, READ) &&
                   allow(rules, sandbox->home, READ) &&
                   allow(rules, sandbox->program, READ & ~LANDLOCK_ACCESS_FS_READ_DIR) &&
                   allow(rules, "/etc/ld.so.cache", LANDLOCK_ACCESS_FS_READ_FILE) &&
                   allow(rules, "/dev/null", DEVICE);

    for (size_t i = 0; i < G_N_ELEMENTS(system); i++)
        allowed = allowed && allow(rules, system[i], READ);
    if (stage == STAGE_BUILD)
        allowed = allowed && allow(rules, "build", EVERYTHING);
    else
        allowed = allowed && allow(rules, "/proc", DEVICE | READ) &&
                  allow(rules, "/dev/ptmx", DEVICE) && allow(rules, "/dev/pts", DEVICE);
    return allowed && syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}

/* These reach the network, or make things that outlive a process or escape its memory count. */
static bool forbid_calls(void)
{
    static const int calls[] = {SYS_socket,         SYS_connect, SYS_bind,    SYS_memfd_create,
                                SYS_io_uring_setup, SYS_shmget,  SYS_msgget,  SYS_semget,
                                SYS_mq_open,        SYS_add_key, SYS_unshare, SYS_truncate};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result = filter ? 0 : -ENOMEM;

    for (size_t i = 0; result == 0 && i < G_N_ELEMENTS(calls); i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), calls[i], 0);
    result = result == 0 ? seccomp_load(filter) : result;
    errno = -result;
    return result == 0;
}

static void limit(int resource, rlim_t most)
{
    /* This fails only if the limit is lower already. */
    setrlimit(resource, &(struct rlimit){most, most});
}

/* The supervisor enforces the stated limits. These hold between two of its looks, or without it. */
static void set_backstops(const struct sandbox *sandbox)
{
    struct sysinfo machine = {0};

    /* The kernel counts tasks by user, and a user of our own has no others. */
    if (!sandbox->user)
        sysinfo(&machine);
    limit(RLIMIT_NPROC, machine.procs + 2 * TASK_LIMIT);
    limit(RLIMIT_AS, (rlim_t)4 * MEMORY_LIMIT_MEGABYTES << 20);
    limit(RLIMIT_CPU, (rlim_t)(4 * sandbox->cpu_seconds));
    limit(RLIMIT_FSIZE, FILE_LIMIT_MEGABYTES << 20);
    limit(RLIMIT_NOFILE, DESCRIPTOR_LIMIT);
    limit(RLIMIT_CORE, 0);
}

static bool become(uid_t user, enum stage stage)
{
    const uint32_t kept = stage == STAGE_CHECK ? CAP_TO_MASK(BADGE) : 0;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{kept, kept, kept}};

    return prctl(PR_SET_KEEPCAPS, 1) == 0 && setgroups(0, NULL) == 0 && setgid(user) == 0 &&
           setuid(user) == 0 && syscall(SYS_capset, &header, sets) == 0 &&
           (!kept || prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, BADGE, 0, 0) == 0);
}

/* A grade must not depend on who started the grader, nor a submission learn their secrets. */
static void reset_environment(const struct sandbox *sandbox, enum stage stage)
{
    g_autofree char *runtime = g_build_filename(sandbox->home, "runtime", NULL);

    clearenv();
    setenv("PATH", "/usr/bin:/bin", 1);
    setenv("TMPDIR", "build", 1);
    if (stage == STAGE_CHECK) /* an autograder brings its libraries along */
        setenv("LD_LIBRARY_PATH", runtime, 1);
}

const char *sandbox_enter(const struct sandbox *sandbox, enum stage stage)
{
    g_autofree char *headers = g_build_filename(sandbox->home, "include", NULL);

    if (chdir(sandbox->folder) < 0)
        return "enter the lab's folder";
    set_backstops(sandbox);
    if (sandbox->workspace)
        reset_environment(sandbox, stage);
    setenv("WAKECHECK_INCLUDE", headers, 1);
    if (!sandbox->workspace)
        return NULL;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return "give up privileges";
    if (sandbox_hides_files() && !hide_files(sandbox, stage))
        return "hide files";
    if (sandbox->user && !become(sandbox->user, stage))
        return "become an unprivileged user";
    return forbid_calls() ? NULL : "filter system calls";
}

void sandbox_become_checker(void)
{
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
}

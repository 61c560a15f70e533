/* Which functions of libc a signal handler may call. */
#include "symbols/modules.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

/* POSIX's list, as in signal-safety(7). */
static const char posix_functions[] =
    " abort accept access aio_error aio_return aio_suspend alarm bind cfgetispeed cfgetospeed"
    " cfsetispeed cfsetospeed chdir chmod chown clock_gettime close connect creat dup dup2 execl"
    " execle execv execve Exit faccessat fchdir fchmod fchmodat fchown fchownat fcntl fdatasync"
    " fexecve ffs fork Fork fstat fstatat fsync ftruncate futimens getegid geteuid getgid"
    " getgroups getpeername getpgrp getpid getppid getsockname getsockopt getuid htonl htons kill"
    " link linkat listen longjmp lseek lstat memccpy memchr memcmp memcpy memmove memset mkdir"
    " mkdirat mkfifo mkfifoat mknod mknodat ntohl ntohs open openat pause pipe poll pselect"
    " pthread_kill pthread_self pthread_sigmask raise read readlink readlinkat recv recvfrom"
    " recvmsg rename renameat rmdir select sem_post send sendmsg sendto setgid setpgid setsid"
    " setsockopt setuid shutdown sigaction sigaddset sigdelset sigemptyset sigfillset sigismember"
    " siglongjmp signal sigpause sigpending sigprocmask sigqueue sigset sigsuspend sleep"
    " sockatmark socket socketpair stat stpcpy stpncpy strcat strchr strcmp strcpy strcspn strlen"
    " strncat strncmp strncpy strnlen strpbrk strrchr strspn strstr strtok_r symlink symlinkat"
    " tcdrain tcflow tcflush tcgetattr tcgetpgrp tcsendbreak tcsetattr tcsetpgrp time"
    " timer_getoverrun timer_gettime timer_settime times umask uname unlink unlinkat utime"
    " utimensat utimes wait waitpid write ";

/* Bare system calls and stateless helpers, which POSIX does not speak of. */
static const char linux_functions[] =
    " accept4 assert_fail clock_getres clock_nanosleep ctype_b_loc ctype_tolower_loc"
    " ctype_toupper_loc dup3 epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait"
    " errno_location eventfd eventfd_read eventfd_write fdelt flock getitimer getpgid getpriority"
    " getrandom getrlimit getrusage getsid gettid gettimeofday ioctl killpg libc_current_sigrtmax"
    " libc_current_sigrtmin madvise mmap mprotect munmap nanosleep pidfd_open pidfd_send_signal"
    " pipe2 ppoll prctl pread preadv pthread_equal pthread_getspecific pthread_sigqueue pwrite"
    " pwritev quick_exit readv recvmmsg sched_getcpu sched_yield sendmmsg setitimer setpriority"
    " setrlimit sigaltstack signalfd sigsetjmp sigtimedwait sigwait sigwaitinfo stack_chk_fail"
    " sync syncfs syscall sysv_signal tgkill timerfd_gettime timerfd_settime tls_get_addr usleep"
    " wait3 wait4 waitid writev ";

/* `__read_chk` and `open64` are as safe as `read` and `open`. */
static char *plain_name(const char *symbol)
{
    static const char *const suffixes[] = {"_chk", "_2", "64"};
    const char *start = symbol + strspn(symbol, "_");
    char *name = g_strndup(start, strcspn(start, "@"));

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
    return name;
}

static bool is_safe(const char *symbol)
{
    g_autofree char *name = plain_name(symbol);
    g_autofree char *word = g_strdup_printf(" %s ", name);

    return strcmp(symbol, "_exit") == 0 || strstr(posix_functions, word) ||
           strstr(linux_functions, word);
}

static bool libc_exports(const char *symbol)
{
    static void *libc;

    if (!libc)
        libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(libc, symbol);
}

static const char own[] = "own";
static const char safe[] = "safe";
static const char jumps[] = "jumps";

/* An allocator that replaces libc's is no safer. */
static const char *classify_own(Dwfl_Module *module, uint64_t pc)
{
    static const char *const allocators[] = {"malloc", "calloc", "realloc", "free", NULL};
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        module ? dwfl_module_addrinfo(module, pc, &offset, &symbol, NULL, NULL, NULL) : NULL;

    return name && offset == 0 && g_strv_contains(allocators, name) ? g_intern_string(name) : own;
}

/* Gives `own`, `safe`, `jumps`, or the name of an unsafe function. */
static const char *classify(struct symbols *symbols, uint64_t pc)
{
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, pc);
    const char *unsafe = NULL;
    Dwarf_Addr bias = 0;

    if (!module || (symbols->has_shared_libc ? !module_is_libc(module)
                                             : module_unit(module, pc, &bias) != NULL))
        return classify_own(module, pc);
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

        if (!name || address != pc || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        if (is_safe(name))
            return strstr(name, "longjmp") ? jumps : safe;
        if (libc_exports(name) && (!unsafe || strlen(name) < strlen(unsafe) || unsafe[0] == '_'))
            unsafe = name;
    }
    if (unsafe) {
        g_autofree char *name = plain_name(unsafe);

        return g_intern_string(name);
    }
    /* What libc does not export is the string function that it chose for this processor. */
    return symbols->has_shared_libc ? safe : own;
}

enum callee symbols_callee(struct symbols *symbols, uint64_t pc, const char **name)
{
    *name = g_hash_table_lookup(symbols->callees, GSIZE_TO_POINTER(pc));
    if (!*name) {
        *name = classify(symbols, pc);
        g_hash_table_insert(symbols->callees, GSIZE_TO_POINTER(pc), (char *)*name);
    }
    if (*name == own)
        return CALLEE_OWN;
    if (*name == jumps)
        return CALLEE_LONGJMP;
    return *name == safe ? CALLEE_SAFE : CALLEE_UNSAFE;
}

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
    " utimensat utimes wait waitpid wcpcpy wcpncpy wcscat wcschr wcscmp wcscpy wcscspn wcslen"
    " wcsncat wcsncmp wcsncpy wcsnlen wcspbrk wcsrchr wcsspn wcsstr wcstok wmemchr wmemcmp wmemcpy"
    " wmemmove wmemset write ";

/* Bare system calls and stateless helpers, which POSIX does not speak of. */
static const char linux_functions[] =
    " abs accept4 acct adjtimex arch_prctl assert_fail brk capget capset chroot clock_adjtime"
    " clock_getres clock_nanosleep clock_settime clone close_range closefrom copy_file_range"
    " ctype_b_loc ctype_tolower_loc ctype_toupper_loc dup3 epoll_create epoll_create1 epoll_ctl"
    " epoll_pwait epoll_pwait2 epoll_wait errno_location eventfd eventfd_read eventfd_write"
    " execveat explicit_bzero fallocate fanotify_init fanotify_mark fdelt ffsl ffsll fgetxattr"
    " flistxattr flock fremovexattr fsetxattr fstatfs futimes futimesat getcpu getdents"
    " getentropy getitimer getpagesize getpgid getpriority getrandom getresgid getresuid"
    " getrlimit getrusage getsid gettid gettimeofday getxattr inotify_add_watch inotify_init"
    " inotify_init1 inotify_rm_watch ioctl isatty killpg klogctl labs lchown lgetxattr"
    " libc_current_sigrtmax libc_current_sigrtmin listxattr llabs llistxattr lremovexattr"
    " lsetxattr lutimes madvise memfd_create mempcpy memrchr mincore mlock mlock2 mlockall mmap"
    " mount mprotect mq_close mq_getattr mq_open mq_receive mq_send mq_setattr mq_timedreceive"
    " mq_timedsend mq_unlink mremap msgctl msgget msgrcv msgsnd msync munlock munlockall munmap"
    " nanosleep nice personality pidfd_getfd pidfd_open pidfd_send_signal pipe2 pivot_root"
    " pkey_alloc pkey_free pkey_mprotect posix_fadvise posix_madvise ppoll prctl pread preadv"
    " preadv2 preadv64v2 prlimit process_madvise process_mrelease process_vm_readv"
    " process_vm_writev pthread_equal pthread_getspecific pthread_sigqueue ptrace pwrite pwritev"
    " pwritev2 pwritev64v2 quick_exit rawmemchr readahead readv reboot recvmmsg remap_file_pages"
    " removexattr renameat2 sched_get_priority_max sched_get_priority_min sched_getaffinity"
    " sched_getcpu sched_getparam sched_getscheduler sched_rr_get_interval sched_setaffinity"
    " sched_setparam sched_setscheduler sched_yield semctl semget semop semtimedop sendfile"
    " sendmmsg setdomainname setegid seteuid setfsgid setfsuid setgroups sethostname setitimer"
    " setns setpriority setregid setresgid setresuid setreuid setrlimit settimeofday setxattr"
    " shmat shmctl shmdt shmget sigaltstack sigandset sigisemptyset signalfd sigorset sigsetjmp"
    " sigtimedwait sigwait sigwaitinfo splice stack_chk_fail statfs statx strchrnul swapoff"
    " swapon sync sync_file_range syncfs syscall sysinfo sysv_signal tcgetsid tee tgkill"
    " timerfd_create timerfd_gettime timerfd_settime tls_get_addr truncate umount umount2 unshare"
    " usleep vfork vhangup vmsplice wait3 wait4 waitid wcschrnul wmempcpy writev ";

/* Older names for what is in those lists. */
static const char old_functions[] =
    " bcmp bcopy bsd_signal bzero fxstat fxstatat gsignal index lxstat rindex setpgrp sigblock"
    " siggetmask sighold sigignore sigrelse sigsetmask ssignal xmknod xmknodat xpg_sigpause xstat ";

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
           strstr(linux_functions, word) || strstr(old_functions, word);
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

/* The function whose address the loader has put at `slot`, or NULL. */
static const char *imported_name(Dwfl_Module *module, uint64_t slot)
{
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Rela entry;
        GElf_Sym symbol;

        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &entry); i++) {
            Elf_Scn *table = elf_getscn(elf, header.sh_link);

            if (entry.r_offset + bias == slot && GELF_R_SYM(entry.r_info) != STN_UNDEF &&
                gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(entry.r_info), &symbol) &&
                gelf_getshdr(table, &header))
                return elf_strptr(elf, header.sh_link, symbol.st_name);
        }
    }
    return NULL;
}

/* Several names may share an address, but each has a slot of its own in the caller's GOT. */
static const char *name_as_called(struct symbols *symbols, uint64_t slot, const char *otherwise)
{
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, slot);
    const char *symbol =
        module && module_is_in_section(module, slot, ".got") ? imported_name(module, slot) : NULL;
    g_autofree char *name = symbol ? plain_name(symbol) : NULL;

    return name ? g_intern_string(name) : otherwise;
}

enum callee symbols_callee(struct symbols *symbols, uint64_t pc, uint64_t slot, const char **name)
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
    if (*name == safe)
        return CALLEE_SAFE;
    *name = name_as_called(symbols, slot, *name);
    return CALLEE_UNSAFE;
}

static const char *classify_enclosing(struct symbols *symbols, uint64_t pc)
{
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, pc);
    GElf_Off offset = 0;
    GElf_Sym symbol;

    if (!module)
        return own;
    if (dwfl_module_addrinfo(module, pc, &offset, &symbol, NULL, NULL, NULL) &&
        offset < symbol.st_size)
        return classify(symbols, pc - offset);
    return symbols->has_shared_libc && module_is_libc(module) ? "an inner function of libc" : own;
}

enum callee symbols_enclosing(struct symbols *symbols, uint64_t pc)
{
    void *key = GSIZE_TO_POINTER(~pc); /* which no callee has */
    const char *name = g_hash_table_lookup(symbols->callees, key);

    if (!name) {
        name = classify_enclosing(symbols, pc);
        g_hash_table_insert(symbols->callees, key, (char *)name);
    }
    return name == own ? CALLEE_OWN : name == safe ? CALLEE_SAFE : CALLEE_UNSAFE;
}

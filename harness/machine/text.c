/* Syscalls in words. Nothing that differs between runs, such as an address, may appear. */
#include "machine/kernel.h"

#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

const char *call_name(long number)
{
    char *name =
        number >= 0 ? seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, (int)number) : NULL;
    const char *lasting = g_intern_string(name);

    free(name);
    if (number == MARK_SYSCALL)
        return "a mark";
    return lasting ? lasting : number < 0 ? "no call" : "an unknown call";
}

long call_number(const char *name)
{
    return MAX(seccomp_syscall_resolve_name(name), -1);
}

char *call_strings(struct thread *thread)
{
    const uint64_t *arguments = thread->call.arguments;
    GString *strings = g_string_new(NULL);
    bool counted = thread->call.number == SYS_write || thread->call.number == SYS_sendto ||
                   thread->call.number == SYS_pwrite64;

    if (counted || thread->call.number == SYS_writev) {
        g_autoptr(GString) bytes = written_bytes(thread, !counted);

        for (size_t i = 0; i < bytes->len; i++)
            g_string_append_c(strings, bytes->str[i] ? bytes->str[i] : '\n');
        return g_string_free(strings, FALSE);
    }
    for (size_t i = 0; i < 4; i++) {
        g_autofree char *string = memory_string(memory_of(thread), arguments[i]);

        g_string_append_printf(strings, "%s\n", string);
    }
    return g_string_free(strings, FALSE);
}

static char *descriptor_role(const struct run *run, const struct thread *thread, int descriptor)
{
    static const char *const standard[] = {"stdin", "stdout", "stderr"};
    g_autofree char *path = descriptor_path(thread, descriptor);
    g_autofree char *target = g_file_read_link(path, NULL);
    const char *kind = target ? target : "fd";

    if (descriptor >= 0 && descriptor < 3)
        return g_strdup(standard[descriptor]);
    if (g_str_has_prefix(kind, "/dev/pts/"))
        return g_strdup("stdout");
    if (timers_own(run, thread, descriptor))
        kind = "timerfd";
    if (g_str_has_prefix(kind, "anon_inode:["))
        kind += strlen("anon_inode:[");
    if (kind[0] == '/')
        return g_path_get_basename(kind);
    return g_strdup_printf("%.*s %d", (int)strcspn(kind, ":]"), kind, descriptor);
}

static char *argument_text(const struct run *run, struct thread *thread)
{
    enum {
        SHOWN = 40
    };
    static const char *const how[] = {"block", "unblock", "set"};
    const uint64_t *arguments = thread->call.arguments;
    g_autofree char *first = NULL;
    g_autofree char *string = NULL;
    g_autofree char *escaped = NULL;

    switch (thread->call.number) {
    case SYS_rt_sigaction:
        return g_strdup(signal_name((int)arguments[0]));
    case SYS_kill:
    case SYS_tkill:
    case SYS_rt_sigqueueinfo:
        return g_strdup(signal_name((int)arguments[1]));
    case SYS_tgkill:
    case SYS_rt_tgsigqueueinfo:
        return g_strdup(signal_name((int)arguments[2]));
    case SYS_rt_sigprocmask:
        return g_strdup(arguments[1] && (uint32_t)arguments[0] < 3 ? how[(uint32_t)arguments[0]]
                                                                   : "get");
    case SYS_open:
    case SYS_openat:
        return memory_string(memory_of(thread), arguments[thread->call.number == SYS_openat]);
    default:
        if (!(call_flags(thread->call.number) & CALL_DESCRIPTOR))
            return g_strdup("");
    }
    first = descriptor_role(run, thread, (int)arguments[0]);
    if (!g_str_has_prefix(first, "std") ||
        (thread->call.number != SYS_write && thread->call.number != SYS_writev))
        return g_steal_pointer(&first);
    string = call_strings(thread);
    escaped = g_strescape(string, NULL);
    return g_strdup_printf("%s, \"%.*s\"%s", first, SHOWN, escaped,
                           strlen(escaped) > SHOWN ? "..." : "");
}

char *call_text(const struct run *run, struct thread *thread)
{
    long result = thread->call.result;
    g_autofree char *arguments = NULL;
    g_autofree char *value = NULL;

    switch (thread->call.number) {
    case MARK_SYSCALL:
    case SYS_getpid:
    case SYS_gettid:
    case SYS_getppid:
    case SYS_getuid:
    case SYS_clock_getres:
    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
    case SYS_brk:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_rseq:
    case SYS_clone3:
    case SYS_set_robust_list:
    case SYS_set_tid_address:
        return NULL;

    default:
        break;
    }
    /* A handler is about to run, which turns the kernel's other private codes into EINTR. */
    if (result == -ERESTARTSYS || result == -ERESTARTNOINTR)
        value = g_strdup("interrupted");
    else if (result == -ERESTARTNOHAND || result == -ERESTART_RESTARTBLOCK)
        value = g_strdup("EINTR");
    else if (result < 0 && strerrorname_np((int)-result))
        value = g_strdup(strerrorname_np((int)-result));
    else
        value = g_strdup_printf("%ld", result);
    arguments = argument_text(run, thread);
    return g_strdup_printf("%s(%s) = %s", call_name(thread->call.number), arguments, value);
}

#include "base/result.h"
#include "drivers/internal.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/un.h>

enum {
    MOST_AWAITED = 16 /* a mask with more signals than this only keeps them out */
};

struct address bound_address(struct thread *thread)
{
    union {
        struct sockaddr_un local;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        char terminated[sizeof(struct sockaddr_un) + 1];
    } raw;
    char *path = raw.local.sun_path;
    char host[INET6_ADDRSTRLEN] = "::1";

    memset(&raw, 0, sizeof raw);
    memory_read(memory_of(thread), thread->call.arguments[1], &raw,
                MIN((uint32_t)thread->call.arguments[2], sizeof raw.local));
    if (raw.local.sun_family == AF_UNIX && (path[0] || path[1])) {
        if (!path[0])
            path[0] = '@';
        return (struct address){.path = intern_text(path)};
    }
    if (raw.four.sin_family == AF_INET) {
        inet_ntop(AF_INET, &raw.four.sin_addr, host, sizeof host);
        return (struct address){.host = raw.four.sin_addr.s_addr ? intern_text(host) : "127.0.0.1",
                                .port = ntohs(raw.four.sin_port)};
    }
    if (raw.six.sin6_family != AF_INET6)
        return (struct address){0};
    if (!IN6_IS_ADDR_UNSPECIFIED(&raw.six.sin6_addr))
        inet_ntop(AF_INET6, &raw.six.sin6_addr, host, sizeof host);
    g_autofree char *bracketed = g_strdup_printf("[%s]", host);

    return (struct address){.host = intern_text(bracketed), .port = ntohs(raw.six.sin6_port)};
}

/* A client starts in the user's folder, which the program may have left. */
static const char *path_for_client(const struct thread *thread, const char *path)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", thread->process->pid);
    g_autofree char *folder = g_file_read_link(link, NULL);
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    g_autofree char *relative = short_path(whole);

    return intern_text(relative);
}

/* A server may listen on one port for both IPv4 and IPv6, and each run finds it again. */
static void add_listener(GArray *listeners, const struct address *address)
{
    for (size_t i = 0; i < listeners->len; i++) {
        const struct address *known = &g_array_index(listeners, struct address, i);

        if (known->path == address->path && known->port == address->port)
            return;
    }
    if (address->path || address->port)
        g_array_append_val(listeners, *address);
}

static void note_socket(struct survey *survey, struct thread *thread)
{
    const struct call *call = &thread->call;

    if (call->result < 0 || (call->number != SYS_bind && call->number != SYS_listen))
        return;
    g_autofree char *target = descriptor_target(thread, (int)call->arguments[0]);
    void *key = (void *)intern_text(target);

    if (call->number == SYS_bind) {
        struct address address = bound_address(thread);

        if (address.path && address.path[0] != '@' && address.path[0] != '/')
            address.path = path_for_client(thread, address.path);
        g_hash_table_insert(survey->bound, key, g_memdup2(&address, sizeof address));
    } else if (g_hash_table_contains(survey->bound, key)) {
        add_listener(survey->listeners, g_hash_table_lookup(survey->bound, key));
    }
}

static void note_sleep(struct survey *survey, struct thread *thread)
{
    const struct process *process = thread->process;
    g_autoptr(GArray) polled = call_polled(thread);
    uint64_t blocked = __builtin_popcountll(thread->mask) <= MOST_AWAITED ? thread->mask : 0;

    *(process->number == 0 ? &survey->signals : &survey->worker_signals) |=
        awaitable_signals(process->handled | process->read_as_data | blocked);
    for (size_t i = 0; i < polled->len; i++)
        survey->reads_stdin |= g_array_index(polled, struct polled, i).descriptor == STDIN_FILENO;
}

/* A shell may print its prompt through a descriptor of its own for the terminal. */
static void note_output(struct survey *survey, struct thread *thread)
{
    g_autofree char *target = descriptor_target(thread, (int)thread->call.arguments[0]);
    g_autofree char *text = call_strings(thread);

    if (!target || !text ||
        !(g_str_has_prefix(target, "/dev/pts/") || g_str_equal(target, "/dev/tty")))
        return;
    if (strchr(text, '\n'))
        g_string_assign(survey->line, strrchr(text, '\n') + 1);
    else
        g_string_append(survey->line, text);
}

void survey_before_call(struct run *run, struct thread *thread)
{
    struct survey *survey = program_of(run)->survey;
    const struct call *call = &thread->call;
    uint32_t request = call->arguments[1];

    if (!survey || state_of(run)->position.settled)
        return;
    if (call->number == SYS_write || call->number == SYS_writev) {
        note_output(survey, thread);
    } else if (call->number == SYS_ioctl) {
        survey->asks_for_terminal |=
            request == TIOCGPGRP || (request == TCGETS && call->arguments[0] == STDIN_FILENO);
    } else if (call->number == SYS_openat || call->number == SYS_open) {
        g_autofree char *path = call_strings(thread);

        survey->asks_for_terminal |= path && strstr(path, "/dev/tty");
    }
}

void survey_observe(struct run *run, const struct event *event)
{
    struct survey *survey = program_of(run)->survey;

    if (!survey || state_of(run)->position.settled)
        return;
    if (event->type == EVENT_AWAKE)
        note_socket(survey, thread_at(&run->machine, event->thread));
    if (event->type == EVENT_ASLEEP)
        note_sleep(survey, thread_at(&run->machine, event->thread));
}

struct survey survey_take(const struct job *job, bool with_terminal)
{
    struct survey survey = {.listeners = g_array_new(FALSE, FALSE, sizeof(struct address)),
                            .line = g_string_new(NULL),
                            .bound = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GArray) no_rounds = g_array_new(FALSE, FALSE, sizeof(struct round));
    struct program program = *((const struct script *)job->settings)->program;
    struct script script = {&program, CAUSE_TIMEOUT, .rounds = no_rounds};
    struct job watched = *job;
    struct subject *subject = NULL;

    program.survey = &survey;
    program.snapshot_call = 0;
    program.is_interactive |= with_terminal;
    watched.settings = &script;
    subject = subject_open(&watched, NULL);
    /* The scouting run may stop in a nap. A later run goes on, once the controls know the ticks. */
    if (subject && !job->refusal && !with_terminal) {
        g_string_truncate(survey.line, 0);
        struct run_result result = run_subject(
            subject, &(struct plan){.step_from = UINT32_MAX, .give_up_at = program.give_up_at});

        run_result_clear(&result);
    }
    if (subject)
        subject_close(subject);
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_array_unref(survey->listeners);
    g_string_free(survey->line, TRUE);
    g_hash_table_unref(survey->bound);
}

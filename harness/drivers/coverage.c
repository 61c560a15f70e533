/*
 * What a search of a program covers, and what it leaves out. One more calm run of each finished
 * script shows both. It is made before the workers start, so it is the same for any number of them.
 */
#include "base/result.h"
#include "drivers/internal.h"

#include <sys/syscall.h>

struct coverage {
    struct covered *covered; /* of the job that is running */
    GHashTable *addresses;   /* by a socket's target: where it was bound */
    GHashTable *kinds;       /* by target: what it is, where the target does not say */

    /* These are gathered over all the jobs. */
    GPtrArray *awaited; /* names of descriptors, in order of appearance */
    GHashTable *ready;  /* those of them that were ever found ready */
    uint64_t handled, sent;
};

static const char *address_text(struct address address)
{
    g_autofree char *text = NULL;

    if (address.path)
        text = g_strdup_printf(", %s", address.path);
    else if (address.port)
        text = g_strdup_printf(", port %d", address.port);
    return intern_text(text);
}

static void *target_of(const struct thread *thread, int descriptor)
{
    g_autofree char *target = descriptor_target(thread, descriptor);

    return (void *)intern_text(target);
}

static const char *kind_of(const char *target)
{
    static const char *const kinds[][2] = {
        {"socket:", "a socket"},
        {"pipe:", "a pipe"},
        {"anon_inode:inotify", "an inotify descriptor"},
        {"anon_inode:[eventfd]", "an eventfd"},
        {"anon_inode:[signalfd]", "a signalfd"},
        {"anon_inode:[eventpoll]", "an epoll set"},
        {"anon_inode:[pidfd]", "a pidfd"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(target, kinds[i][0]))
            return kinds[i][1];
    return "a descriptor";
}

/* The name is also how one run knows another's descriptor, so it holds no inode and no pid. */
static const char *name_of(const struct coverage *coverage, const struct thread *thread,
                           int descriptor)
{
    const char *target = target_of(thread, descriptor);
    const char *address = g_hash_table_lookup(coverage->addresses, target);
    const char *kind = g_hash_table_lookup(coverage->kinds, target);
    g_autoptr(GString) name = g_string_new("stdin");

    if (target[0] == '/' && !g_str_has_prefix(target, "/proc/") &&
        !g_str_has_prefix(target, "/dev/pts/")) {
        g_autofree char *path = short_path(target);

        g_string_printf(name, "a file (fd %d, %s)", descriptor, path);
    } else if (descriptor != STDIN_FILENO || kind) {
        g_string_printf(name, "%s (fd %d%s)", kind ? kind : kind_of(target), descriptor,
                        address ? address : "");
    }
    if (thread->process->number > 0)
        g_string_append(name, " in a child");
    return intern_text(name->str);
}

static void note_descriptors(struct coverage *coverage, struct thread *thread)
{
    g_autoptr(GArray) list = call_polled(thread);

    for (size_t i = 0; i < list->len; i++) {
        struct polled polled = g_array_index(list, struct polled, i);
        char *name = (char *)name_of(coverage, thread, polled.descriptor);

        if (polled.ready)
            g_hash_table_add(coverage->ready, name);
        else if (!g_ptr_array_find(coverage->awaited, name, NULL))
            g_ptr_array_add(coverage->awaited, name);
    }
}

/* A listener looks like any other socket, and the machine stands a pipe in for a timerfd. */
static void note_set_up(struct coverage *coverage, struct thread *thread)
{
    const struct call *call = &thread->call;
    int first = (int)call->arguments[0];

    if (call->result < 0)
        return;
    if (call->number == SYS_bind)
        g_hash_table_insert(coverage->addresses, target_of(thread, first),
                            (char *)address_text(bound_address(thread)));
    else if (call->number == SYS_listen)
        g_hash_table_insert(coverage->kinds, target_of(thread, first), "a listening socket");
    else if (call->number == SYS_timerfd_create)
        g_hash_table_insert(coverage->kinds, target_of(thread, (int)call->result), "a timerfd");
}

static void note_sleep(struct run *run, struct thread *thread, GArray *sleeps)
{
    g_autoptr(GArray) stack =
        symbols_stack(machine_symbols(&run->machine, thread), cpu_of(thread), memory_of(thread), 0);
    struct place place = stack_innermost(stack);

    places_add(sleeps, &place);
}

void coverage_observe(struct run *run, const struct event *event)
{
    struct coverage *coverage = state_of(run)->coverage;
    struct thread *thread = NULL;

    if (process_at(&run->machine, event->process)->is_client)
        return;
    if (event->type == EVENT_HANDLER && event->process == 0)
        coverage->sent |= signal_bit(event->handler.signal_number);
    if (event->type == EVENT_SENT && event->process == 0)
        coverage->sent |= signal_bit(event->signal.number);
    if (event->type != EVENT_ASLEEP && event->type != EVENT_AWAKE)
        return;
    thread = thread_at(&run->machine, event->thread);
    note_descriptors(coverage, thread);
    if (event->type == EVENT_AWAKE) {
        note_set_up(coverage, thread);
    } else if (run->sweeping) {
        coverage->handled |= process_at(&run->machine, 0)->handled;
        if (!run->paused)
            note_sleep(run, thread, coverage->covered->sleeps);
    }
}

/* Only the rounds of the script's own cause are counted. The others merely lead up to them. */
static struct covered *rounds_covered(const struct script *script)
{
    struct covered *covered = covered_new();
    int64_t number = 0;

    covered->start_up = script->sweeps_start_up;
    covered->is_partial = script->is_partial;
    covered->tried = script->tried;
    for (size_t i = 0; i < script->rounds->len; i++) {
        number += round_at(script, i)->cause == script->cause;
        if (round_at(script, i)->swept)
            g_array_append_val(covered->swept, number);
    }
    return covered;
}

/* Nobody waits for a fault, and libc keeps the signals below SIGRTMIN for itself. */
uint64_t awaitable_signals(uint64_t signals)
{
    uint64_t faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                      signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGABRT) |
                      signal_bit(SIGSYS);

    for (int number = SIGSYS + 1; number < SIGRTMIN; number++)
        signals &= ~signal_bit(number);
    return signals & ~faults;
}

static void list_unexercised(const struct coverage *coverage, GPtrArray *names)
{
    for (size_t i = 0; i < coverage->awaited->len; i++)
        if (!g_hash_table_contains(coverage->ready, coverage->awaited->pdata[i]))
            g_ptr_array_add(names, coverage->awaited->pdata[i]);
    for (int number = 1; number < NSIG; number++) {
        g_autofree char *name = g_strdup_printf("the handler of %s", signal_name(number));

        if (awaitable_signals(coverage->handled & ~coverage->sent) & signal_bit(number))
            g_ptr_array_add(names, (char *)intern_text(name));
    }
}

void coverage_gather(struct subject *subject, GArray *jobs)
{
    struct program_state *state = subject->state;
    const struct job *opened_for = subject->job;
    const struct program *program = ((const struct script *)opened_for->settings)->program;
    const struct plan plan = {.step_from = UINT32_MAX, .give_up_at = program->give_up_at};
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ready = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) awaited = g_ptr_array_new();
    struct coverage coverage = {NULL, addresses, kinds, awaited, ready, .sent = program->signals};

    state->coverage = &coverage;
    for (size_t i = 0; i < jobs->len; i++) {
        struct job *job = &g_array_index(jobs, struct job, i);
        struct run_result result;

        /* It cannot pass, and another run would only meet the same limit. */
        if (job->problem)
            continue;
        subject->job = job;
        job->covered = coverage.covered = rounds_covered(job->settings);
        result = run_subject(subject, &plan);
        run_result_clear(&result);
    }
    state->coverage = NULL;
    subject->job = opened_for;
    for (size_t i = 0; i < jobs->len; i++)
        if (g_array_index(jobs, struct job, i).covered)
            list_unexercised(&coverage, g_array_index(jobs, struct job, i).covered->unexercised);
}

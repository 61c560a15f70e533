#include "judge/internal.h"

#include <signal.h>
#include <string.h>

static void free_violation(void *data)
{
    struct violation *violation = data;

    g_free(violation->message);
    g_free(violation->key);
    g_free(violation);
}

void violate(struct judge *judge, enum kind kind, int thread, const char *key, const char *format,
             ...)
{
    const unsigned final_kinds =
        1U << KIND_LOST_WAKEUP | 1U << KIND_STARVED | 1U << KIND_DEADLOCK | 1U << KIND_CRASH;
    /* A fault in a handler's own code is the same one each time, and so is a program's leak. */
    bool recurs = (HANDLER_KINDS & 1U << kind) || (judge->expectations && kind == KIND_STATE_LEAK);
    uint64_t stimuli = recurs ? 0 : judge->stimuli;
    uint64_t identity = (stimuli * KIND_COUNT + kind) << 32 | g_str_hash(key ? key : "");
    struct judgement *verdict = &judge->verdict;
    struct violation *violation = NULL;
    va_list arguments;

    for (size_t i = 0; i < verdict->violations->len; i++) {
        violation = verdict->violations->pdata[i];
        if (violation->identity == identity)
            return;
    }
    violation = g_new(struct violation, 1);
    va_start(arguments, format);
    *violation = (struct violation){kind, thread, g_strdup_vprintf(format, arguments),
                                    g_strdup(key), identity};
    va_end(arguments);
    g_ptr_array_add(verdict->violations, violation);
    verdict->kinds |= 1U << kind;
    verdict->final |= (verdict->kinds & final_kinds) || verdict->violations->len == VIOLATION_LIMIT;
}

static struct account *add_account(struct judge *judge, int parent, int first_thread)
{
    struct account *account = g_new(struct account, 1);

    /* The creditors are cleared as they come into use. */
    memset(account, 0, offsetof(struct account, creditors));
    account->parent = parent;
    account->first_thread = first_thread;
    g_ptr_array_add(judge->accounts, account);
    return account;
}

struct judge *judge_new(const struct rules *rules)
{
    struct judge *judge = g_new0(struct judge, 1);

    judge->rules = rules;
    judge->verdict.violations = g_ptr_array_new_with_free_func(free_violation);
    judge->verdict.exit_status = NEVER_EXITS;
    judge->accounts = g_ptr_array_new_with_free_func(g_free);
    judge->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_status));
    judge->output = g_string_new(NULL);
    g_array_set_size(judge->threads, 1);
    add_account(judge, -1, 0);
    return judge;
}

void judge_free(struct judge *judge)
{
    g_ptr_array_unref(judge->verdict.violations);
    g_ptr_array_unref(judge->accounts);
    g_array_unref(judge->threads);
    g_string_free(judge->output, TRUE);
    g_free(judge);
}

static void add_thread(struct judge *judge, int thread, int process)
{
    if ((size_t)thread >= judge->threads->len)
        g_array_set_size(judge->threads, thread + 1);
    thread_of(judge, thread)->process = process;
}

void judge_observe(struct judge *judge, const struct event *event)
{
    if (judge->verdict.final)
        return;
    if (event_is_act(event))
        add_thread(judge, event->thread, event->process);
    if (event->type == EVENT_FORK || event->type == EVENT_CLIENT) {
        struct account *child = add_account(judge, event->type == EVENT_FORK ? event->process : -1,
                                            event->child.thread);

        child->pid = event->child.pid;
        child->is_client =
            event->type == EVENT_CLIENT || account_of(judge, event->process)->is_client;
        add_thread(judge, event->child.thread, event->child.process);
    } else if (event->type == EVENT_EXIT) {
        account_of(judge, event->process)->gone = true;
    }
    threads_observe(judge, event);
    judge->rules->observe(judge, event);
    if (!judge->verdict.final)
        debts_observe(judge, event);
}

void judge_note_stimulus(struct judge *judge)
{
    judge->stimuli++;
}

const struct judgement *judge_verdict(const struct judge *judge)
{
    return &judge->verdict;
}

const char *judge_watcher_name(const struct judge *judge, int process, int watcher)
{
    return creditor_of(account_of(judge, process), watcher)->name;
}

/* The whole commands to try next, for a program that has workers, listens, or wants a terminal. */
#include "base/signals.h"
#include "base/stop.h"
#include "cli/cli.h"
#include "cli/suggest.h"
#include "drivers/survey.h"
#include "report/suggest.h"

#include <signal.h>

enum {
    MOST_LISTENERS = 4 /* each costs several sets of controls */
};

struct hints {
    FILE *out;
    const struct request *request;
    const struct program *program;
    const char *expectation;
    const char *remedy; /* options that lift the request's refusal; "" if it has none; or NULL */
};

static void print_command(const struct hints *hints, const char *reason, const char *options)
{
    g_autofree char *safe = printable(reason);
    g_autofree char *typed = shell_words(hints->request->typed);
    g_autofree char *program = shell_words(hints->request->job->argv);

    /* A trial that was cut short has shown nothing. */
    if (stop_is_due(hints->program->give_up_at))
        return;
    fprintf(hints->out, "\n%s:\n\n  wakecheck exec %s%s%s -- %s\n", safe, typed, *typed ? " " : "",
            options, program);
    fflush(hints->out);
}

/* The first of the ideas that passes the controls, or NULL. A signal must be owed something. */
static const char *first_passing(const struct hints *hints, char **ideas, const char *last_resort)
{
    const struct request *request = hints->request;
    bool needs_expectation = !request->owes && hints->program->signals;
    const char *expectations[] = {needs_expectation ? hints->expectation : NULL,
                                  needs_expectation ? last_resort : ""};
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) passing = NULL;

    for (char **idea = ideas; *idea; idea++)
        for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++)
            if (expectations[i])
                g_ptr_array_add(candidates,
                                g_strchug(g_strjoin(" ", expectations[i], *idea, NULL)));
    passing = suggest_passing(request->job, request->options, candidates, false);
    return passing->len > 0 ? g_intern_string(passing->pdata[0]) : NULL;
}

static char *signal_list(uint64_t signals)
{
    GString *list = g_string_new(NULL);

    for (int number = 1; number < NSIG; number++) {
        if (!(signals & signal_bit(number)))
            continue;
        signals &= ~signal_bit(number);
        if (list->len > 0)
            g_string_append(list, signals ? ", " : " and ");
        g_string_append(list, signal_name(number));
    }
    return g_string_free(list, FALSE);
}

/* `--signal` for each of these, with the usual ones first. */
static char **signal_ideas(uint64_t signals, const char *rest)
{
    static const int usual[] = {SIGHUP, SIGUSR1, SIGTERM, SIGINT};
    g_autoptr(GStrvBuilder) ideas = g_strv_builder_new();

    for (size_t i = 0; i < G_N_ELEMENTS(usual) + NSIG - 1; i++) {
        int number = i < G_N_ELEMENTS(usual) ? usual[i] : (int)(i - G_N_ELEMENTS(usual)) + 1;
        g_autofree char *idea = g_strconcat("--signal ", signal_name(number), rest, NULL);

        if (signals & signal_bit(number))
            g_strv_builder_add(ideas, idea);
        signals &= ~signal_bit(number);
    }
    return g_strv_builder_end(ideas);
}

static void hint_signals(const struct hints *hints, uint64_t signals)
{
    g_autofree char *list = signal_list(signals);
    g_auto(GStrv) ideas = signal_ideas(hints->program->signals ? 0 : signals, "");
    const char *options = first_passing(hints, ideas, "");
    g_autofree char *reason = g_strdup_printf("It handles %s. To see what a signal does", list);

    if (options)
        print_command(hints, reason, options);
    else if (signals)
        fprintf(hints->out, "\nIt handles %s.\n", list);
    else if (!hints->request->job->refusal)
        fputs("\nIts first process handles no signal.\n", hints->out);
}

static void hint_workers(struct hints *hints, uint64_t signals)
{
    const struct program *program = hints->program;
    g_autofree char *list = signal_list(signals);
    g_autofree char *reason = g_strdup_printf("Its workers handle %s. To signal each worker", list);
    g_auto(GStrv) ideas = program->signals ? g_strdupv((char *[]){"--send-to children", NULL})
                                           : signal_ideas(signals, " --send-to children");
    const char *options = NULL;

    if (!signals || program->target == TARGET_CHILDREN || (program->signals & ~signals))
        return;
    /* With no expectation, the next command shows what a worker does. */
    options = first_passing(hints, ideas, "");
    if (options)
        print_command(hints, reason, options);
    if (options && !hints->remedy)
        hints->remedy = "--send-to children ";
}

static void hint_terminal(struct hints *hints, const struct survey *survey)
{
    /* A shell runs the first, and most other programs take the second. */
    static const char *const lines[] = {"/bin/true", "''"};
    const struct program *program = hints->program;
    const char *terminal = program->is_interactive ? "" : "--terminal ";
    bool has_steps = program->owed.step_count > 0;
    g_auto(Survey) seen = survey_take(hints->request->job, true);
    g_autofree char *prompt = suggest_prompt(seen.line->str);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) ideas = NULL;
    const char *options = NULL;
    /* Many a runtime asks about stdin whatever its program is for. */
    bool wants_one = survey->asks_for_terminal && (seen.reads_stdin || !hints->remedy);

    for (size_t i = 0; prompt && !has_steps && i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *idea =
            g_strdup_printf("%s--input %s --reply %s", terminal, lines[i], prompt);

        g_strv_builder_add(builder, idea);
    }
    if (wants_one && !program->is_interactive && (program->signals || has_steps))
        g_strv_builder_add(builder, "--terminal");
    ideas = g_strv_builder_end(builder);
    options = first_passing(hints, ideas, "--expect-nothing");
    if (options) {
        print_command(hints, "It seems to want a terminal. To check it on one", options);
        hints->remedy = hints->remedy ? hints->remedy : terminal;
    } else if (wants_one && seen.reads_stdin && !has_steps && !program->signals) {
        g_autofree char *blank = g_strconcat(terminal, "--input LINE --reply TEXT", NULL);

        print_command(hints,
                      "It seems to want a terminal. Replace LINE with something to type, and TEXT "
                      "with a part of the answer",
                      blank);
    }
}

static void hint_listener(const struct hints *hints, const struct address *address)
{
    g_auto(GStrv) ideas = suggest_clients(address->path, address->host, address->port);
    g_autofree char *where =
        address->path ? g_strdup(address->path) : g_strdup_printf("port %d", address->port);
    g_autofree char *reason = NULL;
    const char *options = NULL;

    for (char **idea = ideas; *idea; idea++) {
        g_autofree char *client = *idea;
        g_autofree char *quoted = shell_word(client);

        *idea = g_strconcat(hints->remedy, "--client ", quoted, NULL);
    }
    options = first_passing(hints, ideas, "--expect-nothing");
    reason = g_strdup_printf(options ? "It listens on %s. To check it while it serves"
                                     : "It listens on %s, but no usual client got an answer. "
                                       "Replace COMMAND with one that makes a request",
                             where);

    const char *expectation = hints->expectation ? hints->expectation : "--expect-nothing";
    bool needs_expectation = !hints->request->owes && hints->program->signals;
    g_autofree char *blank = g_strchug(g_strconcat(needs_expectation ? expectation : "", " ",
                                                   hints->remedy, "--client COMMAND", NULL));

    print_command(hints, reason, options ? options : blank);
}

void hints_print(FILE *out, const struct request *request, const char *expectation)
{
    const struct job *job = request->job;
    const struct program *program = ((const struct script *)job->settings)->program;
    struct hints hints = {out, request, program, expectation, job->refusal ? NULL : ""};
    g_auto(Survey) survey = survey_take(job, false);
    bool has_client = false;

    for (size_t i = 0; i < program->owed.step_count; i++)
        has_client |= program->owed.steps[i].kind == STEP_CLIENT;
    if (!program->signals || (job->refusal && (program->signals & ~survey.signals)))
        hint_signals(&hints, survey.signals);
    hint_workers(&hints, survey.worker_signals);
    if (survey.asks_for_terminal || survey.reads_stdin)
        hint_terminal(&hints, &survey);
    for (size_t i = 0; i < MIN(survey.listeners->len, MOST_LISTENERS); i++)
        if (hints.remedy && !has_client)
            hint_listener(&hints, &g_array_index(survey.listeners, struct address, i));
    fflush(out);
}

/*
 * The command line. Each command has a file that reads its options, calls the layers below and
 * gives an exit status. This header holds what the commands share.
 */
#ifndef WAKECHECK_CLI_H
#define WAKECHECK_CLI_H

#include "report/report.h"
#include "search/search.h"

/* Prints the error and gives the exit status for it. Other domains count as bad input. */
int cli_fail(const GError *error);

/* Prints a message on stderr. */
void cli_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, and gives STATUS_BAD_INPUT. */
#define cli_refuse(...) (cli_warn(__VA_ARGS__), STATUS_BAD_INPUT)

/* Set once the command line itself proves wrong, so that no other subject would fare better. */
extern bool cli_misused;

/* A parser with `--help`, for a command that takes `operands` and these options (or NULL). */
GOptionContext *cli_options(const char *operands, const char *summary, const GOptionEntry *entries);

/* Takes the options and the first "--" out of argv. The operands are then argv[1] onwards. */
bool cli_parse(GOptionContext *context, int *argc, char ***argv, GError **error);

/* Whether this descriptor leads to a terminal that can redraw a line. */
bool cli_terminal(int descriptor);

/* Whether what is written to this descriptor should be coloured. */
bool cli_colour(int descriptor);

/* Each gets its own name as argv[0], and gives the exit status. */
int command_run(int argc, char **argv);
int command_exec(int argc, char **argv);
int command_test(int argc, char **argv);
int command_bisect(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_list(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_stress(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_lab(int argc, char **argv);
int command_grade(int argc, char **argv);

/* For an error that is not the subject's: `status`, or under `bisect` the one that stops git. */
int bisect_fatal_status(int status);

/* Makes the job of a token whose first word is "exec". */
bool exec_job(char **words, struct job *job, GError **error);
/* The same for "test". */
bool test_job(char **words, struct job *job, GError **error);

/* Repeats the token's run, with a report or in gdb, and gives the exit status. */
int replay_job(const struct job *job, const char *token, bool debug);

/* The values of numeric options. `name` is the option, for the error. */
bool parse_number(const char *name, const char *text, int least, int most, int *number,
                  GError **error);
bool parse_seconds(const char *name, const char *text, double *seconds, GError **error);

/* Adds --format and --html. */
void conclude_add_format_options(GOptionContext *context);

/* Adds that, --strict, --baseline and --update-baseline. */
void conclude_add_options(GOptionContext *context);

/* One run must neither be hidden by a baseline, nor empty it. */
void conclude_without_baseline(void);

/* Whether a page was asked for. */
bool conclude_draws(void);

/* Refuses a bad baseline, or a page that cannot be written, before any search is spent. */
bool conclude_prepare(bool sharded, GError **error);

/* Applies the baseline, prints the report, writes the page and gives the exit status. */
int conclude(struct document *document);

/* Whether that report held a finding which the baseline does not accept. */
bool conclude_had_finding(void);

/* A path for a file of this name, in a new private folder. Both go when the process ends. */
const char *temporary_path(const char *name, GError **error);

/* Whether the name is that of a C or C++ file. */
bool compile_accepts(const char *name);

/*
 * Builds a user's file with make's variables, such as CC and LDLIBS, and gives the path of a
 * shared object that lasts until exit. The same input gives the same bytes, which keeps replay
 * tokens valid. The compiler's messages go to stderr untouched.
 */
const char *compile(const char *source, const char *headers, GError **error);

/* Appends NAME=VALUE for each of those variables that is set, if either name is compiled. */
void compile_add_settings(GStrvBuilder *words, const char *loop, const char *scenario);

/* Builds with such words from now on, and not with the environment. False if one is unknown. */
bool compile_use_settings(char **words);

/* What the kernel says about this process. Each is 0 where it says nothing. */
struct confinement {
    int tracer; /* the pid of whatever traces it */
    int yama;   /* kernel.yama.ptrace_scope */
    bool seccomp;
    bool privileged; /* has CAP_SYS_PTRACE */
};

struct confinement confinement_read(void);

/* `failure` is the call's errno, or minus the signal that it brought. Names each likely cause. */
char *advice_for(struct confinement confinement, int failure);

/* Quick enough to precede every search. False, with advice, if an essential call is refused. */
bool doctor_can_trace(GError **error);

#endif

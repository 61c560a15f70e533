/* What every command shares: exit statuses, errors, option parsing and the table's entries. */
#ifndef WAKECHECK_CLI_H
#define WAKECHECK_CLI_H

#include "search/search.h"

/* Prints the error and gives the exit status for it. Other domains count as bad input. */
int cli_fail(const GError *error);

/* Prints a message on stderr. */
void cli_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, and gives STATUS_BAD_INPUT. */
#define cli_refuse(...) (cli_warn(__VA_ARGS__), STATUS_BAD_INPUT)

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
int command_replay(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_list(int argc, char **argv);
int command_trace(int argc, char **argv);
int command_stress(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_lab(int argc, char **argv);
int command_grade(int argc, char **argv);

/* Makes the job of a token whose first word is "exec". */
bool exec_job(char **words, struct job *job, GError **error);

#endif

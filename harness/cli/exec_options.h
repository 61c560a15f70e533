/* The options of `wakecheck exec`. All but the first function tell of the last that were parsed. */
#ifndef WAKECHECK_EXEC_OPTIONS_H
#define WAKECHECK_EXEC_OPTIONS_H

#include "drivers/program.h"

GOptionContext *exec_options(void);
/* `signals` gets their numbers, in the order in which they were typed. */
bool exec_options_read(struct program *program, GArray *signals, GError **error);
/* Whether they say what the program owes. */
bool exec_options_owe(void);
/* Makes every --signal name this one. */
void exec_options_keep_signal(const char *name);
/* Each option, and then its value if it has one. */
char **exec_options_given(void);
/* The steps, as valid UTF-8 for a headline. */
char *exec_options_steps(void);

#endif

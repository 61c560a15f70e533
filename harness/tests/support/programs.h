/* `wakecheck exec` on the programs in tests/programs. */
#ifndef WAKECHECK_TESTS_PROGRAMS_H
#define WAKECHECK_TESTS_PROGRAMS_H

#include "base/json.h"
#include "tests/support/searches.h"
#include "tests/support/support.h"

/* The options for most of them. */
#define HANDLED "--signal", "USR1", "--expect-output", "handled"

/* The path of the one that `format` names. */
G_GNUC_PRINTF(1, 2) const char *program(const char *format, ...);

/* Runs `wakecheck exec` at depth 1, with a JSON report. Later options replace those. */
struct outcome exec_words(const char *const *options, const char *const *command);
#define exec(...) exec_words(WORDS(__VA_ARGS__), NULL)

json_t *result_at(struct outcome outcome, size_t index);

/* It must pass, having swept something, or with a `kind` fail in that way alone. */
void assert_verdict(struct outcome outcome, const char *kind);

/* It must end with this status and no verdict of pass or fail, giving this cause. */
void assert_undecided(struct outcome outcome, int status, const char *cause);

#endif

/* Reads what a user types for `exec`. */
#ifndef WAKECHECK_WORDS_H
#define WAKECHECK_WORDS_H

#include "drivers/program.h"

bool program_expect(struct program *program, enum expectation_kind kind, const char *text,
                    GError **error);

#endif

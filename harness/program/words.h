/* Reads what a user types for `exec`. */
#ifndef WAKECHECK_WORDS_H
#define WAKECHECK_WORDS_H

#include "program/program.h"

/* TERM, sigterm, 15 or RTMIN+1. Refuses a signal that no program can take charge of. */
bool parse_signal(const char *text, int *signal_number, GError **error);

/* 200ms, 1.5s, or seconds alone. */
bool parse_duration(const char *text, int64_t *nanoseconds, GError **error);

bool program_expect(struct program *program, enum expectation_kind kind, const char *text,
                    GError **error);

#endif

/* GRegex for patterns that are string literals: each is compiled once. */
#ifndef WAKECHECK_TRACE_PATTERN_H
#define WAKECHECK_TRACE_PATTERN_H

#include <glib.h>
#include <stdbool.h>

/* As a first alternative, this keeps a pattern from matching inside a quoted string. */
#define PATTERN_SKIP_STRING "\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)"

bool pattern_test(const char *pattern, const char *text);

/* The whole match and every group, empty if it took no part; or NULL. */
char **pattern_match(const char *pattern, const char *text);

/* Replaces every match. The replacement may refer to groups, as in "\\1". */
char *pattern_replace(const char *pattern, const char *text, const char *replacement);

/* Replaces every match with what the function appends. */
char *pattern_rewrite(const char *pattern, const char *text, GRegexEvalCallback rewrite,
                      void *data);

#endif

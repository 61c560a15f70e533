/* Marks as strace shows them when no engine answers: unknown calls that fail with ENOSYS. */
#ifndef WAKECHECK_TRACE_MARKS_H
#define WAKECHECK_TRACE_MARKS_H

#include "subject/mark.h"
#include "trace/log.h"

/* The entry's enum mark, or -1 if it is not one. */
int marks_operation(const struct entry *entry);

/* The mark's first, second or third operand, from 1. */
gint64 marks_operand(const struct entry *entry, unsigned index);

/* The index of the first entry that is this mark, or -1. */
int marks_find(const GPtrArray *entries, enum mark operation);

/* Cuts the entries down to the scenario, turns callbacks into notes and drops the other marks. */
void marks_annotate(GPtrArray *entries);

#endif

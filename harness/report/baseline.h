/*
 * A baseline is an array of known findings. An entry holds no line number, address or count, so it
 * outlives a rebuild; it accepts one finding, so a second fault beside a known one still fails.
 * The entries stay JSON, because people edit the file and an update must keep what they added.
 */
#ifndef WAKECHECK_REPORT_BASELINE_H
#define WAKECHECK_REPORT_BASELINE_H

#include "base/json.h"

json_t *baseline_read(const char *path, GError **error);

/* Replaces the file whole, or not at all. */
bool baseline_write(json_t *baseline, const char *path, GError **error);

/* Adds the document's new findings, and drops the entries that it shows to have vanished. */
void baseline_update(json_t *baseline, const struct document *document);

/* Moves known findings to their result's "accepted", and lists what has "vanished". */
void baseline_apply(json_t *baseline, struct document *document);

/* Takes that back, so that shards are merged as they were found. */
void baseline_undo(struct document *document);

#endif

#ifndef WAKECHECK_TRACE_NOISE_H
#define WAKECHECK_TRACE_NOISE_H

#include "trace/log.h"

/*
 * Whether this call belongs to the dynamic loader, the allocator or a clock without a vDSO.
 * `loading` is the thread's own state: start it false, and pass it with each call in turn.
 */
bool noise_is_call(const struct entry *call, bool *loading);

#endif

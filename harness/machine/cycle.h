/* Brent's cycle finder, over the registers and a running hash of what memory has changed. */
#ifndef WAKECHECK_CYCLE_H
#define WAKECHECK_CYCLE_H

#include "arch/arch.h"

enum {
    CYCLE_FIRST_LOOK = 16
};

__extension__ typedef unsigned __int128 wide_hash;

struct cycle {
    wide_hash memory, seen_memory;
    size_t renew_at; /* the count of steps at which the next state is kept */
    struct registers seen;
    uint64_t seen_pc, seen_fingerprint;
    bool reads; /* memory, since that state was seen */
};

void cycle_note(struct cycle *cycle, const struct effect *effects, size_t count);
/* Whether the thread is back in the state that was kept. It must be asked at `renew_at`. */
bool cycle_closes(struct cycle *cycle, const struct cpu *cpu, size_t steps);

#endif

#include "machine/cycle.h"

#include <string.h>

enum {
    WORD = sizeof(uint64_t)
};

/*
 * The hash is the sum of each word of memory times a random weight. So a store adds the same
 * whether it is made at once or byte by byte, and the rest of its word need not be known.
 */
static wide_hash change_of(const struct effect *effect)
{
    wide_hash change = 0;

    for (size_t done = 0, part = 0; done < effect->write.size; done += part) {
        uint64_t address = effect->write.address + done;
        uint64_t before = 0;
        uint64_t after = 0;

        part = MIN(effect->write.size - done, WORD - address % WORD);
        if (part == WORD) {
            memcpy(&before, effect->before + done, WORD);
            memcpy(&after, effect->after + done, WORD);
        }
        for (size_t i = 0; part < WORD && i < part; i++) {
            before |= (uint64_t)effect->before[done + i] << 8 * (address % WORD + i);
            after |= (uint64_t)effect->after[done + i] << 8 * (address % WORD + i);
        }
        change += ((wide_hash)after - before) * scramble(address / WORD);
    }
    return change;
}

void cycle_note(struct cycle *cycle, const struct effect *effects, size_t count)
{
    for (const struct effect *effect = effects; effect < effects + count; effect++) {
        if (!cycle->reads)
            cycle->reads = effect->read.size > 0 && !(effect->flags & EFFECT_RETURN);
        if (effect->write.size > 0)
            cycle->memory += effect->write.size > CPU_WIDEST_STORE ? 1 : change_of(effect);
    }
}

bool cycle_closes(struct cycle *cycle, const struct cpu *cpu, size_t steps)
{
    if (steps == cycle->renew_at) {
        *cycle = (struct cycle){cycle->memory, cycle->memory,        steps * 2, cpu_save(cpu),
                                cpu_pc(cpu),   cpu_fingerprint(cpu), false};
        return false;
    }
    return cpu_pc(cpu) == cycle->seen_pc && cycle->memory == cycle->seen_memory &&
           cpu_fingerprint(cpu) == cycle->seen_fingerprint;
}

/*
 * A handler leaves a record of its signal: a flag, a count. This file follows those bytes, and says
 * whether the program reads them before it overwrites them.
 */
#include "drivers/internal.h"

static bool is_record(struct thread *thread, struct range range)
{
    const struct handler *handler = &thread->handlers[0];
    uint64_t lowest = cpu_sp(cpu_of(thread)) - CPU_RED_ZONE;
    uint64_t highest = handler->frame.whole.address + handler->frame.whole.size;

    return range.size > 0 && range.address != handler->errno_address &&
           (range.address < lowest || range.address >= highest);
}

void record_step(struct run *run, struct thread *thread, const struct effect *effect)
{
    GArray *record = state_of(run)->record;

    if (thread->handler_count > 0) {
        if (is_record(thread, effect->write))
            g_array_append_val(record, ((struct stored){effect->write, false}));
        return;
    }
    for (size_t i = record->len; i-- > 0;) {
        struct stored *stored = &g_array_index(record, struct stored, i);

        /* An atomic store is an exchange on x86, so a load counts only if it stands alone. */
        if (effect->write.size > 0 && ranges_overlap(stored->range, effect->write)) {
            struct event event = {.type =
                                      stored->was_read ? EVENT_RECORD_TAKEN : EVENT_RECORD_ERASED};

            g_array_remove_index_fast(record, i);
            machine_emit(&run->machine, thread, event);
        } else if (effect->read.size > 0 && ranges_overlap(stored->range, effect->read)) {
            stored->was_read = true;
        }
    }
}

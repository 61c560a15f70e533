/*
 * The signal that ends a pwait loop's wait. Loops may share one and be destroyed in any order, so
 * the last in the process restores its disposition, and the last on a thread restores that mask.
 */
#include "core/core.h"

#include <stddef.h>

static struct wakeloop *sharers; /* under the process lock */

/* Under SIG_IGN the kernel would discard the signal, and the wait would go on. */
static void interrupt_only(int signal)
{
    (void)signal;
}

static struct wakeloop *find_sharer(const struct wakeloop *loop, bool on_same_thread)
{
    for (struct wakeloop *other = sharers; other; other = other->next_sharer)
        if (other->wake_signal == loop->wake_signal &&
            (!on_same_thread || other->thread == loop->thread))
            return other;
    return NULL;
}

int wake_signal_open(struct wakeloop *loop)
{
    process_lock();
    int error = find_sharer(loop, false) ? 0 : reserve_signal(loop->wake_signal, interrupt_only);
    if (error == 0) {
        const struct wakeloop *neighbour = find_sharer(loop, true);
        bool was_blocked = set_blocked(loop->wake_signal, true);
        loop->wake_signal_was_blocked =
            neighbour ? neighbour->wake_signal_was_blocked : was_blocked;
        loop->next_sharer = sharers;
        sharers = loop;
    }
    process_unlock();
    return error;
}

static bool unlink_sharer(const struct wakeloop *loop)
{
    for (struct wakeloop **place = &sharers; *place; place = &(*place)->next_sharer) {
        if (*place == loop) {
            *place = loop->next_sharer;
            return true;
        }
    }
    return false;
}

void wake_signal_close(struct wakeloop *loop)
{
    process_lock();
    if (unlink_sharer(loop)) {
        if (!find_sharer(loop, true)) {
            /* A wake may still be pending. Let it in while the handler is the empty one. */
            set_blocked(loop->wake_signal, false);
            if (loop->wake_signal_was_blocked)
                set_blocked(loop->wake_signal, true);
        }
        if (!find_sharer(loop, false))
            unreserve_signal(loop->wake_signal);
    }
    process_unlock();
}

/*
 * The store buffer of x86-TSO. Stores go to memory at once, and their old bytes are kept; when a
 * thread is held, its latest stores can be taken back until it runs again.
 */
#include "run/state.h"

#include <string.h>

static struct buffered_store *store_at(const struct thread *thread, size_t index)
{
    return &g_array_index(thread->stores, struct buffered_store, index);
}

void stores_keep(struct thread *thread, const struct effect *effect)
{
    struct buffered_store *store = NULL;

    if (effect->flags & EFFECT_FENCE) {
        g_array_set_size(thread->stores, 0);
        return;
    }
    if (effect->write.size == 0)
        return;
    if (thread->stores->len == 2 * STORE_BUFFER_LIMIT)
        g_array_remove_range(thread->stores, 0, STORE_BUFFER_LIMIT);
    store = store_at(thread, g_array_set_size(thread->stores, thread->stores->len + 1)->len - 1);
    store->range = effect->write;
    memcpy(store->before, effect->before, sizeof store->before);
    memcpy(store->after, effect->after, sizeof store->after);
}

void stores_hide(struct thread *thread, size_t count)
{
    thread->hidden = count;
    for (size_t i = 1; i <= count; i++) {
        const struct buffered_store *store = store_at(thread, thread->stores->len - i);

        memory_write(memory_of(thread), store->range.address, store->before, store->range.size);
    }
}

void stores_drain(struct run *run, struct thread *thread)
{
    struct survey *survey = run->plan->survey;

    if (thread->hidden && run->timeline)
        timeline_add(run, thread, "step", "its buffered stores become visible");
    for (; thread->hidden > 0; thread->hidden--) {
        const struct buffered_store *store = store_at(thread, thread->stores->len - thread->hidden);

        if (thread->state != THREAD_GONE)
            memory_write(memory_of(thread), store->range.address, store->after, store->range.size);
        spans_touch(run, thread, store->range, true);
    }
    g_array_set_size(thread->stores, 0);
    if (survey)
        survey_fence(survey);
}

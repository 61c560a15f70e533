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

static char *place_of(struct run *run, const struct access *access)
{
    struct place place = symbols_place(run->subject->symbols, access->pc, access->jump);

    return place_text(&place);
}

/* A load has passed a hidden store once another thread writes what it read. */
static void show_passing_loads(struct run *run, const struct range *written)
{
    for (size_t i = 0; i < run->threads->len; i++) {
        struct thread *held = thread_at(run, i);

        for (size_t j = held->hidden ? held->loads->len : 0; j-- > 0;) {
            const struct access *load = &g_array_index(held->loads, struct access, j);
            g_autofree char *place = NULL;

            if (load->stores <= held->stores->len - held->hidden ||
                !ranges_overlap(load->range, *written))
                continue;
            place = place_of(run, load);
            timeline_add(run, held, "step", "its load at %s passed that store", place);
            g_array_remove_index(held->loads, j);
        }
    }
}

static void empty(struct thread *thread)
{
    g_array_set_size(thread->stores, 0);
    g_array_set_size(thread->loads, 0);
}

/* Forgets the older half of a full buffer. */
static void retire(struct thread *thread)
{
    size_t kept = 0;

    g_array_remove_range(thread->stores, 0, STORE_BUFFER_LIMIT);
    for (size_t i = 0; i < thread->loads->len; i++) {
        struct access load = g_array_index(thread->loads, struct access, i);

        if (load.stores > STORE_BUFFER_LIMIT) {
            load.stores -= STORE_BUFFER_LIMIT;
            g_array_index(thread->loads, struct access, kept++) = load;
        }
    }
    g_array_set_size(thread->loads, kept);
}

void stores_keep(struct run *run, struct thread *thread, uint64_t pc, const struct effect *effect)
{
    struct access access = {effect->read, pc, thread->jump, thread->stores->len};
    struct buffered_store *store = NULL;

    if (run->timeline && effect->write.size > 0)
        show_passing_loads(run, &effect->write);
    if (effect->flags & EFFECT_FENCE) {
        empty(thread);
        return;
    }
    if (run->timeline && effect->read.size > 0 && thread->stores->len > 0)
        g_array_append_val(thread->loads, access);
    if (effect->write.size == 0)
        return;
    if (thread->stores->len == 2 * STORE_BUFFER_LIMIT)
        retire(thread);
    store = store_at(thread, g_array_set_size(thread->stores, thread->stores->len + 1)->len - 1);
    store->access = access;
    store->access.range = effect->write;
    memcpy(store->before, effect->before, sizeof store->before);
    memcpy(store->after, effect->after, sizeof store->after);
}

void stores_hide(struct run *run, struct thread *thread, size_t count)
{
    const struct buffered_store *store = NULL;

    thread->hidden = count;
    for (size_t i = 1; i <= count; i++) {
        store = store_at(thread, thread->stores->len - i);
        memory_write(memory_of(thread), store->access.range.address, store->before,
                     store->access.range.size);
    }
    if (store && run->timeline) {
        g_autofree char *place = place_of(run, &store->access);

        timeline_add(run, thread, "step", "its store at %s is still buffered", place);
    }
}

void stores_drain(struct run *run, struct thread *thread)
{
    struct recording *recording = run->plan->recording;

    if (thread->hidden && run->timeline)
        timeline_add(run, thread, "step", "its buffered stores become visible");
    for (; thread->hidden > 0; thread->hidden--) {
        const struct buffered_store *store = store_at(thread, thread->stores->len - thread->hidden);

        if (thread->state != THREAD_GONE)
            memory_write(memory_of(thread), store->access.range.address, store->after,
                         store->access.range.size);
        spans_touch(run, thread, store->access.range, true);
    }
    empty(thread);
    if (recording)
        recording_fence(recording);
}

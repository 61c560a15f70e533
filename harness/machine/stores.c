/*
 * The store buffer of x86-TSO. Stores go to memory at once, and their old bytes are kept; when a
 * thread is preempted, its latest stores can be taken back until it runs again.
 */
#include "machine/internal.h"

#include <string.h>

struct access {
    struct range range;
    uint64_t pc, jump;
    size_t stores; /* that were in the buffer before it */
};

struct buffered_store {
    struct access access;
    uint8_t before[CPU_WIDEST_STORE], after[CPU_WIDEST_STORE];
};

void stores_init(struct thread *thread)
{
    thread->stores = g_array_new(FALSE, FALSE, sizeof(struct buffered_store));
    thread->loads = g_array_new(FALSE, FALSE, sizeof(struct access));
}

static struct buffered_store *store_at(const struct thread *thread, size_t index)
{
    return &g_array_index(thread->stores, struct buffered_store, index);
}

/* A load has passed a hidden store once another thread writes what it read. */
static void show_passing_loads(struct machine *machine, const struct thread *writer,
                               struct range written)
{
    struct location target = sharing_locate(machine, writer, written.address);

    for (size_t i = 0; i < machine->threads->len; i++) {
        struct thread *loader = thread_at(machine, i);

        for (size_t j = loader->hidden ? loader->loads->len : 0; j-- > 0;) {
            const struct access *load = &g_array_index(loader->loads, struct access, j);

            if (load->stores <= loader->stores->len - loader->hidden ||
                !locations_overlap(sharing_locate(machine, loader, load->range.address),
                                   load->range.size, target, written.size))
                continue;
            machine_emit(machine, loader,
                         (struct event){EVENT_LOAD_PASSED, .code = {load->pc, load->jump}});
            g_array_remove_index(loader->loads, j);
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

void stores_keep(struct machine *machine, struct thread *thread, uint64_t pc,
                 const struct effect *effect)
{
    struct access access = {effect->read, pc, thread->jump, thread->stores->len};
    struct buffered_store *store = NULL;

    if (machine->options.describes && effect->write.size > 0)
        show_passing_loads(machine, thread, effect->write);
    if (effect->flags & EFFECT_FENCE) {
        empty(thread);
        return;
    }
    if (machine->options.describes && effect->read.size > 0 && thread->stores->len > 0)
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

void machine_hide_stores(struct machine *machine, struct thread *thread, size_t count)
{
    const struct buffered_store *store = NULL;

    thread->hidden = count;
    for (size_t i = 1; i <= count; i++) {
        store = store_at(thread, thread->stores->len - i);
        memory_write(memory_of(thread), store->access.range.address, store->before,
                     store->access.range.size);
    }
    if (store)
        machine_emit(
            machine, thread,
            (struct event){EVENT_STORE_BUFFERED, .code = {store->access.pc, store->access.jump}});
}

void stores_drain(struct machine *machine, struct thread *thread)
{
    if (thread->hidden)
        machine_emit(machine, thread, (struct event){.type = EVENT_STORES_VISIBLE});
    for (; thread->hidden > 0; thread->hidden--) {
        const struct buffered_store *store = store_at(thread, thread->stores->len - thread->hidden);

        if (thread->state != THREAD_GONE)
            memory_write(memory_of(thread), store->access.range.address, store->after,
                         store->access.range.size);
        report_access(machine, thread, store->access.range, true);
    }
    empty(thread);
    machine->options.observer->fence(machine->options.user);
}

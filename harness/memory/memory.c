#include "memory/memory.h"

#include <string.h>
#include <sys/uio.h>

enum {
    DIRTY_LIMIT = 64,
    CACHE_LIMIT = 4096,
    STRING_LIMIT = 4096
};

unsigned long memory_epoch = 1;
static unsigned long layouts;

/* Dirty pages all belong to one address space. */
static struct memory *dirty_memory;
static struct page *dirty[DIRTY_LIMIT];
static size_t dirty_count;

static struct iovec remote(uint64_t address, size_t size)
{
    return (struct iovec){GSIZE_TO_POINTER(address), size};
}

void memory_flush(void)
{
    struct iovec here[DIRTY_LIMIT];
    struct iovec there[DIRTY_LIMIT];

    if (dirty_count == 0)
        return;
    for (size_t i = 0; i < dirty_count; i++) {
        struct page *page = dirty[i];
        size_t size = page->dirty_end - page->dirty_start;

        here[i] = (struct iovec){page->bytes + page->dirty_start, size};
        there[i] = remote(page->address + page->dirty_start, size);
        page->dirty_end = 0;
    }
    /* Each page has taken a store before, so this fails only for a process that is dead. */
    (void)process_vm_writev(dirty_memory->tid, here, dirty_count, there, dirty_count, 0);
    dirty_count = 0;
}

void memory_sync(void)
{
    memory_flush();
    memory_epoch++;
}

void memory_forget(struct memory *memory, struct range range)
{
    uint64_t address = range.address - range.address % MEMORY_PAGE;

    memory_flush();
    if (range.size > (uint64_t)MEMORY_RECENT * MEMORY_PAGE)
        memory_epoch++;
    for (int i = 0; i <= MEMORY_RECENT && address < range.address + range.size;
         i++, address += MEMORY_PAGE) {
        struct page *page = g_hash_table_lookup(memory->pages, &address);

        if (page)
            page->epoch = 0;
    }
}

static void drop_pages(struct memory *memory)
{
    memory_flush();
    g_hash_table_remove_all(memory->pages);
    memset(memory->recent, 0, sizeof memory->recent);
}

struct memory *memory_new(pid_t tid, const struct memory *parent)
{
    struct memory *memory = g_rc_box_new0(struct memory);

    memory->tid = tid;
    memory->layout = parent ? parent->layout : ++layouts;
    memory->pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    memory->code = parent && parent->code ? g_array_copy(parent->code) : NULL;
    memory->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
    return memory;
}

struct memory *memory_share(struct memory *memory)
{
    return g_rc_box_acquire(memory);
}

static void clear(void *data)
{
    struct memory *memory = data;

    memory_flush();
    g_hash_table_unref(memory->pages);
    g_array_unref(memory->mappings);
    g_clear_pointer(&memory->code, g_array_unref);
    memory_forget_views(memory);
}

void memory_release(struct memory *memory)
{
    g_rc_box_release_full(memory, clear);
}

void memory_remapped(struct memory *memory)
{
    drop_pages(memory);
    g_array_set_size(memory->mappings, 0);
    g_clear_pointer(&memory->code, g_array_unref);
    memory->layout = ++layouts;
}

void memory_remapped_range(struct memory *memory, struct range range, bool is_code)
{
    GHashTableIter pages;

    memory_flush();
    g_hash_table_iter_init(&pages, memory->pages);
    for (struct page *page = NULL; g_hash_table_iter_next(&pages, (void **)&page, NULL);) {
        if (ranges_overlap(range, (struct range){page->address, MEMORY_PAGE})) {
            page->epoch = 0;
            page->writable = false;
        }
    }
    g_array_set_size(memory->mappings, 0);
    if (memory_note_code(memory, range, is_code))
        memory->layout = ++layouts;
}

static struct page *find_page(struct memory *memory, uint64_t address)
{
    struct page *page = g_hash_table_lookup(memory->pages, &address);

    if (page)
        return page;
    if (g_hash_table_size(memory->pages) == CACHE_LIMIT)
        drop_pages(memory);
    page = g_new(struct page, 1);
    memset(page, 0, offsetof(struct page, bytes));
    page->address = address;
    g_hash_table_add(memory->pages, page);
    return page;
}

static bool fetch(struct memory *memory, struct page *page)
{
    struct iovec here = {page->bytes, MEMORY_PAGE};
    struct iovec there = remote(page->address, MEMORY_PAGE);

    if (process_vm_readv(memory->tid, &here, 1, &there, 1, 0) != MEMORY_PAGE)
        return false;
    page->epoch = memory_epoch;
    return true;
}

static inline struct page *readable_page(struct memory *memory, uint64_t address)
{
    struct page **slot = &memory->recent[address / MEMORY_PAGE % MEMORY_RECENT];

    address -= address % MEMORY_PAGE;
    if (!*slot || (*slot)->address != address)
        *slot = find_page(memory, address);
    return (*slot)->epoch == memory_epoch || fetch(memory, *slot) ? *slot : NULL;
}

static struct page *writable_page(struct memory *memory, uint64_t address)
{
    struct page *page = readable_page(memory, address);

    if (page && !page->writable) {
        /* Storing a byte over itself asks the kernel whether we may. */
        struct iovec here = {page->bytes + address % MEMORY_PAGE, 1};
        struct iovec there = remote(address, 1);

        page->writable = process_vm_writev(memory->tid, &here, 1, &there, 1, 0) == 1;
    }
    return page && page->writable ? page : NULL;
}

static size_t within_page(uint64_t address, size_t size)
{
    return MIN(size, MEMORY_PAGE - address % MEMORY_PAGE);
}

bool memory_read(struct memory *memory, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        const struct page *page = readable_page(memory, address + done);

        if (!page)
            return false;
        part = within_page(address + done, size - done);
        memcpy((uint8_t *)bytes + done, page->bytes + (address + done) % MEMORY_PAGE, part);
    }
    return true;
}

static inline void soil(struct memory *memory, struct page *page, size_t start, size_t end)
{
    if (page->dirty_end == 0) {
        if (dirty_count == DIRTY_LIMIT || dirty_memory != memory)
            memory_flush();
        dirty_memory = memory;
        dirty[dirty_count++] = page;
        page->dirty_start = start;
    }
    page->dirty_start = MIN(page->dirty_start, start);
    page->dirty_end = MAX(page->dirty_end, end);
}

bool memory_write(struct memory *memory, uint64_t address, const void *bytes, size_t size)
{
    for (size_t at = within_page(address, size); at < size; at += MEMORY_PAGE)
        if (!writable_page(memory, address + at))
            return false;
    for (size_t done = 0, part = 0; done < size; done += part) {
        struct page *page = writable_page(memory, address + done);
        size_t start = (address + done) % MEMORY_PAGE;

        if (!page)
            return false;
        part = within_page(start, size - done);
        memcpy(page->bytes + start, (const uint8_t *)bytes + done, part);
        soil(memory, page, start, start + part);
    }
    return true;
}

uint8_t *memory_locate_anew(struct memory *memory, uint64_t address, size_t size, bool for_store)
{
    size_t start = address % MEMORY_PAGE;
    struct page *page = start + size <= MEMORY_PAGE ? readable_page(memory, address) : NULL;

    if (!page || (for_store && !page->writable && !writable_page(memory, address)))
        return NULL;
    if (for_store)
        soil(memory, page, start, start + size);
    return page->bytes + start;
}

uint64_t memory_word(struct memory *memory, uint64_t address)
{
    uint64_t word = 0;

    return memory_read(memory, address, &word, sizeof word) ? word : 0;
}

char *memory_string(struct memory *memory, uint64_t address)
{
    GString *text = g_string_new(NULL);
    char next = 0;

    while (text->len < STRING_LIMIT && memory_read(memory, address++, &next, 1) && next)
        g_string_append_c(text, next);
    return g_string_free(text, FALSE);
}

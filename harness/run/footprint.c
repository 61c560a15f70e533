#include "run/footprint.h"

#include <string.h>

enum {
    WORD = 8,
    PAGE_WORDS = MEMORY_PAGE / WORD,
    LONG_RANGE = 256,
    READ_BITS = 0x00ff,
    WRITTEN_BITS = 0xff00
};

void footprint_init(struct footprint *footprint)
{
    *footprint = (struct footprint){.words = g_hash_table_new(NULL, NULL),
                                    .areas = g_array_new(FALSE, FALSE, sizeof(struct range))};
    order_reset(&footprint->order, false);
}

void footprint_clear(struct footprint *footprint)
{
    g_hash_table_unref(footprint->words);
    g_array_unref(footprint->areas);
    order_reset(&footprint->order, false);
}

void footprint_reset(struct footprint *footprint)
{
    footprint->reads_all = footprint->writes_all = footprint->reads_registers = false;
    footprint->objects = (struct objects){0};
    memset(footprint->pages, 0, sizeof footprint->pages);
    g_hash_table_remove_all(footprint->words);
    g_array_set_size(footprint->areas, 0);
    order_reset(&footprint->order, false);
}

/* The bytes of `word` that lie in the range, once for reading and once for writing. */
static unsigned bytes_of(uint64_t word, struct range range)
{
    uint64_t start = MAX(range.address, word * WORD) - word * WORD;
    uint64_t end = MIN(range.address + range.size - word * WORD, WORD);

    return ((1U << end) - (1U << start)) * 0x101;
}

static unsigned lookup(const struct footprint *footprint, uint64_t word)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(footprint->words, GSIZE_TO_POINTER(word)));
}

static void add_area(struct footprint *footprint, struct range range)
{
    for (size_t i = 0; i < footprint->areas->len; i++) {
        struct range *area = &g_array_index(footprint->areas, struct range, i);

        if (range.address - area->address <= area->size) {
            area->size = MAX(area->size, range.address - area->address + range.size);
            return;
        }
    }
    g_array_append_val(footprint->areas, range);
}

void footprint_add(struct footprint *footprint, struct range range, bool written)
{
    range.size = MIN(range.size, UINT64_C(1) << 48);
    if (range.size == 0 || range.address >> 48)
        return;
    if (range.size > LONG_RANGE) {
        add_area(footprint, range);
        return;
    }
    for (uint64_t word = range.address / WORD; word * WORD < range.address + range.size; word++) {
        unsigned known = lookup(footprint, word);
        unsigned bits = bytes_of(word, range) & (written ? WRITTEN_BITS : READ_BITS);

        footprint->pages[word / PAGE_WORDS / 64 % 4] |= UINT64_C(1) << word / PAGE_WORDS % 64;
        if (bits & ~known)
            g_hash_table_insert(footprint->words, GSIZE_TO_POINTER(word),
                                GUINT_TO_POINTER(known | bits));
    }
}

static bool overlaps(const struct footprint *footprint, struct range range, unsigned bits)
{
    for (uint64_t word = range.address / WORD; word * WORD < range.address + range.size; word++) {
        if (!(footprint->pages[word / PAGE_WORDS / 64 % 4] >> word / PAGE_WORDS % 64 & 1))
            word |= PAGE_WORDS - 1;
        else if (lookup(footprint, word) & bytes_of(word, range) & bits)
            return true;
    }
    for (size_t i = 0; i < footprint->areas->len; i++)
        if (ranges_overlap(range, g_array_index(footprint->areas, struct range, i)))
            return true;
    return false;
}

void footprint_add_store(struct footprint *footprint, const struct effect *effect)
{
    struct update update = {effect->write, 0};

    for (size_t i = 0; i < footprint->update_count; i++)
        if (footprint->updates[i].range.address == update.range.address &&
            footprint->updates[i].range.size == update.range.size)
            return;
    if (update.range.size > sizeof update.before || footprint->update_count == UPDATE_LIMIT ||
        !overlaps(footprint, update.range, READ_BITS) ||
        overlaps(footprint, update.range, WRITTEN_BITS)) {
        footprint_add(footprint, update.range, true);
        return;
    }
    memcpy(&update.before, effect->before, update.range.size);
    footprint->updates[footprint->update_count++] = update;
    footprint_add(footprint, update.range, false);
}

void footprint_settle(struct footprint *footprint, struct memory *memory)
{
    while (footprint->update_count > 0) {
        const struct update *update = &footprint->updates[--footprint->update_count];
        uint64_t now = 0;

        if (!memory || !memory_read(memory, update->range.address, &now, update->range.size) ||
            now != update->before)
            footprint_add(footprint, update->range, true);
    }
}

bool footprint_sees_store(const struct footprint *footprint, const struct point *point)
{
    return point->write_size > 0 &&
           (footprint->reads_all || footprint->writes_all ||
            overlaps(footprint, (struct range){point->write, point->write_size},
                     READ_BITS | WRITTEN_BITS));
}

bool footprint_changes_load(const struct footprint *footprint, const struct point *point)
{
    return point->read_size > 0 &&
           (footprint->writes_all ||
            overlaps(footprint, (struct range){point->read, point->read_size}, WRITTEN_BITS));
}

static bool commutes_with_all(const struct footprint *footprint, const GArray *ranges, bool written)
{
    for (size_t i = 0; i < ranges->len; i++) {
        struct range range = g_array_index(ranges, struct range, i);
        struct point point = {.read = range.address,
                              .read_size = written ? 0 : range.size,
                              .write = range.address,
                              .write_size = written ? range.size : 0};

        if (!footprint_commutes(footprint, &point))
            return false;
    }
    return true;
}

size_t footprint_skip(const struct footprint *footprint, const struct recording *recording,
                      size_t point)
{
    const struct chunk *chunk = chunk_of(recording->points, point);
    size_t first = point - point % CHUNK_POINTS;

    if (chunk->points || footprint->reads_registers ||
        !commutes_with_all(footprint, chunk->summary->reads, false) ||
        !commutes_with_all(footprint, chunk->summary->writes, true))
        return point;
    for (size_t i = 0; i < chunk->summary->flags->len; i++) {
        struct note note = g_array_index(chunk->summary->flags, struct note, i);

        if (first + note.key >= point && (note.value & POINT_BARRIER))
            return first + note.key;
    }
    return first + CHUNK_POINTS;
}

bool footprint_passes_call(const struct footprint *footprint, const struct recording *recording,
                           const struct stretch *stretch)
{
    enum {
        LONGEST_BUFFER = 1 << 30
    };

    if (!stretch->is_plain || footprint->reads_registers ||
        objects_conflict(&footprint->objects, &stretch->objects))
        return false;
    for (size_t i = 0; i < stretch->buffer_count; i++) {
        const struct point *buffer =
            &g_array_index(recording->buffers, struct point, stretch->first_buffer + i);

        if (buffer->read_size > LONGEST_BUFFER || !footprint_commutes(footprint, buffer))
            return false;
    }
    return true;
}

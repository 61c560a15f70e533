/* What /proc says of an address space. */
#include "memory/memory.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MINOR_BITS = 20
};

static const struct mapping *mapping_at(const struct memory *memory, size_t index)
{
    return &g_array_index(memory->mappings, struct mapping, index);
}

/* Each line is "START-END rwxs OFFSET MAJOR:MINOR INODE PATH". */
static void read_mappings(struct memory *memory)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", memory->tid);
    g_autofree char *text = NULL;
    char *rest = NULL;

    g_array_set_size(memory->mappings, 0);
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        struct mapping mapping;
        uint64_t device = 0;

        mapping.start = g_ascii_strtoull(line, &line, 16);
        mapping.end = g_ascii_strtoull(line + 1, &line, 16);
        mapping.protection = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
                             (line[3] == 'x' ? PROT_EXEC : 0);
        mapping.shared = line[4] == 's';
        mapping.offset = g_ascii_strtoull(line + strlen(" rwxs"), &line, 16);
        device = g_ascii_strtoull(line, &line, 16) << MINOR_BITS;
        device |= g_ascii_strtoull(line + 1, &line, 16);
        mapping.file = device << 32 ^ g_ascii_strtoull(line, NULL, 10);
        /* A System V segment shows its id as its inode, and another file may have that number. */
        if (strstr(line, " /SYSV"))
            mapping.file |= UINT64_C(1) << 63;
        g_array_append_val(memory->mappings, mapping);
    }
}

static const struct mapping *find_mapping(const struct memory *memory, uint64_t address)
{
    for (size_t i = 0; i < memory->mappings->len; i++)
        if (mapping_at(memory, i)->start <= address && address < mapping_at(memory, i)->end)
            return mapping_at(memory, i);
    return NULL;
}

struct mapping memory_mapping(struct memory *memory, uint64_t address)
{
    const struct mapping *mapping = find_mapping(memory, address);

    if (!mapping) {
        read_mappings(memory);
        mapping = find_mapping(memory, address);
    }
    return mapping ? *mapping : (struct mapping){0};
}

static void list_code(struct memory *memory)
{
    memory->code = g_array_new(FALSE, FALSE, sizeof(struct range));
    read_mappings(memory);
    for (size_t i = 0; i < memory->mappings->len; i++) {
        const struct mapping *mapping = mapping_at(memory, i);
        struct range range = {mapping->start, mapping->end - mapping->start};

        if (mapping->protection & PROT_EXEC)
            g_array_append_val(memory->code, range);
    }
}

bool memory_note_code(struct memory *memory, struct range range, bool is_code)
{
    if (!memory->code) {
        list_code(memory);
        return true;
    }
    for (size_t i = 0; i < memory->code->len; i++) {
        struct range *known = &g_array_index(memory->code, struct range, i);
        uint64_t end = MAX(known->address + known->size, range.address + range.size);

        if (!ranges_overlap(range, *known))
            continue;
        if (is_code) {
            known->address = MIN(known->address, range.address);
            known->size = end - known->address;
        }
        return true;
    }
    if (is_code)
        g_array_append_val(memory->code, range);
    return is_code;
}

static bool holds_code(const struct memory *memory, uint64_t file)
{
    for (size_t i = 0; i < memory->mappings->len; i++)
        if (mapping_at(memory, i)->file == file && (mapping_at(memory, i)->protection & PROT_EXEC))
            return true;
    return false;
}

const GArray *memory_views(struct memory *memory)
{
    if (memory->views)
        return memory->views;
    memory->views = g_array_new(FALSE, FALSE, sizeof(struct mapping));
    read_mappings(memory);
    for (size_t i = 0; i < memory->mappings->len; i++) {
        const struct mapping *mapping = mapping_at(memory, i);

        if (mapping->shared || (mapping->file && !holds_code(memory, mapping->file)))
            g_array_append_vals(memory->views, mapping, 1);
    }
    return memory->views;
}

void memory_forget_views(struct memory *memory)
{
    g_clear_pointer(&memory->views, g_array_unref);
}

static bool shows_through(const struct mapping *written, const struct mapping *other)
{
    return other != written && other->file == written->file && other->protection != PROT_NONE &&
           other->offset < written->offset + (written->end - written->start) &&
           written->offset < other->offset + (other->end - other->start);
}

bool memory_has_aliases(struct memory *memory)
{
    read_mappings(memory);
    for (size_t i = 0; i < memory->mappings->len; i++) {
        const struct mapping *written = mapping_at(memory, i);

        for (size_t j = 0;
             written->shared && (written->protection & PROT_WRITE) && j < memory->mappings->len;
             j++)
            if (shows_through(written, mapping_at(memory, j)))
                return true;
    }
    return false;
}

/*
 * memory/ reads and writes a stopped subject's address space. Each page is fetched once and cached.
 * Stores collect in the cache, and go out in one system call when some thread is about to run.
 */
#ifndef WAKECHECK_MEMORY_H
#define WAKECHECK_MEMORY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MEMORY_PAGE = 4096,
    MEMORY_RECENT = 64
};

struct range {
    uint64_t address;
    uint64_t size;
};

static inline bool ranges_overlap(struct range one, struct range other)
{
    return one.address < other.address + other.size && other.address < one.address + one.size;
}

struct mapping {
    uint64_t start, end;
    int protection;
    bool shared;
    uint64_t file; /* its inode, with its device in the high half; 0 if there is none */
    uint64_t offset;
};

struct page {
    uint64_t address;
    unsigned long epoch; /* the bytes are current while this equals memory_epoch */
    bool writable;
    size_t dirty_start, dirty_end;
    uint8_t bytes[MEMORY_PAGE];
};
extern unsigned long memory_epoch;

struct memory {
    pid_t tid;            /* any live thread in this address space */
    unsigned long layout; /* equal in two spaces only if their mappings hold the same code */
    GHashTable *pages;
    struct page *recent[MEMORY_RECENT];
    GArray *mappings; /* read on demand */
    GArray *views;    /* the same, and NULL until then */
    GArray *code;     /* the same; its ranges cover every executable page, and perhaps others */
};

/* `parent` is the space this one was forked from, or NULL. */
struct memory *memory_new(pid_t tid, const struct memory *parent);
struct memory *memory_share(struct memory *memory);
void memory_release(struct memory *memory);

/* These fail, changing nothing, where the subject itself would fault. */
bool memory_read(struct memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_write(struct memory *memory, uint64_t address, const void *bytes, size_t size);

uint8_t *memory_locate_anew(struct memory *memory, uint64_t address, size_t size, bool for_store);

/*
 * The cached bytes themselves, until the next call; or NULL if they span two pages or would fault.
 * With `for_store` the caller may change them.
 */
static inline uint8_t *memory_locate(struct memory *memory, uint64_t address, size_t size,
                                     bool for_store)
{
    struct page *page = memory->recent[address / MEMORY_PAGE % MEMORY_RECENT];
    size_t start = address % MEMORY_PAGE;

    /* Nearly every step finds its page here, and stores to bytes that are dirty already. */
    if (page && page->address == address - start && page->epoch == memory_epoch &&
        (for_store ? page->dirty_start <= start && start + size <= page->dirty_end
                   : start + size <= MEMORY_PAGE))
        return page->bytes + start;
    return memory_locate_anew(memory, address, size, for_store);
}

/* Zero if unreadable. */
uint64_t memory_word(struct memory *memory, uint64_t address);
char *memory_string(struct memory *memory, uint64_t address);

/* Writes every pending store out. */
void memory_flush(void);
/* Also forgets what was read: of one range, or of all address spaces. */
void memory_forget(struct memory *memory, struct range range);
void memory_sync(void);

/* Call when a mapping was removed, replaced or given other rights. */
void memory_remapped(struct memory *memory);
/* The same for one range alone. `is_code` says whether it may now be executed. */
void memory_remapped_range(struct memory *memory, struct range range, bool is_code);
/* Brings `code` up to date for that. False if the range neither held code nor holds any now. */
bool memory_note_code(struct memory *memory, struct range range, bool is_code);

/* The mapping that holds an address; all zero if there is none. */
struct mapping memory_mapping(struct memory *memory, uint64_t address);

/* The mappings of shared memory and of files, other than the program and its libraries. */
const GArray *memory_views(struct memory *memory);
/* Call when a mapping may have come or gone. */
void memory_forget_views(struct memory *memory);

/* Whether a store can show at a second address, unseen by the cache and by footprints. */
bool memory_has_aliases(struct memory *memory);

#endif

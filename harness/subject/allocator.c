/*
 * Stands in front of glibc's allocator, for calls that the loop makes: it counts live blocks, lets
 * the harness make an allocation fail, and spoils freed blocks so that a later use shows.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

enum {
    POISON = 0xdf,      /* repeated, it is no valid address */
    POISON_LIMIT = 256, /* bytes of each block; spoiling more would add many points */
    QUARANTINE_SIZE = 64
};

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void libc_free(void *block) __asm__("__libc_free");

static atomic_long live;
static unsigned char *quarantine[QUARANTINE_SIZE];
static atomic_size_t freed;

long live_blocks(void)
{
    return live;
}

static bool refused(void)
{
    if (!inside_loop() || !failures_offered() || mark(MARK_ALLOCATE, 0, 0, 0) != -ENOMEM)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    if (block != NULL && inside_loop())
        live++;
    return block;
}

static size_t poisoned_size(void *block)
{
    size_t size = malloc_usable_size(block);

    return size < POISON_LIMIT ? size : POISON_LIMIT;
}

void expect_freed_blocks_untouched(void)
{
    for (size_t i = 0; i < freed && i < QUARANTINE_SIZE; i++) {
        size_t size = poisoned_size(quarantine[i]);

        for (size_t offset = 0; offset < size; offset++)
            expect_always(quarantine[i][offset] == POISON,
                          "the loop wrote to memory after freeing it");
    }
}

static void retire(void *block)
{
    size_t slot = freed++;

    live--;
    if (slot >= QUARANTINE_SIZE) {
        libc_free(block);
        return;
    }
    for (size_t i = 0; i < slot; i++) {
        if (quarantine[i] == block)
            fault("crash", "the loop freed a block twice");
    }
    quarantine[slot] = memset(block, POISON, poisoned_size(block));
}

/* The parameters are named as in glibc's declarations. */
#define INTERPOSED __attribute__((visibility("default")))

INTERPOSED void *malloc(size_t size)
{
    return refused() ? NULL : counted(libc_malloc(size));
}

INTERPOSED void *calloc(size_t nmemb, size_t size)
{
    return refused() ? NULL : counted(libc_calloc(nmemb, size));
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    return refused() ? NULL : counted(libc_memalign(alignment, size));
}

INTERPOSED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    void *block = aligned_alloc(alignment, size);

    if (block == NULL)
        return errno;
    *memptr = block;
    return 0;
}

INTERPOSED void free(void *ptr)
{
    if (ptr != NULL && inside_loop())
        retire(ptr);
    else
        libc_free(ptr);
}

INTERPOSED void *realloc(void *ptr, size_t size)
{
    if (ptr == NULL)
        return malloc(size);
    if (size == 0) {
        free(ptr);
        return NULL;
    }
    return refused() ? NULL : libc_realloc(ptr, size);
}

/* The cache of memory, tried on this test's own process. */
#include "memory/memory.h"
#include "tests/support/support.h"

#include <sys/mman.h>
#include <unistd.h>

/* True if decoded code must be looked at again. */
static bool protect(struct memory *memory, void *page, int protection)
{
    unsigned long layout = memory->layout;

    ck_assert_int_eq(mprotect(page, MEMORY_PAGE, protection), 0);
    memory_remapped_range(memory, (struct range){(uintptr_t)page, MEMORY_PAGE},
                          protection & PROT_EXEC);
    return memory->layout != layout;
}

START_TEST(a_new_protection_costs_only_what_it_may_have_changed)
{
    struct memory *memory = memory_new(getpid(), NULL);
    char *page = mmap(NULL, MEMORY_PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    protect(memory, page, PROT_READ | PROT_WRITE);
    ck_assert(memory_write(memory, (uintptr_t)page, "a", 1));
    memory_flush();
    ck_assert(!protect(memory, page, PROT_READ));
    ck_assert(!memory_write(memory, (uintptr_t)page, "b", 1));
    ck_assert_uint_eq(memory_word(memory, (uintptr_t)page), 'a');
    ck_assert(protect(memory, page, PROT_READ | PROT_EXEC));
    ck_assert(protect(memory, page, PROT_NONE));
    ck_assert_uint_eq(memory_word(memory, (uintptr_t)page), 0);
    memory_release(memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_new_protection_costs_only_what_it_may_have_changed);
}

/*
 * One page that the kernel zeroes in the child of a fork (MADV_WIPEONFORK).
 *
 * It tells a loop that it has been inherited, from the child's first instruction on, for the price
 * of a load. getpid would cost a syscall per wake, and a pthread_atfork hook runs too late for a
 * signal that reaches the child first. The same zeroing forgets the parent's undelivered signals,
 * and the lock and counts held by threads that the child does not have.
 */
#include "core/core.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

struct process *_Atomic this_process;

/* Survives fork, so that a child's generation differs from those of all its ancestors. */
static atomic_uint generations;

/* The page is never unmapped: a handler may start on another thread after the last destroy. */
static int map_page(void)
{
    struct process *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return -errno;

    int result = madvise(page, sizeof *page, MADV_WIPEONFORK) < 0 ? -errno : 0;
    struct process *none = NULL;
    if (result < 0 || !atomic_compare_exchange_strong(&this_process, &none, page))
        munmap(page, sizeof *page);
    return result;
}

/* Gives the calling process's generation, which is never 0. */
int process_join(unsigned *generation)
{
    int result = atomic_load(&this_process) ? 0 : map_page();
    if (result < 0)
        return result;

    struct process *process = atomic_load(&this_process);
    unsigned unset = 0;
    if (atomic_load(&process->generation) == unset)
        atomic_compare_exchange_strong(&process->generation, &unset,
                                       atomic_fetch_add(&generations, 1) + 1);
    *generation = atomic_load(&process->generation);
    return 0;
}

void process_lock(void)
{
    while (atomic_exchange(&atomic_load(&this_process)->locked, true))
        sched_yield();
}

void process_unlock(void)
{
    atomic_store(&atomic_load(&this_process)->locked, false);
}

/* For counts held over a few instructions and one syscall that does not block. */
void await_zero(atomic_int *count)
{
    while (atomic_load(count) > 0)
        sched_yield();
}

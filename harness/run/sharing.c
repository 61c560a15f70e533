/*
 * A footprint is compared with the instructions that its event interrupted, so it is kept in their
 * addresses. This file translates to those what is done by another process, or through a file.
 */
#include "run/internal.h"

#include <sys/mman.h>

static const struct mapping *view_at(const GArray *views, size_t index)
{
    return &g_array_index(views, struct mapping, index);
}

static void add(const struct interruption *interruption, struct range range, bool written)
{
    footprint_add(interruption->footprint, range, written);
    interruption->footprint->writes_all |= interruption->thread->process->relocated;
    /* One thread may see in memory what another has written to the file. */
    interruption->footprint->order.matters = true;
}

/* A thread that was killed has no mappings left to ask about, so the last answer stands. */
const GArray *sharing_views(const struct run *run, struct interruption *interruption)
{
    if (!machine_may_share(&run->machine))
        return NULL;
    if (interruption->thread->state != THREAD_GONE) {
        GArray *views = g_array_ref((GArray *)memory_views(memory_of(interruption->thread)));

        g_clear_pointer(&interruption->views, g_array_unref);
        interruption->views = views;
    }
    interruption->footprint->reads_all |= !interruption->views;
    return interruption->views;
}

/* A private mapping shows the file's changes too, but makes none. Nor does a read-only one. */
static bool changes_file(const struct mapping *view)
{
    return view->shared && (view->protection & PROT_WRITE);
}

static bool are_linked(const struct mapping *one, const struct mapping *other)
{
    return one->file == other->file && (changes_file(one) || changes_file(other));
}

bool sharing_reaches(const struct run *run, struct interruption *interruption,
                     const struct thread *thread)
{
    const GArray *ours = sharing_views(run, interruption);
    const GArray *theirs = ours && ours->len > 0 ? memory_views(memory_of(thread)) : NULL;

    for (size_t i = 0; theirs && i < theirs->len; i++)
        for (size_t j = 0; j < ours->len; j++)
            if (are_linked(view_at(theirs, i), view_at(ours, j)))
                return true;
    return false;
}

static struct range clip(struct range range, const struct mapping *view)
{
    uint64_t start = MAX(range.address, view->start);
    uint64_t end = MIN(range.address + range.size, view->end);

    return (struct range){start, start < end ? end - start : 0};
}

static void add_through(const struct interruption *interruption, const struct mapping *from,
                        const struct mapping *to, struct range range, bool written)
{
    range = clip(range, from);
    range.address += (from->offset - from->start) - (to->offset - to->start);
    range = clip(range, to);
    if (range.size > 0)
        add(interruption, range, written && from->shared);
}

void sharing_add_access(const struct run *run, struct interruption *interruption,
                        const struct thread *thread, struct range range, bool written)
{
    const GArray *ours = sharing_views(run, interruption);
    const GArray *theirs = ours && ours->len > 0 ? memory_views(memory_of(thread)) : NULL;

    for (size_t i = 0; theirs && i < theirs->len; i++)
        for (size_t j = 0; j < ours->len; j++)
            if (are_linked(view_at(theirs, i), view_at(ours, j)))
                add_through(interruption, view_at(theirs, i), view_at(ours, j), range, written);
}

void sharing_add_file(const struct run *run, struct interruption *interruption, uint32_t inode,
                      bool written)
{
    const GArray *ours = sharing_views(run, interruption);

    for (size_t i = 0; ours && i < ours->len; i++) {
        const struct mapping *view = view_at(ours, i);

        /* On a stacked file system, stat() and the list of mappings name different devices. */
        if (inode == ANY_INODE || inode == (uint32_t)view->file)
            add(interruption, (struct range){view->start, view->end - view->start}, written);
    }
}

bool sharing_is_mapped(const struct run *run, uint32_t inode)
{
    for (size_t i = 0; i < run->machine.processes->len; i++) {
        const struct thread *thread =
            process_live_thread(&run->machine, process_at(&run->machine, i));
        const GArray *views = thread ? memory_views(memory_of(thread)) : NULL;

        for (size_t j = 0; views && j < views->len; j++)
            if (inode == ANY_INODE || inode == (uint32_t)view_at(views, j)->file)
                return true;
    }
    return false;
}

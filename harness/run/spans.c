/* Collects each timed event's footprint, until the instruction that it interrupted goes ahead. */
#include "run/state.h"

void span_open(struct run *run, struct thread *thread)
{
    struct footprint *footprint = run->plan->footprints[run->fired];

    run->spans[run->fired++] = (struct span){thread, thread->handler_count, footprint};
    run->open_spans += footprint != NULL;
}

static void close_span(struct run *run, struct span *span)
{
    span->thread = NULL;
    run->open_spans -= span->footprint != NULL;
}

void spans_resume(struct run *run, struct thread *thread)
{
    for (int i = 0; i < run->fired; i++) {
        if (run->spans[i].thread == thread &&
            thread->handler_count <= run->spans[i].handler_count) {
            close_span(run, &run->spans[i]);
            run->resumed = i == run->fired - 1;
        }
    }
}

/* After a jump out of a handler the interrupted code never goes on, so all its stores count. */
void spans_abandon(struct run *run, struct thread *thread)
{
    for (int i = 0; i < run->fired; i++) {
        struct span *span = &run->spans[i];

        if (span->thread != thread || thread->handler_count > span->handler_count)
            continue;
        if (span->footprint)
            span->footprint->reads_all = true;
        close_span(run, span);
    }
}

static bool concerns(const struct run *run, const struct span *span, const struct thread *thread)
{
    if (!span->thread || !span->footprint)
        return false;
    if (span->thread->process->memory == thread->process->memory)
        return true;
    /* Another process may have a shared page at any address. */
    span->footprint->writes_all |= run->shares_memory;
    return false;
}

bool spans_watch(struct run *run, struct thread *thread)
{
    bool watched = false;

    for (int i = 0; i < run->fired; i++)
        watched |= concerns(run, &run->spans[i], thread);
    return watched;
}

static bool within(uint64_t address, uint64_t start, uint64_t end)
{
    return address >= start && address < end;
}

/* A handler's frames lie wherever the stack happens to end, and hold nothing the code can see. */
static bool is_handlers_own(struct span *span, struct thread *thread, uint64_t address)
{
    uint64_t lowest = cpu_sp(cpu_of(thread)) - CPU_RED_ZONE - sizeof(uint64_t);

    for (int i = thread->handler_count - 1; span->thread == thread && i >= span->handler_count;
         i--) {
        const struct signal_frame *frame = &thread->handlers[i].frame;

        if (within(address, frame->context.address, frame->context.address + frame->context.size))
            span->footprint->reads_registers = true;
        if (lowest >= frame->lowest_sp &&
            within(address, lowest, frame->whole.address + frame->whole.size))
            return true;
    }
    return false;
}

void spans_touch(struct run *run, struct thread *thread, struct range range, bool written)
{
    for (int i = 0; i < run->fired && range.size > 0; i++) {
        struct span *span = &run->spans[i];

        if (!concerns(run, span, thread) || is_handlers_own(span, thread, range.address))
            continue;
        footprint_add(span->footprint, range, written);
        /* Such an address means nothing to the run that listed the points. */
        span->footprint->writes_all |= thread->process->relocated;
    }
}

void spans_touch_all(struct run *run, struct thread *thread, bool written)
{
    for (int i = 0; i < run->fired; i++) {
        if (concerns(run, &run->spans[i], thread)) {
            run->spans[i].footprint->reads_all = true;
            run->spans[i].footprint->writes_all |= written;
        }
    }
}

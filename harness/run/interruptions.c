/* Collects each timed event's footprint, until the instruction that it interrupted goes ahead. */
#include "run/internal.h"

/* The machine reports accesses only while some footprint wants them. */
static void ask_for_accesses(struct run *run)
{
    run->machine.reports_accesses = false;
    for (int i = 0; i < run->fired; i++)
        run->machine.reports_accesses |=
            run->interruptions[i].thread && run->interruptions[i].footprint;
}

void interruption_begin(struct run *run, struct thread *thread)
{
    struct footprint *footprint = run->plan->footprints[run->fired];

    run->interruptions[run->fired++] =
        (struct interruption){thread, thread->handler_count, footprint};
    ask_for_accesses(run);
}

static void end_interruption(struct run *run, struct interruption *interruption)
{
    interruption->thread = NULL;
    ask_for_accesses(run);
}

void interruptions_resume(struct run *run, struct thread *thread)
{
    for (int i = 0; i < run->fired; i++) {
        if (run->interruptions[i].thread == thread &&
            thread->handler_count <= run->interruptions[i].handler_count) {
            end_interruption(run, &run->interruptions[i]);
            run->resumed = i == run->fired - 1;
        }
    }
}

/* After a jump out of a handler the interrupted code never goes on, so all its stores count. */
void interruptions_abandon(struct run *run, struct thread *thread)
{
    for (int i = 0; i < run->fired; i++) {
        struct interruption *interruption = &run->interruptions[i];

        if (interruption->thread != thread || thread->handler_count > interruption->handler_count)
            continue;
        if (interruption->footprint)
            interruption->footprint->reads_all = true;
        end_interruption(run, interruption);
    }
}

static bool is_measured(const struct interruption *interruption)
{
    return interruption->thread && interruption->footprint;
}

static bool is_in_same_space(const struct interruption *interruption, const struct thread *thread)
{
    return interruption->thread->process->memory == thread->process->memory;
}

bool interruptions_watch(struct run *run, struct thread *thread)
{
    for (int i = 0; i < run->fired; i++) {
        const struct interruption *interruption = &run->interruptions[i];

        if (is_measured(interruption) &&
            (is_in_same_space(interruption, thread) || sharing_reaches(run, interruption, thread)))
            return true;
    }
    return false;
}

static bool within(uint64_t address, uint64_t start, uint64_t end)
{
    return address >= start && address < end;
}

/* A handler's frames lie wherever the stack happens to end, and hold nothing the code can see. */
static bool is_handlers_own(struct interruption *interruption, struct thread *thread,
                            uint64_t address)
{
    uint64_t lowest = cpu_sp(cpu_of(thread)) - CPU_RED_ZONE - sizeof(uint64_t);

    for (int i = thread->handler_count - 1;
         interruption->thread == thread && i >= interruption->handler_count; i--) {
        const struct signal_frame *frame = &thread->handlers[i].frame;

        if (within(address, frame->context.address, frame->context.address + frame->context.size))
            interruption->footprint->reads_registers = true;
        if (lowest >= frame->lowest_sp &&
            within(address, lowest, frame->whole.address + frame->whole.size))
            return true;
    }
    return false;
}

void interruptions_access(void *user, struct thread *thread, struct range range, bool written)
{
    struct run *run = user;

    for (int i = 0; i < run->fired; i++) {
        struct interruption *interruption = &run->interruptions[i];

        if (!is_measured(interruption))
            continue;
        if (!is_in_same_space(interruption, thread)) {
            sharing_add_access(run, interruption, thread, range, written);
        } else if (!is_handlers_own(interruption, thread, range.address)) {
            footprint_add(interruption->footprint, range, written);
            /* Such an address means nothing to the run that listed the points. */
            interruption->footprint->writes_all |= thread->process->relocated;
        }
    }
}

void interruptions_access_all(void *user, struct thread *thread, bool written)
{
    struct run *run = user;

    for (int i = 0; i < run->fired; i++) {
        const struct interruption *interruption = &run->interruptions[i];

        if (!is_measured(interruption))
            continue;
        if (is_in_same_space(interruption, thread)) {
            interruption->footprint->reads_all = true;
            interruption->footprint->writes_all |= written;
        } else {
            sharing_add_file(run, interruption, ANY_INODE, written);
        }
    }
}

void interruptions_access_file(void *user, uint32_t inode, bool written)
{
    const struct run *run = user;

    for (int i = 0; i < run->fired; i++)
        if (is_measured(&run->interruptions[i]))
            sharing_add_file(run, &run->interruptions[i], inode, written);
}

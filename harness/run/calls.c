/*
 * Records what the system call at the end of a stretch touches, so that a class of points can
 * reach across it. That is sound only if nothing else comes of the call: the judge must see nothing
 * that it cares about, and the same thread must go straight on.
 */
#include "run/internal.h"

static struct stretch *open_call(const struct run *run)
{
    const struct recording *recording = run->plan->recording;

    return run->points.in_call ? recording_stretch(recording, recording->stretches->len - 1) : NULL;
}

void calls_begin(struct run *run)
{
    run->points.in_call = true;
    open_call(run)->is_plain = true;
    open_call(run)->first_buffer = run->plan->recording->buffers->len;
    interruptions_ask_for_accesses(run);
}

void calls_end(struct run *run)
{
    if (run->points.in_call) {
        run->points.in_call = false;
        interruptions_ask_for_accesses(run);
    }
}

void calls_bar(struct run *run)
{
    if (run->points.in_call)
        open_call(run)->is_plain = false;
    calls_end(run);
}

/* The stretch, if the thread is its own. Any other that moves now has been woken by the call. */
static struct stretch *own_call(struct run *run, const struct thread *thread)
{
    if (run->points.in_call && open_call(run)->thread != thread->number)
        calls_bar(run);
    return open_call(run);
}

void calls_note_access(struct run *run, const struct thread *thread, struct range range,
                       bool written)
{
    struct stretch *stretch = own_call(run, thread);
    struct point buffer = {.read = range.address,
                           .read_size = range.size,
                           .write = range.address,
                           .write_size = written ? range.size : 0};

    if (stretch) {
        g_array_append_val(run->plan->recording->buffers, buffer);
        stretch->buffer_count++;
    }
}

void calls_note_objects(struct run *run, const struct thread *thread, const struct objects *objects)
{
    struct stretch *stretch = own_call(run, thread);

    if (objects->own == ALL_OBJECTS.own)
        calls_bar(run);
    else if (stretch)
        objects_add(&stretch->objects, objects);
}

void calls_note_event(struct run *run, const struct thread *thread, const struct event *event)
{
    const struct stretch *stretch = own_call(run, thread);

    if (!stretch || event->type == EVENT_AWAKE || event->type == EVENT_UNHANDLED ||
        (event->type == EVENT_OUTPUT && !judge_heeds_output(run->result.judge)))
        return;
    /* A turn that is not futile ages no debt, but it may give another thread its turn. */
    if (event->type != EVENT_TURN || event->turn.weight > 0 || stretch->has_company)
        calls_bar(run);
}

#include "run/recording.h"

#include <string.h>

/* A daemon's start-up is millions of points, and nearly all touch one address or none. */
struct packed_point {
    uint64_t pc : 48, flags : 16;
    uint64_t address : 48, size : 13, reads : 1, writes : 1;
    uint64_t is_pair : 1; /* `address` is an index into the pairs */
};

static struct packed_point *packed_at(const struct recording *recording, size_t index)
{
    return &g_array_index(recording->points, struct packed_point, index);
}

static struct packed_point pack(struct recording *recording, const struct effect *effect,
                                unsigned flags)
{
    const struct range *read = &effect->read;
    const struct range *write = &effect->write;
    const struct range *range = read->size ? read : write;

    flags |= effect->flags & EFFECT_FENCE ? POINT_FENCE : 0;
    if (effect->element || (read->size && write->size &&
                            (read->address != write->address || read->size != write->size))) {
        struct point point = {effect->pc,
                              0,
                              read->size ? read->address : 0,
                              read->size,
                              write->address,
                              write->size,
                              effect->element};

        return (struct packed_point){effect->pc, flags,
                                     g_array_append_val(recording->pairs, point)->len - 1,
                                     .is_pair = true};
    }
    return (struct packed_point){effect->pc,  flags,          range->size ? range->address : 0,
                                 range->size, read->size > 0, write->size > 0,
                                 false};
}

void recording_add(struct recording *recording, const struct effect *effects, size_t count,
                   unsigned flags)
{
    size_t first = recording->points->len;

    g_array_set_size(recording->points, first + count);
    for (size_t i = 0; i < count; i++)
        *packed_at(recording, first + i) = pack(recording, &effects[i], flags);
}

struct point recording_point(const struct recording *recording, size_t index)
{
    const struct packed_point *packed = packed_at(recording, index);
    struct point point = {.pc = packed->pc,
                          .read = packed->address,
                          .read_size = packed->reads ? packed->size : 0,
                          .write = packed->address,
                          .write_size = packed->writes ? packed->size : 0};

    if (packed->is_pair)
        point = g_array_index(recording->pairs, struct point, packed->address);
    point.flags = packed->flags;
    return point;
}

size_t point_elements(const struct point *point)
{
    return point->element ? point->write_size / point->element : 0;
}

struct point point_element(const struct point *point, size_t index)
{
    return (struct point){.read = point->read + index * point->element,
                          .read_size = point->read_size ? point->element : 0,
                          .write = point->write + index * point->element,
                          .write_size = point->element};
}

void recording_fence(struct recording *recording)
{
    if (recording->points->len > 0)
        packed_at(recording, recording->points->len - 1)->flags |= POINT_FENCE;
}

void recording_trim(struct recording *recording)
{
    size_t stretches = 0;
    uint32_t points = 0;

    for (size_t i = 0; i < recording->stretches->len; i++) {
        struct stretch stretch = *recording_stretch(recording, i);

        /* The calls on either side of one that fails are named in its finding. */
        if (stretch.action_count == 0 && !stretch.may_fail)
            continue;
        if (points != stretch.first)
            memmove(packed_at(recording, points), packed_at(recording, stretch.first),
                    stretch.count * sizeof(struct packed_point));
        stretch.first = points;
        points += stretch.count;
        *recording_stretch(recording, stretches++) = stretch;
    }
    g_array_set_size(recording->stretches, stretches);
    g_array_set_size(recording->points, points);
}

struct recording *recording_new(void)
{
    struct recording *recording = g_new0(struct recording, 1);

    recording->points = g_array_new(FALSE, FALSE, sizeof(struct packed_point));
    recording->buffers = g_array_new(FALSE, FALSE, sizeof(struct point));
    recording->pairs = g_array_new(FALSE, FALSE, sizeof(struct point));
    recording->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    recording->actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    return recording;
}

void recording_empty(struct recording *recording)
{
    g_array_set_size(recording->points, 0);
    g_array_set_size(recording->pairs, 0);
    g_array_set_size(recording->stretches, 0);
    g_array_set_size(recording->actions, 0);
}

void recording_free(struct recording *recording)
{
    g_array_unref(recording->points);
    g_array_unref(recording->pairs);
    g_array_unref(recording->buffers);
    g_array_unref(recording->stretches);
    g_array_unref(recording->actions);
    g_free(recording);
}

const struct stretch *recording_locate(const struct recording *recording, size_t point)
{
    size_t low = 0;
    size_t high = recording->stretches->len;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        if (recording_stretch(recording, middle)->first <= point)
            low = middle;
        else
            high = middle;
    }
    return recording_stretch(recording, low);
}

struct position recording_position(const struct recording *recording, size_t point)
{
    const struct stretch *stretch = recording_locate(recording, point);
    struct position position = {stretch->number, recording_point(recording, point).pc % MEMORY_PAGE,
                                0};

    for (size_t i = stretch->first; i < point; i++)
        position.visits += recording_point(recording, i).pc % MEMORY_PAGE == position.offset;
    return position;
}

size_t recording_find(const struct recording *recording, struct position position)
{
    for (size_t i = 0; i < recording->stretches->len; i++) {
        const struct stretch *stretch = recording_stretch(recording, i);

        for (size_t j = 0; stretch->number == position.stretch && j < stretch->count; j++)
            if (recording_point(recording, stretch->first + j).pc % MEMORY_PAGE ==
                    position.offset &&
                position.visits-- == 0)
                return stretch->first + j;
    }
    return SIZE_MAX;
}

#include "run/schedule.h"

/* A daemon's start-up is millions of points, and nearly all touch one address or none. */
struct packed_point {
    uint64_t pc : 48, flags : 16;
    uint64_t address : 48, size : 13, reads : 1, writes : 1;
    uint64_t is_pair : 1; /* `address` is an index into the pairs */
};

static struct packed_point *packed_at(const struct survey *survey, size_t index)
{
    return &g_array_index(survey->points, struct packed_point, index);
}

void survey_add(struct survey *survey, struct point point)
{
    bool reads = point.read_size > 0;
    bool writes = point.write_size > 0;
    struct packed_point packed = {point.pc,
                                  point.flags,
                                  reads ? point.read : point.write,
                                  reads ? point.read_size : point.write_size,
                                  reads,
                                  writes,
                                  false};

    if (reads && writes && (point.read != point.write || point.read_size != point.write_size)) {
        packed.is_pair = true;
        packed.address = g_array_append_val(survey->pairs, point)->len - 1;
    }
    g_array_append_val(survey->points, packed);
}

struct point survey_point(const struct survey *survey, size_t index)
{
    const struct packed_point *packed = packed_at(survey, index);
    struct point point = {packed->pc,      0,
                          packed->address, packed->reads ? packed->size : 0,
                          packed->address, packed->writes ? packed->size : 0};

    if (packed->is_pair)
        point = g_array_index(survey->pairs, struct point, packed->address);
    point.flags = packed->flags;
    return point;
}

void survey_fence(struct survey *survey)
{
    if (survey->points->len > 0)
        packed_at(survey, survey->points->len - 1)->flags |= POINT_FENCE;
}

struct survey *survey_new(void)
{
    struct survey *survey = g_new0(struct survey, 1);

    survey->points = g_array_new(FALSE, FALSE, sizeof(struct packed_point));
    survey->pairs = g_array_new(FALSE, FALSE, sizeof(struct point));
    survey->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    survey->actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    return survey;
}

void survey_free(struct survey *survey)
{
    g_array_unref(survey->points);
    g_array_unref(survey->pairs);
    g_array_unref(survey->stretches);
    g_array_unref(survey->actions);
    g_free(survey);
}

const struct stretch *survey_locate(const struct survey *survey, size_t point)
{
    size_t low = 0;
    size_t high = survey->stretches->len;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        if (survey_stretch(survey, middle)->first <= point)
            low = middle;
        else
            high = middle;
    }
    return survey_stretch(survey, low);
}

struct position survey_position(const struct survey *survey, size_t point)
{
    const struct stretch *stretch = survey_locate(survey, point);
    struct position position = {stretch->number, survey_point(survey, point).pc % MEMORY_PAGE, 0};

    for (size_t i = stretch->first; i < point; i++)
        position.visits += survey_point(survey, i).pc % MEMORY_PAGE == position.offset;
    return position;
}

size_t survey_find(const struct survey *survey, struct position position)
{
    for (size_t i = 0; i < survey->stretches->len; i++) {
        const struct stretch *stretch = survey_stretch(survey, i);

        for (size_t j = 0; stretch->number == position.stretch && j < stretch->count; j++)
            if (survey_point(survey, stretch->first + j).pc % MEMORY_PAGE == position.offset &&
                position.visits-- == 0)
                return stretch->first + j;
    }
    return SIZE_MAX;
}

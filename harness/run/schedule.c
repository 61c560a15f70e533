#include "run/schedule.h"

struct survey *survey_new(void)
{
    struct survey *survey = g_new0(struct survey, 1);

    survey->points = g_array_new(FALSE, FALSE, sizeof(struct point));
    survey->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    survey->actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    return survey;
}

void survey_free(struct survey *survey)
{
    g_array_unref(survey->points);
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
    struct position position = {stretch->number, survey_point(survey, point)->pc % MEMORY_PAGE, 0};

    for (size_t i = stretch->first; i < point; i++)
        position.visits += survey_point(survey, i)->pc % MEMORY_PAGE == position.offset;
    return position;
}

size_t survey_find(const struct survey *survey, struct position position)
{
    for (size_t i = 0; i < survey->stretches->len; i++) {
        const struct stretch *stretch = survey_stretch(survey, i);

        for (size_t j = 0; stretch->number == position.stretch && j < stretch->count; j++)
            if (survey_point(survey, stretch->first + j)->pc % MEMORY_PAGE == position.offset &&
                position.visits-- == 0)
                return stretch->first + j;
    }
    return SIZE_MAX;
}

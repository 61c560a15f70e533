#include "tracer/forecast.h"

enum {
    FORECASTS = 1 << 14,
    CONFIDENT = 3 /* a wrong guess loses more than a right one gains */
};

struct forecast {
    uint8_t skips; /* in a row */
};

struct forecast *forecast_for(const struct cpu *cpu)
{
    static struct forecast forecasts[FORECASTS];

    /* The stack's depth tells the callers of one wrapper in libc apart. */
    return &forecasts[scramble(scramble(cpu_pc(cpu)) ^ cpu_sp(cpu)) % FORECASTS];
}

bool forecast_says_skipped(const struct forecast *forecast)
{
    return forecast->skips == CONFIDENT;
}

void forecast_learn(struct forecast *forecast, bool was_skipped)
{
    if (forecast)
        forecast->skips = was_skipped ? MIN(forecast->skips + 1, CONFIDENT) : 0;
}

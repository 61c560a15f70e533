/*
 * Guesses whether the harness will answer a thread's next call itself, as it does a reading of the
 * clock. Runs repeat one another, so what last followed the same place is a good guess.
 */
#ifndef WAKECHECK_FORECAST_H
#define WAKECHECK_FORECAST_H

#include "arch/arch.h"

struct forecast *forecast_for(const struct cpu *cpu);
bool forecast_says_skipped(const struct forecast *forecast);
/* Does nothing for NULL. */
void forecast_learn(struct forecast *forecast, bool was_skipped);

#endif

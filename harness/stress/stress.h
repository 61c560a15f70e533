/* Races a loop on real cores with no tracer, as a check on the search. See docs/stress.md. */
#ifndef WAKECHECK_STRESS_H
#define WAKECHECK_STRESS_H

#include "base/result.h"

struct stress_options {
    const char *racer; /* the program that hosts the loop */
    int seed;
    int rounds;
    double budget; /* seconds; 0: no limit */
    /* Called a few times a second. May be NULL. */
    void (*progress)(const char *loop, guint64 done, int rounds);
};

/* Races the loop in this shared object, and gives one entry of "results". */
struct result *stress(const char *name, const char *object, const struct stress_options *options,
                      GError **error);

#endif

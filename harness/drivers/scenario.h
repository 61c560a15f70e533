/*
 * This folder holds the drivers, which run/driver.h defines.
 *
 * This one is for a scenario: a subject that says through marks (subject/mark.h) where to sweep,
 * what to send and what it is owed.
 */
#ifndef WAKECHECK_DRIVERS_SCENARIO_H
#define WAKECHECK_DRIVERS_SCENARIO_H

#include "run/job.h"

extern const struct driver scenario_driver;

#endif

/* The part of `wakecheck doctor` that is quick enough to precede every search. */
#ifndef WAKECHECK_DOCTOR_H
#define WAKECHECK_DOCTOR_H

#include <glib.h>
#include <stdbool.h>

/* False, with advice, if the machine refuses a call that no search can do without. */
bool doctor_can_trace(GError **error);

#endif

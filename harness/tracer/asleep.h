#ifndef WAKECHECK_ASLEEP_H
#define WAKECHECK_ASLEEP_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether there was one moment, during this call, at which all threads of a descendant slept. */
bool process_is_asleep(pid_t process);

#endif

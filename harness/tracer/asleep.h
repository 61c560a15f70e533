#ifndef WAKECHECK_ASLEEP_H
#define WAKECHECK_ASLEEP_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether there was one moment, during this call, at which all threads of a descendant slept. */
bool process_is_asleep(pid_t process);
/* Whether a tracee is in a sleep that a signal would end. */
bool thread_is_asleep(pid_t tid);

#endif

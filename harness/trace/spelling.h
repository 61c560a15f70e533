#ifndef WAKECHECK_TRACE_SPELLING_H
#define WAKECHECK_TRACE_SPELLING_H

/* One spelling for what strace's versions print differently. */
char *spelling_unify(const char *call);

/* Takes out what changes from run to run: addresses, ids, clock readings and raw memory. */
char *spelling_generalise(const char *call);

/* A signal as strace names it, which counts realtime signals from the kernel's first. */
char *spelling_of_signal(int number);

#endif

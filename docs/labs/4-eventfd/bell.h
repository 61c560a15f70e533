#ifndef BELL_H
#define BELL_H

/* Yours. From a handler or any thread: work has been published, and the loop must look at it. */
void bell_ring(void);
/* Yours. From the loop: sleeps, unless the bell has rung since this last returned. */
void bell_wait(void);

/* Given. Writes the eventfd: the system call to save. Safe in a handler, and keeps errno. */
void kick(void);
/* Given. Reads the eventfd, so it sleeps until there has been a kick, before or after the call. */
void doze(void);

#endif

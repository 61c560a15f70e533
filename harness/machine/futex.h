/* What futex.c shares with mutexes.c. */
#ifndef WAKECHECK_MACHINE_FUTEX_H
#define WAKECHECK_MACHINE_FUTEX_H

#include "machine/internal.h"

#include <linux/futex.h>

/* A word that a thread waits on. A private futex and a shared one never meet. */
struct futex {
    struct location word;
    bool is_private;
    uint32_t bits; /* a wake must have one of them */
};

struct futex futex_at(const struct machine *machine, const struct thread *thread, uint64_t address,
                      bool is_private);
/* The thread that has waited on it longest, or NULL. */
struct thread *futex_first_waiter(const struct machine *machine, struct futex futex);
long futex_wake(struct machine *machine, struct futex futex, int limit);
/* A signal cuts the sleep short with `restart`, one of the kernel's private codes or EINTR. */
void futex_sleep(struct machine *machine, struct thread *thread, struct futex futex,
                 int64_t deadline, int restart);

/* The operations that inherit priority. */
void mutexes_lock(struct machine *machine, struct thread *thread, struct futex futex,
                  int64_t deadline);
long mutexes_unlock(struct machine *machine, struct thread *thread, struct futex futex);

#endif

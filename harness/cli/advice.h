/* Why tracing was refused, and what to change. */
#ifndef WAKECHECK_ADVICE_H
#define WAKECHECK_ADVICE_H

#include <stdbool.h>

/* What the kernel says about this process. Each is 0 where it says nothing. */
struct confinement {
    int tracer; /* the pid of whatever traces it */
    int yama;   /* kernel.yama.ptrace_scope */
    bool seccomp;
    bool privileged; /* has CAP_SYS_PTRACE */
};

struct confinement confinement_read(void);

/* `failure` is the call's errno, or minus the signal that it brought. Names each likely cause. */
char *advice_for(struct confinement confinement, int failure);

#endif

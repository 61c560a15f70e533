/* One subject to search, which becomes one result. A driver fills it in. */
#ifndef WAKECHECK_JOB_H
#define WAKECHECK_JOB_H

#include <glib.h>
#include <stdbool.h>

struct job {
    char *loop, *scenario; /* the two halves of the result's name */
    char **argv;           /* the subject's command line */
    char **words;          /* what a replay token must hold to make this job again */
    char **files;          /* the binaries whose contents a token is tied to */
    const struct driver *driver;
    void *settings; /* the driver's own */

    const char *runtime; /* a module that reports look past, as they do libc; or NULL */
    const char *script;  /* a module that only exercises the code under test; or NULL */
    char *stimulus;      /* what its `scenario` stands for, where the name does not say; or NULL */
    char *counted;       /* what counts as reacting, in words; or NULL */
    char *refusal;       /* why no search of it would mean anything, or NULL */
    char *doubt;   /* the same, unless some switch of thread gets the reaction that a calm run does
                      not */
    char *problem; /* why a search that finds nothing is still incomplete, or NULL */
    GHashTable *endless; /* the loops that earlier runs have found never to end, or NULL */
    bool may_be_untimed; /* though it does not say so */
    bool runs_alone;     /* two runs at once could disturb each other */
    int eager;           /* one more than the number of a thread that never waits its turn; or 0 */
    gint64 first_point;  /* how many points the earlier orders of the same test have */

    struct covered *covered; /* what a search of it takes in, or NULL */
};

#endif

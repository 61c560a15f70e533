/* Knows whether a thread is in the loop's code, since only there may calls be made to fail. */
#include <stdio.h>
#include <string.h>

#include "runtime.h"

enum {
    RETRY_LIMIT = 8, /* more failures than any search injects into one run */
    ERRNO_LIMIT = 4096
};

static _Thread_local int open_calls; /* a handler's call may interrupt another */
static bool failing;

void offer_failures(void)
{
    failing = true;
}

bool failures_offered(void)
{
    return failing;
}

bool inside_loop(void)
{
    return open_calls > 0;
}

static void set_open_calls(int calls)
{
    bool crossing = (calls > 0) != (open_calls > 0);

    open_calls = calls;
    if (failing && crossing)
        mark(MARK_FAILURES, calls > 0, 0, 0);
}

void enter_loop(bool present, const char *operation)
{
    if (!present)
        fault("contract", "the loop has no %s, and the scenario's `uses` omits it", operation);
    set_open_calls(open_calls + 1);
}

int64_t leave_loop(int64_t result)
{
    set_open_calls(open_calls - 1);
    return result;
}

int suspend_loop(void)
{
    int calls = open_calls;

    set_open_calls(0);
    return calls;
}

void resume_loop(int calls)
{
    set_open_calls(calls);
}

bool must_retry(const char *operation, int result)
{
    static int retries;

    if (result >= 0)
        return false;

    const char *error = result > -ERRNO_LIMIT ? strerrorname_np(-result) : NULL;
    expect_always(error != NULL, "%s gave %d, which is no negative errno value", operation, result);
    expect_always(failing, "%s failed with %s for no reason", operation, error);
    expect_always(++retries <= RETRY_LIMIT,
                  "%s keeps failing with %s after a failure that has passed", operation, error);
    return true;
}

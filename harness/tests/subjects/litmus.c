/* The litmus tests of x86-TSO. Each reports a fault when it sees the outcome that it asks about. */
#include "tests/subjects/bare.h"

#include <immintrin.h>
#include <stdatomic.h>

static volatile int x, y, seen[4];
static atomic_int other;

static void race(void (*own)(void), void (*rival)(void))
{
    start_rival(rival);
    begin_sweep();
    own();
    await_rest();
    mark(MARK_SWEEP, 0, 0);
}

static void store_x_load_y(void)
{
    x = 1;
    seen[0] = y;
}

static void store_y_load_x(void)
{
    y = 1;
    seen[1] = x;
}

static void store_x_fence_load_y(void)
{
    x = 1;
    _mm_mfence();
    seen[0] = y;
}

static void store_y_fence_load_x(void)
{
    y = 1;
    _mm_mfence();
    seen[1] = x;
}

static void store_x_lock_load_y(void)
{
    x = 1;
    other++;
    seen[0] = y;
}

static void store_x_exchange_load_y(void)
{
    x = 1;
    atomic_exchange(&other, 1);
    seen[0] = y;
}

static void store_x_call_load_y(void)
{
    x = 1;
    call3(SYS_getppid, 0, 0, 0);
    seen[0] = y;
}

static void store_x_sfence_load_y(void)
{
    x = 1;
    _mm_sfence();
    seen[0] = y;
}

static void store_x_mark_load_y(void)
{
    x = 1;
    mark(MARK_IDLE, 0, 0);
    seen[0] = y;
}

static void store_x_load_both(void)
{
    x = 1;
    seen[2] = x;
    seen[0] = y;
}

#define BOTH_MISS(name, own, rival)                                                                \
    static void name(void)                                                                         \
    {                                                                                              \
        race(own, rival);                                                                          \
        fault_if(!seen[0] && !seen[1], "contract");                                                \
    }

BOTH_MISS(store_buffering, store_x_load_y, store_y_load_x)
BOTH_MISS(first_fenced, store_x_fence_load_y, store_y_load_x)
BOTH_MISS(second_fenced, store_x_load_y, store_y_fence_load_x)
BOTH_MISS(both_fenced, store_x_fence_load_y, store_y_fence_load_x)
BOTH_MISS(locked, store_x_lock_load_y, store_y_fence_load_x)
BOTH_MISS(exchanged, store_x_exchange_load_y, store_y_fence_load_x)
BOTH_MISS(system_call, store_x_call_load_y, store_y_fence_load_x)
BOTH_MISS(store_fence, store_x_sfence_load_y, store_y_fence_load_x)
BOTH_MISS(marked, store_x_mark_load_y, store_y_fence_load_x)
BOTH_MISS(forwarded_early, store_x_load_both, store_y_fence_load_x)

static void forwarding(void)
{
    race(store_x_load_both, store_y_load_x);
    fault_if(!seen[2], "contract");
}

static void store_both(void)
{
    x = 1;
    y = 1;
    seen[2] = seen[3];
}

static void load_y_load_x(void)
{
    seen[0] = y;
    seen[1] = x;
    seen[3] = 1;
}

static void message_passing(void)
{
    race(store_both, load_y_load_x);
    fault_if(seen[0] && !seen[1], "contract");
}

static void load_y_store_x(void)
{
    seen[0] = y;
    x = 1;
}

static void load_x_store_y(void)
{
    seen[1] = x;
    y = 1;
}

static void load_buffering(void)
{
    race(load_y_store_x, load_x_store_y);
    fault_if(seen[0] && seen[1], "contract");
}

static void store_x_then_y(void)
{
    x = 1;
    y = 2;
    seen[0] = seen[1];
}

static void store_y_then_x(void)
{
    y = 1;
    x = 2;
    seen[1] = 1;
}

static void store_order(void)
{
    race(store_x_then_y, store_y_then_x);
    fault_if(x == 1 && y == 1, "contract");
}

static void store_x(void)
{
    x = 1;
}

static void store_y(void)
{
    y = 1;
}

static void read_x_first(void)
{
    seen[0] = x;
    seen[1] = y;
}

static void read_y_first(void)
{
    seen[2] = y;
    seen[3] = x;
}

static void independent_reads(void)
{
    start_rival(store_y);
    start_rival(read_x_first);
    race(store_x, read_y_first);
    fault_if(seen[0] && !seen[1] && seen[2] && !seen[3], "contract");
}

static volatile int stored;

/* The handler runs on either thread, and looks only on the one that stores. */
static _Thread_local volatile int is_storer;

static void check_own_store(int signal_number)
{
    (void)signal_number;
    fault_if(is_storer && stored && !x, "contract");
}

static void store_x_and_note(void)
{
    x = 1;
    stored = 1;
    seen[0] = y;
}

static void own_handler(void)
{
    is_storer = 1;
    offer(SIGUSR1, check_own_store);
    race(store_x_and_note, store_y_load_x);
}

static void nothing(void)
{
}

static void answer_in_handler(int signal_number)
{
    (void)signal_number;
    if (!is_storer && !stored) {
        stored = 1;
        store_y_fence_load_x();
    }
}

/* The other half of store buffering is a handler, on a thread that was asleep. */
static void handler_on_sleeper(void)
{
    is_storer = 1;
    start_rival(nothing);
    rivals_may_run = 1;
    await_rest();
    offer(SIGUSR1, answer_in_handler);
    begin_sweep();
    store_x_load_y();
    await_rest();
    mark(MARK_SWEEP, 0, 0);
    fault_if(stored && y && !seen[0] && !seen[1], "contract");
}

static volatile int lanes[4];

static __attribute__((target("avx"))) void store_first_lane(void)
{
    _mm_maskstore_ps((float *)lanes, _mm_set_epi32(0, 0, 0, -1), _mm_set1_ps(1));
    seen[0] = y;
}

static void store_second_lane(void)
{
    lanes[1] = 1;
    y = 1;
}

/* As memset does with AVX-512: the bytes that the mask leaves out belong to somebody else. */
static void masked_store(void)
{
    race(__builtin_cpu_supports("avx") ? store_first_lane : store_x, store_second_lane);
    fault_if(!lanes[1], "contract");
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"store-buffering", store_buffering},
        {"first-fenced", first_fenced},
        {"second-fenced", second_fenced},
        {"both-fenced", both_fenced},
        {"locked", locked},
        {"exchanged", exchanged},
        {"system-call", system_call},
        {"store-fence", store_fence},
        {"marked", marked},
        {"forwarded-early", forwarded_early},
        {"forwarding", forwarding},
        {"message-passing", message_passing},
        {"load-buffering", load_buffering},
        {"store-order", store_order},
        {"independent-reads", independent_reads},
        {"own-handler", own_handler},
        {"handler-on-sleeper", handler_on_sleeper},
        {"masked-store", masked_store},
        {NULL, NULL},
    };

    return tell_story(stories, argv[argc - 1]);
}

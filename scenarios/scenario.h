/*
 * What a scenario is written with. See docs/scenarios.md.
 *
 * These functions wrap the loop under test and tell the harness what each call promises, so a
 * scenario only says what happens: it never checks that a callback came. They report an unexpected
 * error themselves, and so return none.
 */
#ifndef WAKECHECK_SCENARIO_H
#define WAKECHECK_SCENARIO_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#include "wakeloop.h"

#define SCENARIO_INTERFACE 1

#define MILLISECONDS INT64_C(1000000)
#define SECONDS (1000 * MILLISECONDS)
/* How late a timer or a timeout may be. */
#define TOLERANCE (20 * MILLISECONDS)

/* The depth of a scenario that needs no timed event. Any other that tries none is refused. */
#define UNTIMED (-1)

/* The operations that a loop may leave out. */
enum scenario_use {
    USES_UNWATCH = 1 << 0,
    USES_RUN_FOR = 1 << 1,
    USES_RUN_ONCE = 1 << 2,
    USES_STOP_ON_SIGNAL = 1 << 3,
    USES_DESCRIPTORS = 1 << 4,
    USES_SET_INTEREST = 1 << 5,
    USES_CHILDREN = 1 << 6,
    USES_TIMERS = 1 << 7,
    USES_CANCEL_TIMER = 1 << 8,
    USES_TIMER_REMAINING = 1 << 9,
    USES_WAKES = 1 << 10,
    USES_PRIORITIES = 1 << 11,
    USES_AFTER_FORK = 1 << 12,
    USES_BEFORE_EXEC = 1 << 13,

    /* With neither of these, a loop that has no watch_signal is skipped. */
    USES_NO_SIGNALS = 1 << 29,
    USES_SIGNALS_OR_DESCRIPTORS = 1 << 30 /* watch_signal may use a handler and a socket instead */
};

/* For `.promises`: one of these is enough, and the story asks loop_promises which it may check. */
#define ANY_PROMISE_OF(bits) (UINT64_C(1) << 63 | (bits))

struct scenario {
    unsigned interface;
    bool knows_untimed; /* in a module that 0.1.0 built, this is padding and so false */
    void (*play)(void);
    const char *summary;
    unsigned uses;     /* enum scenario_use bits */
    uint64_t promises; /* enum wakeloop_promise bits that the story relies on */
    int depth;         /* timed events to search at the least, or UNTIMED */
};

/* SCENARIO("summary", .uses = ..., .promises = ...) { the story } */
#define SCENARIO(...)                                                                              \
    static void play(void);                                                                        \
    const struct scenario wakecheck_scenario = {SCENARIO_INTERFACE, true, play,                    \
                                                .summary = __VA_ARGS__};                           \
    static void play(void)

struct loop {
    struct wakeloop *handle;
};

struct watcher {
    struct loop *loop;
    unsigned calls;              /* callbacks started, the current one included */
    struct wakeloop_event event; /* what the latest was told */
    int descriptor;              /* descriptor watchers: the end that is watched */
    int peer;                    /* and the other end */
};

/* What a watcher does when it is called. NULL does nothing. */
typedef void reaction(struct watcher *self);
/* What another thread or process does. */
typedef void story(void);

/* The prefix keeps these short names from capturing a loop's own `run` or `wake` when it loads. */
#define AS(name) __asm__("wakecheck_" #name)
#pragma GCC visibility push(default)

extern const struct scenario wakecheck_scenario;

/* Another is chosen where the loop has reserved the usual one. */
extern int signal_a AS(signal_a);         /* SIGUSR1 */
extern int signal_b AS(signal_b);         /* SIGUSR2 */
extern int quiet_signal AS(quiet_signal); /* SIGWINCH, whose default action is to do nothing */
extern int realtime_signal AS(realtime_signal); /* SIGRTMIN+1 */

/* Timed events */

/* While on, each instruction of each thread is a point where a timed event is tried. */
void sweep(bool on) AS(sweep);
/* Makes this signal, sent to this process, one of those events. */
void offer(int signal) AS(offer);
/* Makes a failure of each of the loop's calls and allocations one too. Operations are retried. */
void offer_failures(void) AS(offer_failures);

/* Fixed events */

void send_signal(int signal) AS(send_signal);
/* Sends it to the calling thread, or to the process if the loop needs other threads to block it. */
void take_signal(int signal) AS(take_signal);
/* Queues a signal, sent `delay` after everything is asleep and nothing is owed. */
void signal_at_rest(int signal, int64_t delay) AS(signal_at_rest);
/* Joins the same queue and sleeps until its turn. For other threads and processes. */
void await_rest(int64_t delay) AS(await_rest);
/* Stands for work that takes this long. */
void pass_time(int64_t duration) AS(pass_time);
int64_t now(void) AS(now);
/* Sets CLOCK_REALTIME forward, or back if `step` is negative, for this run alone. */
void step_wall_clock(int64_t step) AS(step_wall_clock);
/* Sends until the loop's wake channel is full, and then more. Keeps errno. Not while sweeping. */
void flood_with_signal(int signal) AS(flood_with_signal);
void flood_with_wakes(struct watcher *watcher) AS(flood_with_wakes);

/* The loop */

/* For a step that the story can do without: has the loop all these USES_ bits, or promises? */
bool loop_supports(unsigned uses) AS(loop_supports);
bool loop_promises(uint64_t wanted) AS(loop_promises);

struct loop *create_loop(void) AS(create_loop);
struct loop *create_loop_with(const struct wakeloop_options *options) AS(create_loop_with);
/* Unwatches what is left first, unless the loop promises to. */
void destroy_loop(struct loop *loop) AS(destroy_loop);
int run(struct loop *loop) AS(run);
int run_for(struct loop *loop, int64_t timeout) AS(run_for);
void run_once(struct loop *loop, int64_t timeout) AS(run_once);
/*
 * Runs the loop for one callback of this signal, wake or reading watcher, so that what a library
 * puts off until its first run is done. The reaction is left out, and `calls` stays as it was.
 */
void run_until_called(struct watcher *watcher) AS(run_until_called);
void stop(struct loop *loop) AS(stop);
/* A reaction. */
void stop_its_loop(struct watcher *watcher) AS(stop_its_loop);
/* The same, on its first call only. */
static inline void stop_its_loop_once(struct watcher *watcher)
{
    if (watcher->calls == 1)
        stop_its_loop(watcher);
}
void stop_on_signal(struct loop *loop, int signal) AS(stop_on_signal);
void after_fork(struct loop *loop) AS(after_fork);
void before_exec(struct loop *loop) AS(before_exec);

/* Watchers */

struct watcher *watch_signal(struct loop *loop, int signal, reaction *react) AS(watch_signal);
struct watcher *watch_child(struct loop *loop, pid_t child, reaction *react) AS(watch_child);
/* Watches signal_a, if the loop can. Many libraries return from run when nothing is watched. */
void keep_loop_alive(struct loop *loop) AS(keep_loop_alive);
void unwatch(struct watcher *watcher) AS(unwatch);
void set_priority(struct watcher *watcher, int priority) AS(set_priority);

struct watcher *watch_wake(struct loop *loop, reaction *react) AS(watch_wake);
/* Publishes work with a release store and wakes. Only a callback that sees the work counts. */
void wake(struct watcher *watcher) AS(wake);
/* The same with a sequentially consistent store. */
void wake_seq_cst(struct watcher *watcher) AS(wake_seq_cst);

struct watcher *watch_timer(struct loop *loop, reaction *react) AS(watch_timer);
void arm_timer(struct watcher *timer, int64_t delay, int64_t interval) AS(arm_timer);
void cancel_timer(struct watcher *timer) AS(cancel_timer);
int64_t timer_remaining(struct watcher *timer) AS(timer_remaining);

/* Watches one end of a new socket pair. */
struct watcher *watch_socket(struct loop *loop, unsigned interest, reaction *react)
    AS(watch_socket);
/* Watches the end of a new pipe that suits the interest. */
struct watcher *watch_pipe(struct loop *loop, unsigned interest, reaction *react) AS(watch_pipe);
void set_interest(struct watcher *watcher, unsigned interest) AS(set_interest);
/* Makes one more byte readable. */
void send_byte(struct watcher *watcher) AS(send_byte);
/* A reaction: reads one byte, if there is one. Any that remain are owed another callback. */
void take_byte(struct watcher *watcher) AS(take_byte);
void close_peer(struct watcher *watcher) AS(close_peer);

/* Threads and processes */

void start_thread(story *tell) AS(start_thread);
/* Yields. The caller stays runnable, so the harness can switch back to it at any point. */
void let_others_run(void) AS(let_others_run);
void join_threads(void) AS(join_threads);
/* Blocks signals in this thread, if the loop needs that of other threads. start_thread does too. */
void leave_signals_to_loop(void) AS(leave_signals_to_loop);
/* Sleeps for good, without that being a deadlock. */
_Noreturn void stand_by(void) AS(stand_by);
/* The child tells its story, if any, and exits with `status`. It is owed nothing. */
pid_t fork_child(story *tell, int status) AS(fork_child);
/* This child is owed its own signals and wakes on `loop`, from the fork on. */
pid_t fork_with(struct loop *loop, story *tell) AS(fork_with);
/* Waits until the child has exited, and leaves it unreaped. */
void await_exit(pid_t child) AS(await_exit);

/* The application's own state, which the loop must respect */

/* The handler may also be SIG_IGN. NULL installs one that does nothing. */
void handle_signal(int signal, void (*handler)(int)) AS(handle_signal);
void block_signal(int signal) AS(block_signal);
/* Opens pipes on the lowest free numbers. expect_nothing_left checks that they stay untouched. */
void reuse_descriptors(void) AS(reuse_descriptors);

/* Checks */

/*
 * Reports `contract` with this message unless the condition holds. The condition may take for
 * granted that no thread has stalled: if it is false after a stall, the run ends with no finding.
 */
void expect(bool condition, const char *format, ...) AS(expect)
    __attribute__((format(printf, 2, 3)));
/* The same for a condition that must hold after a stall too. */
void expect_always(bool condition, const char *format, ...) AS(expect_always)
    __attribute__((format(printf, 2, 3)));
/* For calls that must be refused, made on the table itself with `never_called` as the callback. */
extern const struct wakeloop_ops *operations AS(operations);
void never_called(const struct wakeloop_event *event, void *data) AS(never_called);
void expect_error(int result, int error, const char *attempt) AS(expect_error);

/* Discounts what a library sets up once and keeps. Call it before the loop that is to be judged. */
void rehearse(void) AS(rehearse);
/* After the last destroy: no descriptor remains, and if promised no memory, mask or disposition. */
void expect_nothing_left(void) AS(expect_nothing_left);
void expect_signal_restored(int signal) AS(expect_signal_restored);
/* The same, but of the mask and the disposition it checks only what the loop promises. */
void expect_signal_released(int signal) AS(expect_signal_released);
void expect_reaped(pid_t child) AS(expect_reaped);
/* Executes a program that checks its descriptors, and after before_exec its signals too. */
_Noreturn void exec_and_inspect(void) AS(exec_and_inspect);
/* The same, but the mask is checked even without before_exec. */
_Noreturn void exec_and_inspect_mask(void) AS(exec_and_inspect_mask);

#pragma GCC visibility pop
#undef AS

#endif

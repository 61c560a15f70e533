/* What the parts of the subject share. Scenarios see none of it. */
#ifndef WAKECHECK_RUNTIME_H
#define WAKECHECK_RUNTIME_H

#include <pthread.h>
#include <stdatomic.h>

#include "mark.h"
#include "scenario.h"

enum {
    EXIT_BAD_INPUT = 2,
    NAME_SIZE = 32,
    WORK_SLOTS = 8,
    DESCRIPTOR_LIMIT = 64 /* sets of descriptors are the bits of one word */
};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(number) (UINT64_C(1) << (number))

/* A watcher as the runtime knows it. Stop and a run's timeout are watchers too, with no handle. */
struct record {
    struct watcher watcher; /* first, so that a scenario's pointer leads back here */
    struct wakeloop_watcher *handle;
    int number;
    enum mark_source source;
    int cause; /* the signal or the child, if that is the source */
    bool watched;
    char name[NAME_SIZE];
    reaction *react;
    reaction *check; /* what every callback of this kind must satisfy */

    int64_t due; /* 0 unless armed */
    int64_t interval;
    unsigned interest;
    atomic_uint wakes;
    atomic_bool work[WORK_SLOTS];
};

struct loop_record {
    struct loop loop; /* first, likewise */
    pthread_t thread;
    struct record *stop;
    struct record *timeout;
};

static inline struct record *record_of(struct watcher *watcher)
{
    return (struct record *)watcher;
}

static inline struct loop_record *loop_record_of(struct loop *loop)
{
    return (struct loop_record *)loop;
}

/* main.c */
extern unsigned scenario_uses;

/* load.c: each of these prints the cause and exits on bad input. */
const struct wakeloop_ops *load_loop(const char *path);
const struct scenario *load_scenario(const char *path);

/* needs.c: why the scenario does not apply to the loop, or NULL. */
const char *unmet_need(const struct scenario *scenario);

/* promises.c */
extern uint64_t kept_promises; /* with the parts that they imply */
void read_promises(void);
const char *missing_promise(uint64_t wanted); /* the reason to skip, or NULL */

/* prompts.c */
struct watcher *watch_signal_by_descriptor(struct loop *loop, int signal, reaction *react);

/* marks.c */
long mark(enum mark operation, long a, long b, long c); /* gives -errno, and keeps errno */
_Noreturn void fault(const char *kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void fault_of_descriptor(const char *kind, const char *message, int descriptor);
_Noreturn void give_up(const char *cause); /* the fault is not the loop's */
void require(bool succeeded, const char *call);
_Noreturn void finish(int status);

/* events.c */
extern pid_t first_process;
extern pid_t this_process;

/* calls.c: the boundary between the loop's code and the scenario's. */
void enter_loop(bool present, const char *operation);
int64_t leave_loop(int64_t result);
int suspend_loop(void); /* for a callback; gives what resume_loop needs */
void resume_loop(int calls);
bool inside_loop(void);
bool failures_offered(void);
bool must_retry(const char *operation, int result);

#define ENTER_LOOP(operation) enter_loop(operations->operation != NULL, #operation)
#define CALL(operation, ...) (ENTER_LOOP(operation), leave_loop(operations->operation(__VA_ARGS__)))
#define CALL_VOID(operation, ...)                                                                  \
    (ENTER_LOOP(operation), operations->operation(__VA_ARGS__), (void)leave_loop(0))
/* Calls an operation that has no reason to fail, unless a failure was injected. */
#define INSIST(operation, ...)                                                                     \
    while (must_retry(#operation, (int)CALL(operation, __VA_ARGS__))) {                            \
    }

/* watchers.c */
struct record *begin_watch(struct loop *loop, enum mark_source source, const char *name,
                           reaction *react);
struct record *begin_signal_watch(struct loop *loop, int signal, reaction *react);
struct watcher *complete_watch(struct record *record);
void begin_unwatch(struct record *record);
void complete_unwatch(struct record *record);
void for_each_watcher(struct loop *loop, void (*visit)(struct record *record));
struct record *find_stop_signal(struct loop *loop, int signal);
void on_event(const struct wakeloop_event *event, void *data);

/* wakes.c */
long work_seen(struct record *record);

/* descriptors.c */
uint64_t foreign_descriptors(void); /* open, above 2, and not the scenario's */
void expect_reused_descriptors_untouched(void);

/* allocator.c */
long live_blocks(void);
void expect_freed_blocks_untouched(void);

/* signals.c */
const char *signal_name(int signal, char name[static NAME_SIZE]);
void choose_signals(void);

/* state.c */
void reset_state(void);
void discount_what_is_kept(void); /* the descriptors and blocks that exist now are no leaks */
extern bool ready_for_exec;       /* before_exec was called */
void inspect_inheritance(const char *expected);

#endif

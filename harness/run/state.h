/* The state of a run, shared by run/, which schedules, and kernel/, which answers syscalls. */
#ifndef WAKECHECK_STATE_H
#define WAKECHECK_STATE_H

#include "run/run.h"
#include "subject/mark.h"
#include "tracer/tracee.h"

enum thread_state {
    THREAD_RUNNABLE,
    THREAD_IN_KERNEL, /* in a real call, which is tried again whenever it might return */
    THREAD_ON_TIMER,
    THREAD_ON_FUTEX,
    THREAD_AWAITING_REST,
    THREAD_IN_VFORK,
    THREAD_PARKED, /* it spins or polls, and will until something changes */
    THREAD_GONE,
};

struct sleep {
    int64_t deadline;
    uint64_t mask;       /* signals that do not end it */
    uint64_t awaited;    /* signals that it takes though they are blocked */
    uint64_t signal_set; /* the address from which the call read one of those two, or 0 */
    unsigned long epoch; /* when it was last found unable to go on */
    unsigned long order; /* futex waiters wake first come, first served */
    long transferred;    /* bytes, by a write or a read that has more to do */
    uint64_t futex;
    uint32_t futex_bits;
    bool futex_is_private;
    bool futex_is_lock;
};

struct handler {
    struct signal_frame frame;
    int signal_number;
    uint64_t errno_address;
    int errno_before;
    uint64_t libc_sp; /* while it is inside a function of libc */
    uint64_t jump;    /* the interrupted code's */
};

/* With `describe`, an access that a timeline may have to name. */
struct access {
    struct range range;
    uint64_t pc, jump;
    size_t stores; /* that were in the buffer before it */
};

struct buffered_store {
    struct access access;
    uint8_t before[CPU_WIDEST_STORE], after[CPU_WIDEST_STORE];
};

struct thread {
    struct tracee tracee;
    struct process *process;
    int number;
    enum thread_state state;
    unsigned long held;       /* when it was switched away from; 0 if it is not held */
    int turns;                /* taken since it last slept or gave way */
    unsigned long turn_epoch; /* when a poll last found something */
    bool reaped;              /* by the harness */
    bool may_fail;            /* its calls are offered failures */

    struct call call; /* the one it is making, or made last */
    uint64_t call_pc;
    struct sleep sleep;
    GByteArray *sets; /* of descriptors and signals, as the call that it sleeps in read them */
    uint64_t clear_tid, robust_list; /* addresses that the kernel looks at when it exits */
    pid_t offspring;                 /* the thread its call made, or -1 if that was an exec */

    uint64_t mask, pending;
    unsigned long pending_epoch;
    struct handler handlers[HANDLER_LIMIT];
    int handler_count;

    GArray *stores; /* since its last fence */
    GArray *loads;  /* with `describe`: since the first of those */
    size_t hidden;  /* how many of the last of those are not in memory */

    uint64_t jump; /* with `describe`: the user's last call or jump */
    GArray *slept; /* where it first slept on a debt */
    GArray *blame; /* and the stack at which it last set errno in a handler, or died */
};

/* An open file that reads differently each time. */
struct noisy_file {
    const char *path; /* interned; NULL for any other descriptor */
    unsigned reads;
};

enum {
    TRACKED_DESCRIPTORS = 64
};

struct process {
    pid_t pid;
    int number;
    struct process *parent;
    struct thread *vfork_parent;
    struct memory *memory;
    unsigned long image; /* changes when code is mapped */
    int status;          /* once it is dead */
    bool relocated;      /* it has exec'd to addresses that differ from run to run */
    int thread_count;    /* alive */
    uint64_t handled, ignored, one_shot;
    bool shuns_zombies;    /* SA_NOCLDWAIT */
    uint64_t offers;       /* the signals that are tried at each point */
    GArray *closed;        /* descriptors that stay open only for a thread that sleeps on them */
    struct mapping marker; /* the code that may send marks */
    struct noisy_file noisy_files[TRACKED_DESCRIPTORS];
};

enum errand_kind {
    ERRAND_SIGNAL,
    ERRAND_RELEASE,
    ERRAND_INPUT,
    ERRAND_TIMEOUT,
    ERRAND_CHILD_EXITS
};

/* Something to be done once nothing can move. */
struct errand {
    enum errand_kind kind;
    struct thread *thread;
    int signal_number;
    int64_t delay, due;
};

struct span {
    struct thread *thread; /* that was interrupted; NULL once the span is over */
    int handler_count;
    struct footprint *footprint;
};

struct landmark {
    uint64_t address;
    int expectation;
};

/* What a run is for. */
enum purpose {
    PURPOSE_BOOT,
    PURPOSE_SCOUT,
    PURPOSE_JUDGE
};

struct run {
    struct subject *subject;
    const struct program *program;
    const struct plan *plan;
    enum purpose purpose;
    struct run_result result;
    bool over;

    GPtrArray *threads, *processes;
    struct thread *current;
    struct thread *next; /* chosen by an event */
    bool yielding;
    int yields;               /* since a thread was last held or released */
    unsigned long order;      /* ranks futex waiters and held threads by arrival */
    unsigned long epoch;      /* counts what could end a sleep */
    unsigned long sent_epoch; /* when a signal was last sent */
    bool expects_signals;     /* a call may have asked the kernel for some, such as SIGIO */
    unsigned long activity;   /* counts what could end a spin */
    unsigned long calls;
    bool shares_memory; /* between processes */
    bool has_socket_timeouts;

    int64_t now;
    GArray *timers;
    GQueue errands;
    int idle_timeouts;
    size_t output_size;
    GPtrArray *sockets; /* paths that it has bound */

    bool sweeping;    /* timed events may land here */
    bool counting;    /* stretches are numbered, from when the sweep first opens */
    uint32_t stretch; /* the number of the next one */
    int fired;        /* timed events */
    struct span spans[DEPTH_LIMIT];
    int open_spans;
    bool resumed;        /* the last event's span has just ended */
    size_t reference_at; /* the next stretch of the plan's reference */
    GArray *landmarks;
    unsigned long landmarks_image;

    struct timeline *timeline;
};

/* The process that runs are forked from, and all that they share. */
struct subject {
    const struct job *job;
    struct symbols *symbols;
    char *skip_reason;
    int least_depth;

    struct thread *origin; /* stopped before its `call` */
    unsigned long calls;
    int64_t now;

    int input[2];    /* the subject's stdin */
    int terminal[2]; /* its stdout and stderr: the master, and the end it writes to */
    dev_t terminal_device;

    struct scouting scouting;
    unsigned long charge[NSIG];        /* by signal: the call after which it is in charge, from 1 */
    unsigned long handled_since[NSIG]; /* the same for its handler; 0 if it has none */
    unsigned long ready_call;          /* it is not at rest before this */
    unsigned long snapshot_call;
    bool spoilt;  /* a fork made from now on would not be as good as a fresh start */
    bool too_far; /* or would come after the sweep opens, unless an exec follows */
};

static inline struct cpu *cpu_of(struct thread *thread)
{
    return &thread->tracee.cpu;
}

static inline struct memory *memory_of(const struct thread *thread)
{
    thread->process->memory->tid = thread->tracee.cpu.tid;
    return thread->process->memory;
}

static inline struct thread *thread_at(const struct run *run, size_t number)
{
    return run->threads->pdata[number];
}

/* run.c */
void run_begin(struct run *run, struct subject *subject, const struct plan *plan,
               enum purpose purpose);
void run_to_end(struct run *run);
void run_finish(struct run *run);
/* Fills in the event's thread, process and time. */
void run_emit(struct run *run, struct thread *thread, struct event event);
void run_give_up(struct run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
GArray *run_stack(struct run *run, struct thread *thread);
void run_blame(struct run *run, struct thread *thread);
bool run_can_move(struct run *run, struct thread *thread);

/* threads.c */
struct process *process_add(struct run *run, pid_t pid, const struct process *model);
struct thread *thread_add(struct run *run, struct process *process, pid_t tid);
struct thread *thread_find(const struct run *run, pid_t tid);
struct thread *process_live_thread(const struct run *run, const struct process *process);
void thread_free(void *data);
void process_free(void *data);
unsigned long image_new(void);

/* stretch.c */
void stretch_run(struct run *run, struct thread *thread);

/* points.c */
struct cursor {
    uint32_t number;
    bool records, seeks; /* points are kept; a timed event or a probe lies ahead */
    uint32_t visits[1 + PROBE_LIMIT];
    const struct stretch *reference;
    size_t passed;
};

void points_open(struct run *run, struct thread *thread, struct cursor *cursor, bool at_rest);
/* At the point before the thread's next instruction. True if a timed event ended the stretch. */
bool points_arrive(struct run *run, struct thread *thread, struct cursor *cursor);
void points_record(struct run *run, uint64_t pc, const struct effect *effect, unsigned flags);
void points_close(struct run *run, struct thread *thread, struct cursor *cursor, long call);

/* actions.c */
void actions_offer(struct run *run, struct thread *thread, bool at_rest, GArray *actions);
void actions_offer_failures(struct thread *thread, GArray *actions);
void action_fire(struct run *run, struct thread *thread, const struct timed_event *event);

/* spans.c */
void span_open(struct run *run, struct thread *thread);
void spans_resume(struct run *run, struct thread *thread);
void spans_abandon(struct run *run, struct thread *thread);
/* Whether the thread's accesses belong to some footprint. */
bool spans_watch(struct run *run, struct thread *thread);
void spans_touch(struct run *run, struct thread *thread, struct range range, bool written);
void spans_touch_all(struct run *run, struct thread *thread, bool written);

/* stores.c */
void stores_keep(struct run *run, struct thread *thread, uint64_t pc, const struct effect *effect);
void stores_drain(struct run *run, struct thread *thread);
void stores_hide(struct run *run, struct thread *thread, size_t count);

/* handlers.c */
void handler_begin(struct run *run, struct thread *thread, int signal_number);
void handler_return(struct run *run, struct thread *thread);
/* After each instruction of a handler. True if it begins or ends a jump out of it. */
bool handler_watch(struct run *run, struct thread *thread, const struct effect *effect);

/* rest.c */
void rest_queue(struct run *run, struct errand errand);
void rest_cancel(struct run *run, const struct thread *thread);
void rest(struct run *run);

/* marks.c */
void mark_answer(struct run *run, struct thread *thread);

/* startup.c: a program, before its sweep opens. */
void startup_begin(struct run *run);
void startup_before_call(struct run *run, struct thread *thread);
void startup_after_call(struct run *run);
bool startup_is_done(const struct run *run);
void startup_conclude(struct run *run);

/* debugger.c */
void debugger_take_over(struct run *run, struct thread *thread, const struct action *action);

/* timeline.c */
char *thread_name(const struct thread *thread);
struct timeline *narrator_new(void);
GArray *timeline_finish(struct timeline *timeline);
/* Keeps the rows around this moment. */
void timeline_highlight(struct run *run);
void timeline_observe(struct run *run, struct thread *thread, const struct event *event);
void timeline_add(struct run *run, struct thread *thread, const char *role, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#endif

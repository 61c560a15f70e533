/*
 * Marks: how a scenario tells the harness what it does and what it is promised.
 *
 * A mark is syscall(MARK_SYSCALL, operation, a, b, c). No kernel has that call: the harness answers
 * it (with 0, unless noted), and without the harness it fails with ENOSYS. A mark is a step that
 * timed events cannot be moved across, but it is no memory fence.
 *
 * Only the module that sent a process's first mark can send more: not libc, and not a loop.
 *
 * `watcher` is a number below MARK_WATCHERS that the scenario chooses; each process has its own.
 * Signals need no mark: the harness sees kill, tgkill and sigqueue, and each child's exit.
 */
#ifndef WAKECHECK_MARK_H
#define WAKECHECK_MARK_H

enum {
    MARK_SYSCALL = 0x5743,
    MARK_WATCHERS = 128
};

/* A kind for MARK_FAULT. It means "contract", except that after a stall it only ends the run. */
#define MARK_EXPECTATION "expectation"

enum mark {
    /* (least depth, or -1 if untimed) Every run is a fork from here: one thread, and only stdio. */
    MARK_BEGIN,
    /* () This process may now exit. Any other exit is a crash. The first process ends the run. */
    MARK_END,
    /* (const char *reason) The scenario does not apply. Comes in place of MARK_BEGIN. */
    MARK_SKIP,
    /*
     * (const char *kind, const char *message, descriptor or 0) A promise that only the subject can
     * check is broken. If a descriptor is to blame, the finding is placed where it was opened.
     */
    MARK_FAULT,

    /* (on) Instructions are points while this is on, in all threads. It starts off. */
    MARK_SWEEP,
    /* (signal, on) At every point, try this signal on the calling process. Not inherited. */
    MARK_OFFER,
    /* (on) While sweeping, try each way in which this thread's calls can fail. Not in handlers. */
    MARK_FAILURES,
    /* () An allocation is about to be made. Gives -ENOMEM when it is to fail. */
    MARK_ALLOCATE,

    /*
     * (signal, delay in ns) Queue a signal for the calling process. Each time nothing can move and
     * nothing is owed, the head of the queue is taken, after its delay in virtual time.
     */
    MARK_SIGNAL_AT_REST,
    /* (delay in ns) Join the same queue, and sleep until taken. A handler makes it give -EINTR. */
    MARK_AWAIT_REST,
    /* (ns) The thread was busy for this long. Deadlines that pass meanwhile fall due now. */
    MARK_PASS_TIME,
    /*
     * (on) The thread is inside the loop's run, and in no callback since. When a run can go no
     * further, a scenario's first thread in any process that is not idle is a deadlock.
     */
    MARK_IDLE,

    /* (watcher, enum mark_source, const char *name) About to watch: a callback may now come. */
    MARK_WATCHING,
    /*
     * (watcher, signal or pid or 0) The watch is in place: from now on its events are owed. After
     * a fork, the child's watchers have no causes and are owed nothing until marked again.
     */
    MARK_WATCHED,
    /* (watcher) About to stop watching: nothing is owed any more, but a callback may still come. */
    MARK_UNWATCHING,
    /* (watcher) A callback from now on is spurious. */
    MARK_UNWATCHED,
    /*
     * (watcher, work) An event is about to be sent: one cause, and a debt. If `work` has bits set,
     * only a callback that saw those bits pays.
     */
    MARK_OWE,
    /*
     * (watcher, CLOCK_MONOTONIC ns, tolerance in ns) One cause, and a debt from the tolerance after
     * that time on, replacing any earlier deadline; 0 cancels. Virtual time runs on for as long as
     * a deadline is open.
     */
    MARK_OWE_AT,
    /* (watcher, deliveries, work seen) A callback starts. It uses up one cause per delivery. */
    MARK_ENTER,
    /* (watcher) It returns. While it runs, no sleep is blamed for its debts. */
    MARK_LEAVE,

    /* (ns) Somebody sets the wall clock forward by this much, or back. No time passes. */
    MARK_STEP_WALL_CLOCK,
};

enum mark_source {
    MARK_SOURCE_SIGNAL,         /* caused by the signal; sends may merge */
    MARK_SOURCE_COUNTED_SIGNAL, /* the same, and at rest the deliveries must equal the sends */
    MARK_SOURCE_CHILD,          /* caused by the child's exit, even one before the watch */
    MARK_SOURCE_EVENT,          /* caused by MARK_OWE or MARK_OWE_AT: a wake, a stop, an edge */
    MARK_SOURCE_LEVEL,          /* owed likewise, but may be called any number of times */
};

#endif

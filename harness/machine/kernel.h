/*
 * Syscalls. Most go to the real kernel, one at a time. Those that would make a run depend on the
 * real clock, on chance or on the kernel's scheduler are answered here.
 */
#ifndef WAKECHECK_KERNEL_H
#define WAKECHECK_KERNEL_H

#include "run/state.h"

#include <errno.h>
#include <time.h>

/* dispatch.c */

/* Makes `thread->call`. The thread is then past it, asleep in it, or gone. */
void kernel_call(struct run *run, struct thread *thread);
/* Deals with a stop that was not asked for: a signal, a death or a hang. */
void kernel_unexpected(struct run *run, struct thread *thread, struct stop stop);
/* Has the real kernel run `call`, in place of the thread's own. False if it did not return. */
bool call_really(struct run *run, struct thread *thread, struct call *call, bool probe);
/* The same for the thread's own call, which is then over. False also if it failed. */
bool call_through(struct run *run, struct thread *thread);
/* Adds its buffers to the footprints being collected. */
void call_touch_buffers(struct run *run, struct thread *thread);
/* Ends the thread's call. */
void call_return(struct run *run, struct thread *thread, long result);
/* Access to the thread's memory on behalf of its call. */
bool call_read(struct run *run, struct thread *thread, uint64_t address, void *bytes, size_t size);
bool call_write(struct run *run, struct thread *thread, uint64_t address, const void *bytes,
                size_t size);
/* Copies bytes to a free part of the thread's stack, and gives their address. */
uint64_t call_scratch(struct thread *thread, const void *bytes, size_t size);

/* calls.c */
enum call_flag {
    CALL_KNOWN = 1,       /* it touches no memory but its listed buffers */
    CALL_INSTANT = 2,     /* it never sleeps */
    CALL_QUIET = 4,       /* nor wakes anybody */
    CALL_PRIVATE = 8,     /* a later fork is as good as if it had made the call itself */
    CALL_DESCRIPTOR = 16, /* its first argument is one */
    CALL_UNMODELLED = 32,
    CALL_OUTSIDE = 64, /* it changes what other programs can see */
    CALL_REMAPS = 128, /* memory may change wholesale */
};

unsigned call_flags(long number);

enum {
    BUFFER_LIMIT = 24
};

struct buffers {
    size_t count;
    bool written;
    struct range ranges[BUFFER_LIMIT];
};

/* The memory that a call may touch. False if that is not known. */
bool call_buffers(struct thread *thread, const struct call *call, struct buffers *buffers);

bool call_is_private(struct thread *thread);
bool call_reaches_outside(struct thread *thread);

/* failures.c: the errors, ending with 0, that the call could give at any time. */
const int *call_failures(struct thread *thread);

/* text.c */
const char *call_name(long number);
/* -1 if there is none. */
long call_number(const char *name);
/* The finished call for a timeline, or NULL if it is not worth a row. */
char *call_text(const struct run *run, struct thread *thread);
/* All the text that its arguments point to. */
char *call_strings(struct thread *thread);

/* sleep.c */
void sleep_really(struct run *run, struct thread *thread);
void sleep_virtually(struct run *run, struct thread *thread, enum thread_state state,
                     int64_t deadline);
void sleep_retry(struct run *run, struct thread *thread);
void sleep_note_turn(struct run *run, struct thread *thread, int weight, bool empty);

/* holdings.c */

/* Keeps the sets of descriptors and signals of a call that has just gone to sleep. */
void holdings_take(struct thread *thread);
/* Swaps them with what is now in their place: before the call is made again, and after. */
void holdings_exchange(struct thread *thread, bool answered);
/* Has a poll that is over say POLLNVAL of what was closed under it, and gives its new result. */
long holdings_report(struct thread *thread, long result);
/* Puts off a close until nobody sleeps on the descriptor. False if the call is still to be made. */
bool holdings_answer(struct run *run, struct thread *thread);

/* transfers.c */

/* What SO_RCVTIMEO or SO_SNDTIMEO allows the thread's call, or NEVER. */
int64_t transfer_timeout(struct run *run, struct thread *thread);
/* Whether the kernel would go on, after `moved` more bytes, with transfer_rest(). */
bool transfer_goes_on(struct run *run, struct thread *thread, long moved);
struct call transfer_rest(struct thread *thread);

/* futex.c */
void futex_call(struct run *run, struct thread *thread);
void futex_wake_joiners(struct run *run, struct thread *thread);

/* clock.c. Virtual time starts at 0; each clock reads that plus an offset. */
int64_t clock_from(clockid_t clock, int64_t reading);
void clock_advance(struct run *run, int64_t until);
void clock_call(struct run *run, struct thread *thread);
void clock_sleep_call(struct run *run, struct thread *thread);
void clock_report_remaining(struct run *run, struct thread *thread);
/* Reads a timespec or, with `unit` 1000, a timeval. Gives a negative errno if it is invalid. */
int64_t time_read(struct run *run, struct thread *thread, uint64_t address, int64_t unit);
bool time_write(struct run *run, struct thread *thread, uint64_t address, int64_t unit,
                int64_t time);

/* timers.c */
GArray *timers_new(void);
void timers_call(struct run *run, struct thread *thread);
bool timers_own(const struct run *run, const struct thread *thread, int descriptor);
int64_t timers_next(const struct run *run);
void timers_fire(struct run *run);
/* Deletes the POSIX timers, as exec does. */
void timers_after_exec(struct run *run, const struct process *process);
/* Stores at `address` how often that POSIX timer expired while its signal was pending. */
void timers_report_overrun(const struct run *run, struct thread *thread, int id, uint64_t address);

/* signals.c */
void signals_call(struct run *run, struct thread *thread);
uint64_t signals_pending(struct run *run, struct thread *thread);
/* From the harness. */
void signals_send(struct run *run, struct process *process, int signal_number);
/* Tells the judge of a signal that the kernel has queued. */
void signals_note(struct run *run, struct process *process, int signal_number, bool by_harness);
/* Lets a runnable thread take one pending signal. False if there was none. */
bool signals_deliver(struct run *run, struct thread *thread);
/* The two halves of that. Taking gives the signal whose handler is about to start, or 0. */
int signals_take(struct run *run, struct thread *thread);
int signals_accept(struct run *run, struct thread *thread, int signal_number);

/* processes.c */
void process_call(struct run *run, struct thread *thread);
void process_prepare_image(struct thread *thread);
/* Makes the thread's process exit with status 0. */
void process_end(struct run *run, struct thread *thread);
/* Call when one thread of it is found dead; `thread` has been reaped if `status` is not -1. */
void process_died(struct run *run, struct thread *thread, int status);
int process_reap(struct run *run, struct process *process);

/* identity.c. The subject knows thread N as FIRST_IDENTITY + N, and the harness as its parent. */
enum {
    FIRST_IDENTITY = 5000001,
    PARENT_IDENTITY = FIRST_IDENTITY - 1
};

pid_t identity_of(const struct run *run, pid_t real);
pid_t identity_resolve(const struct run *run, pid_t identity);
pid_t identity_resolve_group(const struct run *run, pid_t identity);
void identity_before_call(const struct run *run, struct thread *thread, struct call *call);
void identity_after_call(const struct run *run, struct thread *thread, struct call *call);
/* Puts the sender's identity, or a timer's overrun, into a siginfo that the kernel has stored. */
void identity_disguise_info(const struct run *run, struct thread *thread, uint64_t address);

/* streams.c */
/* False if the call is not one of its own. */
bool streams_call(struct run *run, struct thread *thread);
long streams_after_call(struct run *run, struct thread *thread, long result);
void streams_remove_socket(void *path);
GString *written_bytes(struct thread *thread, bool gathered);
char *descriptor_path(const struct thread *thread, uint64_t descriptor);

#endif

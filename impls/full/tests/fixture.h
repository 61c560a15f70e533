/* Each test runs once for each mechanism, in a process of its own, with `loop` ready to use. */
#ifndef WAKELOOP_FIXTURE_H
#define WAKELOOP_FIXTURE_H

#include "wakeloop.h"

#include <check.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#define MILLISECOND INT64_C(1000000)
#define HOUR (3600000 * MILLISECOND)

/* Records the calls to one watcher, and may act on each. */
struct probe {
    struct wakeloop_watcher *watcher;
    void (*action)(struct probe *probe);
    struct probe *other;
    int calls;
    int turn; /* of its last call, among the calls to all probes */
    uint64_t total;
    struct wakeloop_event last;
};

extern const struct wakeloop_ops *ops;
extern struct wakeloop *loop;

wakeloop_callback record;
void stop_loop(struct probe *probe);

void probe_signal(struct probe *probe, int signal);
void probe_descriptor(struct probe *probe, int descriptor, unsigned interest);
void probe_timer(struct probe *probe);
void probe_wake(struct probe *probe);

void poll_loop(void);
void run_until_called(const struct probe *probe);
void destroy_loop(void);
void mask_signal(int how, int signal);
bool is_blocked(int signal);
bool is_pending(int signal);
size_t heap_growth(void (*step)(void)); /* over many calls, once malloc's caches are full */
uint64_t open_descriptors(void);        /* a bit for each below 64 */
int64_t now(void);
void assert_child_succeeds(pid_t child);

/* A pipe that the fixture closes. */
void open_pipe(int ends[2]);
void close_end(int descriptor);

void add_signal_tests(TCase *tests);
void add_kernel_tests(TCase *tests);
void add_descriptor_tests(TCase *tests);
void add_timer_tests(TCase *tests);
void add_process_tests(TCase *tests);
void add_run_tests(TCase *tests);
void add_misuse_tests(TCase *tests);
void add_thread_tests(TCase *tests);
void add_interposed_tests(TCase *tests);
void add_first_loop_tests(TCase *tests); /* these start before any loop has been made */

#endif

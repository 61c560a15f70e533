#include "fixture.h"

static void send_signal(int signal)
{
    ck_assert_int_eq(kill(getpid(), signal), 0);
}

static void own_handler(int signal)
{
    (void)signal;
}

START_TEST(signals_32_apart_are_distinct)
{
    struct probe low = {0};
    struct probe high = {0};
    probe_signal(&low, SIGUSR1);
    probe_signal(&high, SIGUSR1 + 32);
    send_signal(SIGUSR1 + 32);
    run_until_called(&high);
    ck_assert_int_eq(high.last.signal, SIGUSR1 + 32);
    ck_assert_int_eq(low.calls, 0);
}

START_TEST(realtime_signals_are_counted)
{
    struct probe probe = {0};
    probe_signal(&probe, SIGRTMIN);
    for (int sent = 0; sent < 200; sent++)
        send_signal(SIGRTMIN);
    while (probe.total < 200)
        run_until_called(&probe);
    poll_loop();
    ck_assert_uint_eq(probe.total, 200);
}

START_TEST(a_new_watcher_gets_only_later_signals)
{
    struct probe first = {0};
    struct probe second = {0};
    probe_signal(&first, SIGUSR1);
    send_signal(SIGUSR1);
    probe_signal(&second, SIGUSR1);
    run_until_called(&first);
    ck_assert_int_eq(second.calls, 0);

    ops->unwatch(loop, first.watcher);
    send_signal(SIGUSR1);
    run_until_called(&second);
    ck_assert_int_eq(first.calls, 1);
}

START_TEST(uncatchable_signals_are_refused)
{
    const int signals[] = {-1, 0, SIGKILL, SIGSTOP, SIGRTMIN - 1, NSIG};
    struct wakeloop_watcher *watcher;
    for (size_t index = 0; index < sizeof signals / sizeof *signals; index++)
        ck_assert_int_eq(ops->watch_signal(loop, signals[index], record, NULL, &watcher), -EINVAL);
}

START_TEST(a_signal_belongs_to_one_loop)
{
    struct probe probe = {0};
    struct wakeloop *first = loop;
    probe_signal(&probe, SIGUSR1);
    ck_assert_int_eq(ops->create(&loop, NULL), 0);
    ck_assert_int_eq(ops->watch_signal(loop, SIGUSR1, record, &probe, &probe.watcher), -EBUSY);

    ops->destroy(first);
    probe_signal(&probe, SIGUSR1);
    send_signal(SIGUSR1);
    run_until_called(&probe);
    destroy_loop();
    ck_assert(!is_blocked(SIGUSR1) && !is_blocked(SIGURG));
}

START_TEST(the_reserved_signal_can_be_moved)
{
    struct probe probe = {0};
    int result = ops->watch_signal(loop, SIGURG, record, &probe, &probe.watcher);
    ck_assert_int_eq(result, ops->reserved_signal == SIGURG ? -EBUSY : 0);
    destroy_loop();
    ck_assert_int_eq(ops->create(&loop, &(struct wakeloop_options){.wake_signal = SIGUSR2}), 0);
    probe_signal(&probe, SIGURG);
    send_signal(SIGURG);
    run_until_called(&probe);
}

START_TEST(destroy_restores_mask_and_dispositions)
{
    struct probe probes[2] = {0};
    signal(SIGUSR2, own_handler);
    mask_signal(SIG_BLOCK, SIGUSR2);
    probe_signal(&probes[0], SIGUSR1);
    probe_signal(&probes[1], SIGUSR2);
    send_signal(SIGUSR2);
    run_until_called(&probes[1]);

    send_signal(SIGUSR1); /* fatal if it were still pending afterwards */
    destroy_loop();
    ck_assert(!is_blocked(SIGUSR1) && is_blocked(SIGUSR2));
    ck_assert(signal(SIGUSR1, SIG_DFL) == SIG_DFL);
    ck_assert(signal(SIGUSR2, SIG_DFL) == own_handler);
}

START_TEST(other_blocked_signals_stay_blocked)
{
    struct probe probe = {0};
    probe_signal(&probe, SIGUSR1);
    poll_loop();
    mask_signal(SIG_BLOCK, SIGTERM);
    send_signal(SIGTERM);
    send_signal(SIGUSR1);
    run_until_called(&probe);
    ck_assert(is_pending(SIGTERM));
}

START_TEST(a_handler_restarts_interrupted_calls)
{
    struct probe probe = {0};
    struct sigaction action;
    probe_signal(&probe, SIGUSR1);
    sigaction(SIGUSR1, NULL, &action);
    ck_assert(action.sa_handler == SIG_DFL || (action.sa_flags & SA_RESTART));
}

static void send_again(struct probe *probe)
{
    send_signal(probe->last.signal);
}

START_TEST(a_busy_signal_does_not_starve_another)
{
    struct probe busy = {.action = send_again};
    struct probe quiet = {0};
    probe_signal(&busy, SIGUSR1);
    probe_signal(&quiet, SIGUSR2);
    send_signal(SIGUSR1);
    send_signal(SIGUSR2);
    run_until_called(&quiet);
    ck_assert_int_le(busy.calls, 2);
}

START_TEST(the_last_loop_restores_the_wake_signal)
{
    const struct wakeloop_options options = {.wake_signal = SIGUSR2};
    struct wakeloop *loops[2];
    bool blocked = _i % 2;
    int first = _i / 2;
    signal(SIGUSR2, own_handler);
    if (blocked)
        mask_signal(SIG_BLOCK, SIGUSR2);
    for (int index = 0; index < 2; index++)
        ck_assert_int_eq(ops->create(&loops[index], &options), 0);
    ops->destroy(loops[first]);
    ck_assert_int_eq(is_blocked(SIGUSR2), blocked || ops->reserved_signal);
    ops->destroy(loops[!first]);
    ck_assert_int_eq(is_blocked(SIGUSR2), blocked);
    ck_assert(signal(SIGUSR2, SIG_DFL) == own_handler);

    struct probe probe = {0};
    probe_signal(&probe, SIGUSR2);
    ops->unwatch(loop, probe.watcher);
    ck_assert(signal(SIGUSR2, SIG_DFL) == SIG_DFL);
}

START_TEST(a_disposition_is_restored_only_once)
{
    struct probe probe = {0};
    struct wakeloop *other;
    ck_assert_int_eq(wakeloop_pwait.create(&other, &(struct wakeloop_options){SIGUSR2}), 0);
    wakeloop_pwait.destroy(other);
    signal(SIGUSR2, own_handler);
    probe_signal(&probe, SIGUSR2);
    destroy_loop();
    ck_assert(signal(SIGUSR2, SIG_DFL) == own_handler);
}

void add_signal_tests(TCase *tests)
{
    tcase_add_test(tests, signals_32_apart_are_distinct);
    tcase_add_test(tests, realtime_signals_are_counted);
    tcase_add_test(tests, a_new_watcher_gets_only_later_signals);
    tcase_add_test(tests, uncatchable_signals_are_refused);
    tcase_add_test(tests, a_signal_belongs_to_one_loop);
    tcase_add_test(tests, the_reserved_signal_can_be_moved);
    tcase_add_test(tests, destroy_restores_mask_and_dispositions);
    tcase_add_test(tests, a_handler_restarts_interrupted_calls);
    tcase_add_test(tests, other_blocked_signals_stay_blocked);
    tcase_add_loop_test(tests, the_last_loop_restores_the_wake_signal, 0, 4);
    tcase_add_test(tests, a_disposition_is_restored_only_once);
}

/* These need all pending signals delivered at once, as Linux does and valgrind does not. */
void add_kernel_tests(TCase *tests)
{
    tcase_set_tags(tests, "kernel");
    tcase_add_test(tests, a_busy_signal_does_not_starve_another);
}

#include "fixture.h"

#include <limits.h>

START_TEST(a_watcher_needs_a_callback)
{
    struct wakeloop_watcher *watcher;
    ck_assert_int_eq(ops->watch_signal(loop, SIGUSR1, NULL, NULL, &watcher), -EINVAL);
    ck_assert_int_eq(ops->watch_descriptor(loop, 0, 0, NULL, NULL, &watcher), -EINVAL);
    ck_assert_int_eq(ops->watch_child(loop, getpid(), NULL, NULL, &watcher), -EINVAL);
    ck_assert_int_eq(ops->watch_timer(loop, NULL, NULL, &watcher), -EINVAL);
    ck_assert_int_eq(ops->watch_wake(loop, NULL, NULL, &watcher), -EINVAL);
}

START_TEST(the_wrong_kind_of_watcher_is_left_alone)
{
    struct probe probe = {0};
    struct probe later = {0};
    probe_signal(&probe, SIGUSR1);
    kill(getpid(), SIGUSR1);
    probe_signal(&later, SIGUSR1); /* this fetches the signal for the first watcher */
    ck_assert_int_eq(ops->set_interest(loop, probe.watcher, WAKELOOP_READ), -EINVAL);
    ck_assert_int_eq(ops->arm_timer(loop, probe.watcher, 0, 0), -EINVAL);
    ck_assert_int_eq(ops->timer_remaining(loop, probe.watcher), WAKELOOP_FOREVER);
    ops->cancel_timer(loop, probe.watcher);
    poll_loop();
    ck_assert_int_eq(probe.calls, 1);
}

START_TEST(after_fork_without_a_fork_drops_nothing)
{
    struct probe probe = {0};
    probe_wake(&probe);
    ops->wake(loop, probe.watcher);
    ck_assert_int_eq(ops->after_fork(loop), 0);
    poll_loop();
    ck_assert_int_eq(probe.calls, 1);
}

START_TEST(a_wake_signal_must_be_catchable_and_free)
{
    struct probe probe = {0};
    struct wakeloop *other;
    probe_signal(&probe, SIGUSR1);
    const struct wakeloop_options uncatchable[] = {{SIGKILL}, {SIGKILL}, {INT_MAX}};
    for (int index = 0; index < 3; index++)
        ck_assert_int_eq(wakeloop_pwait.create(&other, &uncatchable[index]), -EINVAL);
    ck_assert_int_eq(wakeloop_pwait.create(&other, &(struct wakeloop_options){SIGUSR1}), -EBUSY);
    kill(getpid(), SIGUSR1);
    run_until_called(&probe);
}

void add_misuse_tests(TCase *tests)
{
    tcase_add_test(tests, a_watcher_needs_a_callback);
    tcase_add_test(tests, the_wrong_kind_of_watcher_is_left_alone);
    tcase_add_test(tests, after_fork_without_a_fork_drops_nothing);
    tcase_add_test(tests, a_wake_signal_must_be_catchable_and_free);
}

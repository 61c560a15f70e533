#include "fixture.h"

enum {
    TIMERS = 300
};

static void arm(struct probe *probe, int64_t delay, int64_t interval)
{
    ck_assert_int_eq(ops->arm_timer(loop, probe->watcher, delay, interval), 0);
}

START_TEST(a_timer_fires_once_and_never_early)
{
    struct probe probe = {0};
    probe_timer(&probe);
    int64_t start = now();
    arm(&probe, 3 * MILLISECOND / 2, 0);
    run_until_called(&probe);
    ck_assert_int_ge(now() - start, 3 * MILLISECOND / 2);
    ck_assert_uint_eq(probe.total, 1);
    ck_assert_int_eq(ops->timer_remaining(loop, probe.watcher), WAKELOOP_FOREVER);
}

START_TEST(missed_expirations_are_counted)
{
    const int64_t interval = 100;
    struct probe probe = {0};
    probe_timer(&probe);
    int64_t before_arming = now();
    arm(&probe, interval, interval);
    int64_t after_arming = now();
    poll_loop();
    int64_t before_pass = now();
    poll_loop();
    ck_assert_int_ge(probe.total, (before_pass - after_arming) / interval);
    ck_assert_int_le(probe.total, (now() - before_arming) / interval);
}

START_TEST(extreme_delays_do_not_overflow)
{
    struct probe probe = {0};
    probe_timer(&probe);
    arm(&probe, INT64_MAX, 0);
    ck_assert_int_eq(ops->arm_timer(loop, probe.watcher, -1, 0), -EINVAL);
    ck_assert_int_gt(ops->timer_remaining(loop, probe.watcher), HOUR);
    poll_loop();
    arm(&probe, 0, INT64_MAX);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probe.calls, 1);
    ck_assert_int_gt(ops->timer_remaining(loop, probe.watcher), HOUR);
}

static void cancel_other(struct probe *probe)
{
    ck_assert_int_eq(ops->timer_remaining(loop, probe->other->watcher), 0);
    ops->cancel_timer(loop, probe->other->watcher);
}

static void postpone_other(struct probe *probe)
{
    arm(probe->other, HOUR, 0);
}

START_TEST(cancel_and_arm_drop_a_fetched_expiry)
{
    struct probe probes[2] = {{.other = &probes[1]}, {.other = &probes[0]}};
    for (int index = 0; index < 2; index++) {
        probes[index].action = _i ? postpone_other : cancel_other;
        probe_timer(&probes[index]);
        arm(&probes[index], 0, 0);
    }
    poll_loop();
    ck_assert_int_eq(probes[0].calls + probes[1].calls, 1);
}

static unsigned next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33);
}

/* Gives whether the timer is now due. */
static bool change_at_random(struct probe *probe)
{
    switch (next_random() % 5) {
    case 0:
        ops->unwatch(loop, probe->watcher);
        probe_timer(probe);
        return false;
    case 1:
        ops->cancel_timer(loop, probe->watcher);
        return false;
    case 2:
        arm(probe, 0, 0);
        return true;
    default:
        arm(probe, HOUR + next_random() * MILLISECOND, 0);
        return false;
    }
}

START_TEST(exactly_the_due_timers_fire)
{
    static struct probe probes[TIMERS];
    for (int index = 0; index < TIMERS; index++)
        probe_timer(&probes[index]);
    for (int round = 0; round < 20; round++) {
        bool due[TIMERS] = {0};
        for (int change = 0; change < TIMERS; change++) {
            unsigned index = next_random() % TIMERS;
            due[index] = change_at_random(&probes[index]);
        }
        poll_loop();
        int wrong = 0;
        for (int index = 0; index < TIMERS; index++) {
            wrong += probes[index].calls != due[index];
            probes[index].calls = 0;
        }
        ck_assert_int_eq(wrong, 0);
    }
}

static void watch_and_unwatch(void)
{
    struct probe probe = {0};
    probe_timer(&probe);
    ck_assert_int_eq(ops->timer_remaining(loop, probe.watcher), WAKELOOP_FOREVER);
    ops->unwatch(loop, probe.watcher);
}

START_TEST(a_timer_starts_unarmed_and_leaves_nothing_behind)
{
    ck_assert_uint_eq(heap_growth(watch_and_unwatch), 0);
}

void add_timer_tests(TCase *tests)
{
    tcase_add_test(tests, a_timer_fires_once_and_never_early);
    tcase_add_test(tests, missed_expirations_are_counted);
    tcase_add_test(tests, extreme_delays_do_not_overflow);
    tcase_add_loop_test(tests, cancel_and_arm_drop_a_fetched_expiry, 0, 2);
    tcase_add_test(tests, exactly_the_due_timers_fire);
    tcase_add_test(tests, a_timer_starts_unarmed_and_leaves_nothing_behind);
}

#include "fixture.h"

#include <sys/resource.h>

static void wake(struct probe *probe)
{
    ops->wake(loop, probe->watcher);
}

START_TEST(an_early_stop_ends_one_run)
{
    ops->stop(loop);
    poll_loop();
    ck_assert_int_eq(ops->run(loop), 0);
    int64_t start = now();
    ck_assert_int_eq(ops->run_for(loop, MILLISECOND), -ETIMEDOUT);
    ck_assert_int_ge(now() - start, MILLISECOND);

    ops->stop(loop);
    ck_assert_int_eq(ops->run(loop), 0);
    ck_assert_int_eq(ops->run_for(loop, 0), -ETIMEDOUT);
}

START_TEST(run_names_the_signal_that_stopped_it)
{
    ck_assert_int_eq(ops->stop_on_signal(loop, SIGINT), 0);
    ck_assert_int_eq(ops->stop_on_signal(loop, SIGTERM), 0);
    kill(getpid(), SIGTERM);
    ck_assert_int_eq(ops->run(loop), SIGTERM);
    ops->stop(loop);
    ck_assert_int_eq(ops->run(loop), 0);
}

static void wake_both_and_run(struct probe *probe)
{
    if (probe->calls > 1) {
        ops->stop(loop);
        return;
    }
    wake(probe);
    wake(probe->other);
    ck_assert_int_eq(ops->run(loop), 0);
    ck_assert_int_eq(probe->calls, 1);
}

START_TEST(a_nested_run_holds_only_its_own_events)
{
    struct probe inner = {.action = stop_loop};
    struct probe outer = {.action = wake_both_and_run, .other = &inner};
    probe_wake(&inner);
    probe_wake(&outer);
    wake(&outer);
    ck_assert_int_eq(ops->run(loop), 0);
    ck_assert_int_eq(outer.calls, 2);
}

static void stop_and_run(struct probe *probe)
{
    stop_loop(probe);
    ck_assert_int_eq(ops->run(loop), 0);
}

START_TEST(a_nested_run_leaves_the_outer_stop)
{
    struct probe probe = {.action = stop_and_run};
    probe_wake(&probe);
    wake(&probe);
    ck_assert_int_eq(ops->run(loop), 0);
}

START_TEST(priorities_order_a_pass_and_starve_nothing)
{
    struct probe probes[3];
    for (int index = 0; index < 3; index++) {
        probes[index] = (struct probe){.action = wake};
        probe_wake(&probes[index]);
        ck_assert_int_eq(ops->set_priority(loop, probes[index].watcher, WAKELOOP_LOW + index), 0);
        wake(&probes[index]);
    }
    ck_assert_int_eq(ops->set_priority(loop, probes[0].watcher, WAKELOOP_HIGH + 1), -EINVAL);
    poll_loop();
    poll_loop();
    for (int index = 0; index < 3; index++)
        ck_assert_int_eq(probes[index].turn, 6 - index);
}

static void promote_other(struct probe *probe)
{
    ck_assert_int_eq(ops->set_priority(loop, probe->other->watcher, WAKELOOP_HIGH), 0);
}

START_TEST(a_new_priority_moves_a_fetched_event)
{
    struct probe probes[3] = {{0}, {0}, {.action = promote_other, .other = &probes[0]}};
    for (int index = 0; index < 3; index++) {
        probe_wake(&probes[index]);
        ck_assert_int_eq(ops->set_priority(loop, probes[index].watcher, WAKELOOP_LOW + index), 0);
        wake(&probes[index]);
    }
    poll_loop();
    ck_assert_int_eq(probes[0].turn, 2);
}

static void unwatch_both(struct probe *probe)
{
    wake(probe);
    ops->unwatch(loop, probe->watcher);
    ops->unwatch(loop, probe->other->watcher);
}

START_TEST(a_callback_may_unwatch_anything)
{
    struct probe probes[2] = {{.action = unwatch_both, .other = &probes[1]},
                              {.action = unwatch_both, .other = &probes[0]}};
    for (int index = 0; index < 2; index++) {
        probe_wake(&probes[index]);
        wake(&probes[index]);
    }
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probes[0].calls + probes[1].calls, 1);
}

START_TEST(one_pass_delivers_a_waiting_signal)
{
    struct probe probe = {0};
    probe_signal(&probe, SIGUSR1);
    kill(getpid(), SIGUSR1);
    poll_loop();
    ck_assert_int_eq(probe.calls, 1);
}

/* The first descriptor that a loop opens is its epoll set. */
START_TEST(a_failing_wait_ends_the_run)
{
    destroy_loop();
    int epoll = dup(STDERR_FILENO);
    close(epoll);
    ck_assert_int_eq(ops->create(&loop, NULL), 0);
    ck_assert_int_eq(dup2(STDERR_FILENO, epoll), epoll);
    ck_assert_int_eq(ops->run_once(loop, 0), -EINVAL);
    ops->stop(loop);
    ck_assert_int_eq(ops->run(loop), -EINVAL);
}

/* The fixture checks that the failed attempts leave no descriptor open. */
START_TEST(the_default_falls_back_as_descriptors_run_out)
{
    const char *const expected[] = {NULL, NULL, "eventfd", "signalfd"};
    destroy_loop();
    int spare[4];
    for (int index = 0; index < 4; index++)
        spare[index] = dup(STDERR_FILENO);
    for (int index = 0; index < 4; index++)
        close(spare[index]);

    struct rlimit saved;
    getrlimit(RLIMIT_NOFILE, &saved);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)spare[_i], saved.rlim_max});
    int result = wakeloop_default.create(&loop, NULL);
    setrlimit(RLIMIT_NOFILE, &saved);
    ck_assert_int_eq(result, expected[_i] ? 0 : -EMFILE);
    ck_assert_pstr_eq(loop ? wakeloop_mechanism(loop) : NULL, expected[_i]);
}

static void unwatch_itself(struct probe *probe)
{
    ops->unwatch(loop, probe->watcher);
}

static void use_a_watcher_once(void)
{
    struct probe probe = {.action = unwatch_itself};
    probe_wake(&probe);
    wake(&probe);
    run_until_called(&probe);
}

START_TEST(a_watcher_that_unwatches_itself_is_freed)
{
    ck_assert_uint_eq(heap_growth(use_a_watcher_once), 0);
}

static void replace_a_used_loop(void)
{
    struct probe probe = {0};
    int ends[2];
    open_pipe(ends);
    probe_descriptor(&probe, ends[0], WAKELOOP_READ);
    probe_timer(&probe);
    destroy_loop();
    close_end(ends[0]);
    close_end(ends[1]);
    ck_assert_int_eq(ops->create(&loop, NULL), 0);
}

START_TEST(destroy_frees_everything)
{
    ck_assert_uint_eq(heap_growth(replace_a_used_loop), 0);
}

START_TEST(a_stop_outranks_a_timeout)
{
    ops->stop(loop);
    ck_assert_int_eq(ops->run_for(loop, 0), 0);
}

START_TEST(fields_that_do_not_apply_are_zero)
{
    struct probe probe = {0};
    probe_wake(&probe);
    wake(&probe);
    run_until_called(&probe);
    ck_assert_uint_eq(probe.last.count, 1);
    ck_assert(!probe.last.signal && !probe.last.ready && !probe.last.status);
}

START_TEST(wakes_merge)
{
    struct probe probe = {0};
    probe_wake(&probe);
    wake(&probe);
    wake(&probe);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probe.calls, 1);
}

void add_run_tests(TCase *tests)
{
    tcase_add_test(tests, an_early_stop_ends_one_run);
    tcase_add_test(tests, run_names_the_signal_that_stopped_it);
    tcase_add_test(tests, a_nested_run_holds_only_its_own_events);
    tcase_add_test(tests, a_nested_run_leaves_the_outer_stop);
    tcase_add_test(tests, priorities_order_a_pass_and_starve_nothing);
    tcase_add_test(tests, a_new_priority_moves_a_fetched_event);
    tcase_add_test(tests, a_callback_may_unwatch_anything);
    tcase_add_test(tests, one_pass_delivers_a_waiting_signal);
    tcase_add_test(tests, a_failing_wait_ends_the_run);
    tcase_add_loop_test(tests, the_default_falls_back_as_descriptors_run_out, 0, 4);
    tcase_add_test(tests, a_watcher_that_unwatches_itself_is_freed);
    tcase_add_test(tests, destroy_frees_everything);
    tcase_add_test(tests, a_stop_outranks_a_timeout);
    tcase_add_test(tests, fields_that_do_not_apply_are_zero);
    tcase_add_test(tests, wakes_merge);
}

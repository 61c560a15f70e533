#include "fixture.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>

static int ends[2];

static void put_byte(void)
{
    ck_assert_int_eq(write(ends[1], "", 1), 1);
}

static void probe_readable_pipe(struct probe *probe, unsigned interest)
{
    open_pipe(ends);
    probe_descriptor(probe, ends[0], interest);
    put_byte();
}

START_TEST(a_level_repeats_and_an_edge_does_not)
{
    struct probe probe = {0};
    probe_readable_pipe(&probe, WAKELOOP_READ);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probe.calls, 2);
    ck_assert_uint_eq(probe.last.ready, WAKELOOP_READ);

    ck_assert_int_eq(ops->set_interest(loop, probe.watcher, WAKELOOP_READ | WAKELOOP_EDGE), 0);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probe.calls, 3);
}

START_TEST(hangups_and_errors_need_no_interest)
{
    struct probe reader = {0};
    struct probe writer = {0};
    open_pipe(ends);
    probe_descriptor(&reader, ends[0], 0);
    close_end(ends[1]);
    open_pipe(ends);
    probe_descriptor(&writer, ends[1], 0);
    close_end(ends[0]);
    poll_loop();
    ck_assert_uint_eq(reader.last.ready, WAKELOOP_HANGUP);
    ck_assert_uint_eq(writer.last.ready, WAKELOOP_ERROR);
}

START_TEST(a_half_closed_socket_is_a_hangup)
{
    struct probe probe = {0};
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    probe_descriptor(&probe, ends[0], WAKELOOP_READ);
    shutdown(ends[1], SHUT_WR);
    poll_loop();
    ck_assert_uint_eq(probe.last.ready, WAKELOOP_READ | WAKELOOP_HANGUP);
    destroy_loop();
    close(ends[0]);
    close(ends[1]);
}

START_TEST(a_descriptor_can_be_watched_again)
{
    struct probe probe = {0};
    probe_readable_pipe(&probe, WAKELOOP_READ);
    ops->unwatch(loop, probe.watcher);
    probe_descriptor(&probe, ends[0], WAKELOOP_READ);
    run_until_called(&probe);
}

START_TEST(bad_descriptors_are_refused)
{
    struct probe probe = {0};
    struct wakeloop_watcher *watcher;
    probe_readable_pipe(&probe, WAKELOOP_READ);
    ck_assert_int_eq(ops->watch_descriptor(loop, ends[0], 0, record, NULL, &watcher), -EEXIST);
    ck_assert_int_eq(ops->watch_descriptor(loop, -1, 0, record, NULL, &watcher), -EBADF);
    ck_assert_int_eq(ops->watch_descriptor(loop, INT_MAX, 0, record, NULL, &watcher), -EBADF);
    ck_assert_int_eq(ops->set_interest(loop, probe.watcher, ~0U), -EINVAL);
}

static void fail_to_lose_interest(struct probe *probe)
{
    close_end(ends[0]);
    ck_assert_int_eq(ops->set_interest(loop, probe->other->watcher, 0), -EBADF);
}

START_TEST(a_refused_interest_changes_nothing)
{
    struct probe second = {0};
    struct probe first = {.action = fail_to_lose_interest, .other = &second};
    probe_readable_pipe(&second, WAKELOOP_READ | WAKELOOP_HANGUP | WAKELOOP_ERROR);
    probe_descriptor(&first, ends[1], WAKELOOP_WRITE);
    ck_assert_int_eq(ops->set_priority(loop, first.watcher, WAKELOOP_HIGH), 0);
    poll_loop();
    ck_assert_int_eq(second.calls, 1);
}

static void lose_interest(struct probe *probe)
{
    ck_assert_int_eq(ops->set_interest(loop, probe->other->watcher, 0), 0);
}

START_TEST(fetched_readiness_follows_the_interest)
{
    struct probe second = {0};
    struct probe first = {.action = lose_interest, .other = &second};
    probe_readable_pipe(&second, WAKELOOP_READ);
    probe_descriptor(&first, ends[1], WAKELOOP_WRITE);
    ck_assert_int_eq(ops->set_priority(loop, first.watcher, WAKELOOP_HIGH), 0);
    poll_loop();
    ck_assert_int_eq(first.calls, 1);
    ck_assert_int_eq(second.calls, 0);

    ops->unwatch(loop, first.watcher);
    ck_assert_int_eq(ops->set_interest(loop, second.watcher, WAKELOOP_READ), 0);
    poll_loop();
    ck_assert_int_eq(second.calls, 1);
}

/* A loop that kept fetching the held descriptor would take thousands of passes. */
static void run_until_timer(struct probe *probe)
{
    int calls = probe->other->calls;
    ck_assert_int_eq(ops->arm_timer(loop, probe->other->watcher, 5 * MILLISECOND, 0), 0);
    for (int passes = 0; probe->other->calls == calls; passes++) {
        ck_assert_int_lt(passes, 4);
        ck_assert_int_eq(ops->run_once(loop, WAKELOOP_FOREVER), 0);
    }
}

static void wait_for_timer_inside(struct probe *probe)
{
    if (probe->calls > 1)
        return;
    put_byte();
    run_until_timer(probe);
    ck_assert_int_eq(probe->calls, 1);
}

START_TEST(a_held_descriptor_neither_spins_nor_is_lost)
{
    struct probe timer = {0};
    struct probe probe = {.action = wait_for_timer_inside, .other = &timer};
    probe_timer(&timer);
    probe_readable_pipe(&probe, _i ? WAKELOOP_READ | WAKELOOP_EDGE : WAKELOOP_READ);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probe.calls, 2);
}

START_TEST(a_ready_descriptor_does_not_starve_signals)
{
    struct probe descriptor = {0};
    struct probe probe = {0};
    probe_readable_pipe(&descriptor, WAKELOOP_READ);
    probe_signal(&probe, SIGUSR1);
    kill(getpid(), SIGUSR1);
    run_until_called(&probe);
    ck_assert_int_le(descriptor.calls, 2);
}

static void renew_interest_inside(struct probe *probe)
{
    poll_loop();
    ck_assert_int_eq(ops->set_interest(loop, probe->watcher, WAKELOOP_READ), 0);
    wait_for_timer_inside(probe);
}

START_TEST(a_held_descriptor_does_not_spin_after_a_new_interest)
{
    struct probe timer = {0};
    struct probe probe = {.action = renew_interest_inside, .other = &timer};
    probe_timer(&timer);
    probe_readable_pipe(&probe, WAKELOOP_READ);
    run_until_called(&probe);
}

START_TEST(a_hung_up_descriptor_does_not_spin_however_often_it_is_held)
{
    struct probe timer = {0};
    struct probe probe = {.action = run_until_timer, .other = &timer};
    probe_timer(&timer);
    probe_readable_pipe(&probe, WAKELOOP_READ);
    close_end(ends[1]);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(timer.calls, 2);
}

START_TEST(a_number_stays_taken_until_it_is_unwatched)
{
    struct probe probe = {0};
    probe_readable_pipe(&probe, WAKELOOP_READ);
    ck_assert_int_eq(dup2(ends[1], ends[0]), ends[0]);
    ck_assert_int_eq(ops->watch_descriptor(loop, ends[0], 0, record, NULL, &probe.watcher),
                     -EEXIST);
}

static void fetch_and_drain_inside(struct probe *probe)
{
    char bytes[2];
    if (probe->calls > 1)
        return;
    put_byte();
    poll_loop();
    ck_assert_int_eq(read(ends[0], bytes, sizeof bytes), 2);
}

START_TEST(a_held_edge_is_kept_and_a_cleared_level_is_not)
{
    struct probe probe = {.action = fetch_and_drain_inside};
    probe_readable_pipe(&probe, _i ? WAKELOOP_READ | WAKELOOP_EDGE : WAKELOOP_READ);
    poll_loop();
    poll_loop();
    ck_assert_int_eq(probe.calls, _i ? 2 : 1);
}

START_TEST(a_low_number_can_be_watched_after_a_high_one)
{
    struct probe high = {0};
    struct probe low = {0};
    open_pipe(ends);
    int copy = fcntl(ends[1], F_DUPFD, 60);
    probe_descriptor(&high, copy, WAKELOOP_WRITE);
    probe_descriptor(&low, ends[1], WAKELOOP_WRITE);
    poll_loop();
    ck_assert(high.calls == 1 && low.calls == 1);
    destroy_loop();
    close(copy);
}

void add_descriptor_tests(TCase *tests)
{
    tcase_add_test(tests, a_level_repeats_and_an_edge_does_not);
    tcase_add_test(tests, hangups_and_errors_need_no_interest);
    tcase_add_test(tests, a_half_closed_socket_is_a_hangup);
    tcase_add_test(tests, a_descriptor_can_be_watched_again);
    tcase_add_test(tests, bad_descriptors_are_refused);
    tcase_add_test(tests, a_refused_interest_changes_nothing);
    tcase_add_test(tests, fetched_readiness_follows_the_interest);
    tcase_add_loop_test(tests, a_held_descriptor_neither_spins_nor_is_lost, 0, 2);
    tcase_add_test(tests, a_ready_descriptor_does_not_starve_signals);
    tcase_add_test(tests, a_held_descriptor_does_not_spin_after_a_new_interest);
    tcase_add_test(tests, a_hung_up_descriptor_does_not_spin_however_often_it_is_held);
    tcase_add_test(tests, a_number_stays_taken_until_it_is_unwatched);
    tcase_add_loop_test(tests, a_held_edge_is_kept_and_a_cleared_level_is_not, 0, 2);
    tcase_add_test(tests, a_low_number_can_be_watched_after_a_high_one);
}

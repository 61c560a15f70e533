#include "fixture.h"

#include <sys/wait.h>

static pid_t fork_child(void)
{
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    return child;
}

static _Noreturn void leave(int status)
{
    destroy_loop();
    _exit(status);
}

static void await_exit(pid_t child)
{
    siginfo_t info;
    ck_assert_int_eq(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT), 0);
}

static pid_t spawn(int status)
{
    pid_t child = fork_child();
    if (child == 0)
        leave(status);
    return child;
}

START_TEST(each_watched_child_is_reported_and_no_other)
{
    struct probe probes[3] = {0};
    pid_t stranger = spawn(0);
    for (int index = 0; index < 3; index++) {
        pid_t child = spawn(index + 1);
        if (index == 0)
            await_exit(child);
        struct probe *probe = &probes[index];
        ck_assert_int_eq(ops->watch_child(loop, child, record, probe, &probe->watcher), 0);
        ck_assert_int_eq(ops->watch_child(loop, child, record, probe, &probe->watcher), -EEXIST);
        await_exit(child);
    }
    for (int index = 0; index < 3; index++) {
        if (probes[index].calls == 0)
            run_until_called(&probes[index]);
        ck_assert_int_eq(probes[index].last.status, W_EXITCODE(index + 1, 0));
    }
    assert_child_succeeds(stranger);
}

START_TEST(only_children_can_be_watched)
{
    struct wakeloop_watcher *watcher;
    ck_assert_int_eq(ops->watch_child(loop, getpid(), record, NULL, &watcher), -ECHILD);
    ck_assert_int_eq(ops->watch_child(loop, -1, record, NULL, &watcher), -EINVAL);
    ck_assert(!is_blocked(SIGCHLD));
}

START_TEST(a_rebuilt_child_has_its_own_events_only)
{
    struct probe parents = {0};
    struct probe childs = {0};
    struct probe parents_wake = {0};
    struct probe childs_wake = {0};
    probe_signal(&parents, SIGUSR1);
    probe_signal(&childs, SIGUSR2);
    probe_wake(&parents_wake);
    probe_wake(&childs_wake);
    kill(getpid(), SIGUSR1);
    ops->wake(loop, parents_wake.watcher);

    pid_t child = fork_child();
    if (child == 0) {
        kill(getpid(), SIGUSR2);
        ops->wake(loop, childs_wake.watcher);
        if (ops->watch_wake(loop, record, NULL, &childs.watcher) != -ECHILD)
            leave(3);
        if (ops->run(loop) != -ECHILD || ops->after_fork(loop) != 0)
            leave(1);
        run_until_called(&childs);
        leave(childs_wake.calls == 1 && parents.calls + parents_wake.calls == 0 ? 0 : 2);
    }
    assert_child_succeeds(child);
    run_until_called(&parents);
    ck_assert_int_eq(parents_wake.calls, 1);
    ck_assert_int_eq(childs.calls + childs_wake.calls, 0);
}

static pid_t forked = -1;

static void fork_here(struct probe *probe)
{
    (void)probe;
    forked = fork_child();
}

START_TEST(the_rest_of_a_pass_stays_with_the_parent)
{
    struct probe first = {.action = fork_here};
    struct probe second = {0};
    probe_wake(&first);
    probe_wake(&second);
    ck_assert_int_eq(ops->set_priority(loop, first.watcher, WAKELOOP_HIGH), 0);
    ops->wake(loop, first.watcher);
    ops->wake(loop, second.watcher);
    int result = ops->run_once(loop, 0);
    if (forked == 0)
        leave(result || ops->after_fork(loop) || ops->run_once(loop, 0) || second.calls);
    assert_child_succeeds(forked);
    ck_assert_int_eq(second.calls, 1);
}

START_TEST(a_parents_child_is_not_the_childs)
{
    struct probe probe = {0};
    ck_assert_int_eq(ops->watch_child(loop, spawn(0), record, &probe, &probe.watcher), 0);
    pid_t child = fork_child();
    if (child == 0)
        leave(ops->after_fork(loop) || raise(SIGCHLD) || ops->run_once(loop, 0) || probe.calls);
    assert_child_succeeds(child);
    run_until_called(&probe);
}

START_TEST(destroy_in_a_child_leaves_the_parent_alone)
{
    struct probe writable = {0};
    struct probe probe = {0};
    int ends[2];
    open_pipe(ends);
    probe_descriptor(&writable, ends[1], WAKELOOP_WRITE);
    probe_signal(&probe, SIGUSR1);
    assert_child_succeeds(spawn(0));
    kill(getpid(), SIGUSR1);
    run_until_called(&probe);
    ck_assert_int_gt(writable.calls, 0);
}

START_TEST(before_exec_leaves_a_clean_mask)
{
    struct probe probe = {0};
    probe_signal(&probe, SIGUSR1);
    pid_t child = fork_child();
    if (child == 0) {
        ops->before_exec(loop);
        leave(is_blocked(SIGUSR1) || is_blocked(SIGURG) || signal(SIGUSR1, SIG_DFL) != SIG_DFL);
    }
    assert_child_succeeds(child);
}

void add_process_tests(TCase *tests)
{
    tcase_add_test(tests, each_watched_child_is_reported_and_no_other);
    tcase_add_test(tests, only_children_can_be_watched);
    tcase_add_test(tests, a_rebuilt_child_has_its_own_events_only);
    tcase_add_test(tests, the_rest_of_a_pass_stays_with_the_parent);
    tcase_add_test(tests, a_parents_child_is_not_the_childs);
    tcase_add_test(tests, destroy_in_a_child_leaves_the_parent_alone);
    tcase_add_test(tests, before_exec_leaves_a_clean_mask);
}

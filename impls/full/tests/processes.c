#include "fixture.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static pid_t fork_child(void)
{
    pid_t child = fork();
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    else
        ck_assert_int_gt(child, 0);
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

static void fail_to_watch(void)
{
    struct wakeloop_watcher *watcher;
    if (ops->watch_wake(loop, record, NULL, &watcher) != -ECHILD)
        leave(1);
}

START_TEST(an_inherited_loop_refuses_watchers_and_leaks_nothing)
{
    pid_t child = fork_child();
    if (child == 0)
        leave(heap_growth(fail_to_watch) > 0);
    assert_child_succeeds(child);
}

static pid_t probe_exited_child(struct probe *probe)
{
    pid_t child = spawn(0);
    await_exit(child);
    ck_assert_int_eq(ops->watch_child(loop, child, record, probe, &probe->watcher), 0);
    return child;
}

START_TEST(an_unwatched_child_keeps_its_status)
{
    struct probe probe = {0};
    pid_t child = probe_exited_child(&probe);
    ops->unwatch(loop, probe.watcher);
    poll_loop();
    assert_child_succeeds(child);
}

START_TEST(a_child_reaped_by_someone_else_is_reported)
{
    struct probe probe = {0};
    assert_child_succeeds(probe_exited_child(&probe));
    run_until_called(&probe);
    ck_assert_int_eq(probe.last.status, -ECHILD);
}

START_TEST(a_spent_watcher_stands_for_no_child)
{
    struct probe probe = {0};
    probe_exited_child(&probe);
    run_until_called(&probe);
    ck_assert_int_eq(ops->watch_child(loop, 0, record, NULL, &probe.watcher), -EINVAL);
    pid_t stranger = spawn(0);
    await_exit(stranger);
    poll_loop();
    assert_child_succeeds(stranger);
}

START_TEST(a_child_is_reported_though_sigchld_was_ignored)
{
    struct probe signals = {0};
    struct probe probe = {0};
    signal(SIGCHLD, SIG_IGN);
    probe_signal(&signals, SIGCHLD);
    probe_exited_child(&probe);
    run_until_called(&probe);
    ck_assert_int_eq(probe.last.status, 0);
}

START_TEST(a_failed_rebuild_leaves_the_mask_and_can_be_retried)
{
    struct probe probe = {0};
    probe_signal(&probe, SIGUSR1);
    bool blocked = is_blocked(SIGUSR1);
    pid_t child = fork_child();
    if (child == 0) {
        struct rlimit saved;
        getrlimit(RLIMIT_NOFILE, &saved);
        mask_signal(blocked ? SIG_UNBLOCK : SIG_BLOCK, SIGUSR1);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, saved.rlim_max});
        if (ops->after_fork(loop) != -EMFILE || is_blocked(SIGUSR1) == blocked)
            leave(1);
        setrlimit(RLIMIT_NOFILE, &saved);
        leave(ops->after_fork(loop) || is_blocked(SIGUSR1) != blocked);
    }
    assert_child_succeeds(child);
}

START_TEST(a_running_child_is_not_waited_for)
{
    struct probe probe = {0};
    pid_t child = fork_child();
    if (child == 0)
        leave(pause());
    ck_assert_int_eq(ops->watch_child(loop, child, record, &probe, &probe.watcher), 0);
    raise(SIGCHLD);
    poll_loop();
    ck_assert_int_eq(probe.calls, 0);
    kill(child, SIGKILL);
    run_until_called(&probe);
    ck_assert_int_eq(probe.last.status, W_EXITCODE(0, SIGKILL));
}

START_TEST(a_failed_rebuild_leaves_nothing_open)
{
    struct probe probe = {0};
    int ends[2];
    destroy_loop();
    uint64_t without_loop = open_descriptors();
    ck_assert_int_eq(ops->create(&loop, NULL), 0);
    open_pipe(ends);
    probe_descriptor(&probe, ends[1], WAKELOOP_WRITE);
    pid_t child = fork_child();
    if (child == 0) {
        close_end(ends[0]);
        close_end(ends[1]);
        leave(ops->after_fork(loop) != -EBADF || open_descriptors() != without_loop);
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
    tcase_add_test(tests, an_inherited_loop_refuses_watchers_and_leaks_nothing);
    tcase_add_test(tests, an_unwatched_child_keeps_its_status);
    tcase_add_test(tests, a_child_reaped_by_someone_else_is_reported);
    tcase_add_test(tests, a_spent_watcher_stands_for_no_child);
    tcase_add_test(tests, a_child_is_reported_though_sigchld_was_ignored);
    tcase_add_test(tests, a_failed_rebuild_leaves_the_mask_and_can_be_retried);
    tcase_add_test(tests, a_running_child_is_not_waited_for);
    tcase_add_test(tests, a_failed_rebuild_leaves_nothing_open);
}

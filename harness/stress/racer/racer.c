/*
 * The racer: the process in which `wakecheck stress` runs a loop, untraced, against a sender
 * thread.
 *
 * A round is a short burst of events at random moments. The sender then waits until all are paid
 * for, so no later event can cover up a loss: the whole process falls asleep, and the harness sees.
 */
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stress/ledger.h"
#include "subject/runtime.h"

/* Pauses are turns of an empty loop, up to 2 to the power of these. */
enum {
    GAP_SCALE = 13,
    WORK_SCALE = 12,
    LONGEST_BURST = 3,
    SPINS_BEFORE_SLEEP = 8000,
    BALLAST_BYTES = 16 << 20,
    BALLAST_STORES = 4
};

struct target {
    struct wakeloop_watcher *watcher;
    uint64_t calls;
    bool running;
};

static const struct wakeloop_ops *module;
static struct wakeloop *loop;
static struct ledger *ledger;
static struct target targets[SOURCES];
static alignas(CACHE_LINE) atomic_int sender_sleeps;
static _Thread_local unsigned short dice[3];

static _Noreturn void end(enum ending ending, int detail)
{
    ledger->detail = detail;
    ledger->ending = ending;
    _exit(EXIT_SUCCESS);
}

static void settle_thread(int index)
{
    cpu_set_t cpus;

    /* Left alone, the scheduler moves two threads that wake each other to one core. */
    CPU_ZERO(&cpus);
    CPU_SET(ledger->cpus[index], &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    dice[0] = (unsigned short)index;
    dice[1] = (unsigned short)ledger->seed;
    dice[2] = (unsigned short)(ledger->seed >> 16);
}

static long roll(long sides)
{
    return (long)(erand48(dice) * (double)sides);
}

/* Each order of magnitude is as likely as the next, since the width of a window is not known. */
static void pause_randomly(int scale)
{
    for (volatile long turns = roll(2L << roll(scale)); turns > 0; turns--) {
    }
}

/* No fence may come before the load: it would supply the order that the loop is checked for. */
static void on_callback(const struct wakeloop_event *event, void *data)
{
    struct target *target = data;
    int source = (int)(target - targets);
    struct account *account = &ledger->accounts[source];
    uint64_t sent = atomic_load_explicit(&account->sent, memory_order_acquire);

    (void)event;
    if (target->running)
        end(ENDING_REENTERED, source);
    if (++target->calls > sent)
        end(ENDING_SPURIOUS, source);
    target->running = true;
    account->paid = sent;
    if (sender_sleeps && atomic_exchange(&sender_sleeps, false))
        syscall(SYS_futex, &sender_sleeps, FUTEX_WAKE_PRIVATE, 1);
    pause_randomly(WORK_SCALE);
    target->running = false;
}

/* Stores become visible in order, so a few that miss the cache hold back the one after them. */
static void fill_store_buffer(void)
{
    static volatile char ballast[BALLAST_BYTES];
    long start = roll(BALLAST_BYTES / BALLAST_STORES);

    for (long at = start; at < (long)sizeof ballast; at += BALLAST_BYTES / BALLAST_STORES)
        ballast[at] = 1;
}

/* No fence between the store and the wake. Counting first can hide a loss, but not invent one. */
static void send_event(enum source source, pid_t process)
{
    struct account *account = &ledger->accounts[source];
    int signal = account->signal;
    uint64_t sent = account->sent + 1;

    if (source == SOURCE_WAKE)
        fill_store_buffer();
    atomic_store_explicit(&account->sent, sent, memory_order_release);
    if (source == SOURCE_WAKE)
        module->wake(loop, targets[source].watcher);
    else
        kill(process, signal);
}

static bool all_paid(void)
{
    for (enum source source = 0; source < SOURCES; source++)
        if (ledger->accounts[source].paid < ledger->accounts[source].sent)
            return false;
    return true;
}

static void await_payment(void)
{
    int spins = ledger->cpus[0] == ledger->cpus[1] ? 0 : SPINS_BEFORE_SLEEP;

    while (!all_paid()) {
        if (spins-- > 0)
            continue;
        sender_sleeps = true;
        if (!all_paid())
            syscall(SYS_futex, &sender_sleeps, FUTEX_WAIT_PRIVATE, true, NULL);
        sender_sleeps = false;
    }
}

/* Wakes get most turns: they are cheaper than signals, and their windows are narrower. */
static enum source choose_source(void)
{
    return targets[SOURCE_WAKE].watcher && roll(4) ? SOURCE_WAKE : (enum source)roll(SOURCE_WAKE);
}

static void *send_rounds(void *unused)
{
    pid_t process = getpid();
    sigset_t all;

    (void)unused;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    settle_thread(1);
    for (uint64_t round = 1; round <= ledger->rounds_wanted; round++) {
        enum source usual = choose_source();

        for (long left = roll(LONGEST_BURST); left >= 0; left--) {
            pause_randomly(GAP_SCALE);
            send_event(roll(4) ? usual : choose_source(), process);
        }
        await_payment();
        atomic_store_explicit(&ledger->rounds, round, memory_order_release);
    }
    end(ENDING_FINISHED, 0);
}

static void insist(int result)
{
    if (result < 0)
        end(ENDING_SETUP_FAILED, result);
}

static void watch_sources(void)
{
    static const int signals[] = {SIGUSR1, SIGHUP};

    for (enum source source = 0; source < SOURCE_WAKE; source++) {
        int signal = signals[source] == module->reserved_signal ? SIGUSR2 : signals[source];

        ledger->accounts[source].signal = signal;
        insist(module->watch_signal(loop, signal, on_callback, &targets[source],
                                    &targets[source].watcher));
    }
    if (module->watch_wake && module->wake)
        insist(module->watch_wake(loop, on_callback, &targets[SOURCE_WAKE],
                                  &targets[SOURCE_WAKE].watcher));
}

static void forget_inherited_signals(void)
{
    sigset_t none;

    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

int main(int argc, char **argv)
{
    pthread_t sender;

    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, LEDGER_DESCRIPTOR, 0);
    if (argc != 2 || ledger == MAP_FAILED)
        return EXIT_BAD_INPUT;
    close(LEDGER_DESCRIPTOR);
    forget_inherited_signals();

    module = load_loop(argv[1]);
    if (module->watch_signal == NULL) {
        (void)fprintf(stderr, "%s: has no `watch_signal`, which stress needs\n", argv[1]);
        return EXIT_BAD_INPUT;
    }
    insist(module->create(&loop, NULL));
    watch_sources();
    settle_thread(0);

    int failure = pthread_create(&sender, NULL, send_rounds, NULL);
    if (failure)
        end(ENDING_NO_THREAD, -failure);
    end(ENDING_RUN_RETURNED, module->run(loop));
}

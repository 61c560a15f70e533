/* Starts the racer, watches its ledger, and judges how it ends. */
#include "stress/stress.h"
#include "base/kind.h"
#include "base/signals.h"
#include "stress/ledger.h"
#include "tracer/asleep.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Patience is counted in looks, so it does not run out while the harness itself is held up. */
enum {
    MICROSECONDS_PER_LOOK = 2000,
    LOOKS_PER_PROGRESS = 100,
    LOOKS_FOR_A_TIMEOUT = 1000,
    LOOKS_BEFORE_GIVING_UP = 15000
};

struct race {
    const struct stress_options *options;
    struct ledger *ledger;
    pid_t racer; /* 0 once reaped */
    int status;
    struct result *result;
};

static G_GNUC_PRINTF(3, 4) void fail(struct race *race, const char *kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    struct finding finding = finding_new(kind, message);
    findings_append(race->result->findings, &finding);
    race->result->verdict = VERDICT_FAIL;
}

static const char *source_name(const struct ledger *ledger, unsigned source)
{
    return source < SOURCE_WAKE ? signal_name(ledger->accounts[source].signal) : "wake";
}

/* Changes whenever the racer gets anywhere. */
static uint64_t activity(const struct ledger *ledger)
{
    uint64_t sum = ledger->rounds;

    for (enum source source = 0; source < SOURCES; source++)
        sum += ledger->accounts[source].sent + ledger->accounts[source].paid;
    return sum;
}

/* The first source that is owed a callback, or SOURCES. */
static enum source creditor(const struct ledger *ledger)
{
    enum source source = 0;

    while (source < SOURCES && ledger->accounts[source].paid >= ledger->accounts[source].sent)
        source++;
    return source;
}

/* Waits for the next look, and says whether the racer is still there. */
static bool keeps_running(struct race *race)
{
    g_usleep(MICROSECONDS_PER_LOOK);
    if (waitpid(race->racer, &race->status, WNOHANG) != 0)
        race->racer = 0;
    return race->racer != 0;
}

/* The failure is already certain. Waiting only tells which kind it is. */
static void judge_sleep(struct race *race, enum source source, uint64_t sent)
{
    const struct account *account = &race->ledger->accounts[source];
    const char *name = source_name(race->ledger, source);

    for (int looks = 0; looks < LOOKS_FOR_A_TIMEOUT && account->paid < sent; looks++)
        if (!keeps_running(race))
            break;

    bool late = account->paid >= sent;
    fail(race, late ? "late-wakeup" : "lost-wakeup",
         "asleep while %s #%" G_GUINT64_FORMAT " is owed a callback%s", name, sent,
         late ? "; only a timeout brings it" : "");
}

static bool sleep_is_provable(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", process);
    g_autofree char *call = NULL;

    return g_file_get_contents(path, &call, NULL, NULL);
}

/* The ledger is read between two equal counts of activity, so it is that of the sleep. */
static bool caught_asleep(struct race *race, uint64_t before)
{
    enum source source = creditor(race->ledger);
    uint64_t sent = source < SOURCES ? race->ledger->accounts[source].sent : 0;

    if (source == SOURCES || !process_is_asleep(race->racer) || activity(race->ledger) != before)
        return false;
    if (sleep_is_provable(race->racer))
        judge_sleep(race, source, sent);
    else
        result_set_reason(race->result, VERDICT_INCOMPLETE,
                          "the loop seems asleep with a callback owed, but /proc/PID/syscall is "
                          "denied, so it may "
                          "only be waiting for a CPU");
    return true;
}

static void judge_exit(struct race *race)
{
    int detail = race->ledger->detail;
    const char *source = source_name(race->ledger, (unsigned)detail);

    if (WIFSIGNALED(race->status))
        fail(race, "crash", "killed by %s", signal_name(WTERMSIG(race->status)));
    else if (race->ledger->ending == ENDING_NO_THREAD)
        result_set_reason(race->result, VERDICT_ERROR, "the sender's thread cannot be started");
    else if (race->ledger->ending == ENDING_SETUP_FAILED)
        fail(race, "contract", "creating the loop or a watcher gave %d", detail);
    else if (race->ledger->ending == ENDING_RUN_RETURNED)
        fail(race, "contract", "run gave %d, though nobody stopped it", detail);
    else if (race->ledger->ending == ENDING_REENTERED)
        fail(race, "reentered", "the callback for %s starts while it is already running", source);
    else if (race->ledger->ending == ENDING_SPURIOUS)
        fail(race, "spurious", "more callbacks for %s than were sent", source);
    else if (race->ledger->ending != ENDING_FINISHED)
        fail(race, "crash", "exits with status %d", WEXITSTATUS(race->status));
}

/* Gives the number of rounds that were completed before the verdict. */
static uint64_t watch(struct race *race)
{
    const struct stress_options *options = race->options;
    g_autoptr(GTimer) timer = g_timer_new();
    uint64_t last = 0;
    int idle_looks = 0;

    for (uint64_t looks = 0; keeps_running(race); looks++) {
        uint64_t now = activity(race->ledger);
        uint64_t rounds = race->ledger->rounds;

        idle_looks = now == last ? idle_looks + 1 : 0;
        last = now;
        if (idle_looks > 0 && caught_asleep(race, now))
            return rounds;
        if (idle_looks > LOOKS_BEFORE_GIVING_UP) {
            result_set_reason(race->result, VERDICT_INCOMPLETE,
                              "no progress for 30 s, yet not seen asleep with a callback owed; try "
                              "`wakecheck run`");
            return rounds;
        }
        if (options->budget > 0 && g_timer_elapsed(timer, NULL) > options->budget) {
            result_set_reason(race->result, VERDICT_INCOMPLETE, "the budget is spent");
            return rounds;
        }
        if (options->progress && looks % LOOKS_PER_PROGRESS == 0)
            options->progress(race->result->loop, rounds, options->rounds);
    }
    judge_exit(race);
    return race->ledger->rounds;
}

/* This CPU and the next allowed one, so that several races spread over a large machine. */
static void choose_cpus(int cpus[static 2])
{
    cpu_set_t allowed;

    cpus[0] = cpus[1] = MAX(sched_getcpu(), 0);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        do
            cpus[1] = (cpus[1] + 1) % CPU_SETSIZE;
        while (!CPU_ISSET(cpus[1], &allowed));
}

static void die_with_parent(void *parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != GPOINTER_TO_INT(parent))
        _exit(STATUS_FAULT);
}

static bool start_racer(struct race *race, const char *object, int memory, GError **error)
{
    const char *argv[] = {race->options->racer, object, NULL};

    race->ledger->seed = (uint64_t)race->options->seed;
    race->ledger->rounds_wanted = (uint64_t)race->options->rounds;
    choose_cpus(race->ledger->cpus);
    return g_spawn_async_with_pipes_and_fds(
        NULL, argv, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
        die_with_parent, GINT_TO_POINTER(getpid()), -1, -1, -1, &memory,
        (const int[]){LEDGER_DESCRIPTOR}, 1, &race->racer, NULL, NULL, NULL, error);
}

static struct result *run_race(struct race *race, const char *name)
{
    race->result = result_new(name, "stress");
    race->result->origin = ORIGIN_STRESS;
    race->result->runs = 1;
    race->result->seed = race->options->seed;
    race->result->cpus = race->ledger->cpus[0] == race->ledger->cpus[1] ? 1 : 2;
    race->result->rounds = (int64_t)watch(race);
    if (race->racer > 0) {
        kill(race->racer, SIGKILL);
        waitpid(race->racer, NULL, 0);
    }
    return race->result;
}

struct result *stress(const char *name, const char *object, const struct stress_options *options,
                      GError **error)
{
    struct race race = {.options = options, .ledger = MAP_FAILED};
    int memory = memfd_create("ledger", MFD_CLOEXEC);
    struct result *result = NULL;

    if (memory >= 0 && ftruncate(memory, sizeof *race.ledger) == 0)
        race.ledger =
            mmap(NULL, sizeof *race.ledger, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (race.ledger == MAP_FAILED) {
        g_set_error(error, WAKECHECK_ERROR, STATUS_FAULT, "cannot share memory with the loop: %s",
                    g_strerror(errno));
    } else {
        if (start_racer(&race, object, memory, error))
            result = run_race(&race, name);
        munmap(race.ledger, sizeof *race.ledger);
    }
    if (memory >= 0)
        close(memory);
    return result;
}

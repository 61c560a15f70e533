/* The subject: the process in which one scenario is played against one loop. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime.h"

const struct wakeloop_ops *operations;
unsigned scenario_uses;

/* A tab or a line break in the text would forge a field. */
static void print_field(const char *text, char separator)
{
    for (; text != NULL && *text != '\0'; text++)
        putchar((unsigned char)*text < ' ' ? ' ' : *text);
    putchar(separator);
}

static int flushed(void)
{
    require(fflush(stdout) == 0, "writing to standard output");
    return EXIT_SUCCESS;
}

static int describe_loop(const char *path)
{
    const struct wakeloop_ops *loop = load_loop(path);

    print_field(loop->name, '\t');
    print_field(loop->version, '\n');
    return flushed();
}

static int describe_scenarios(char **paths)
{
    for (; *paths != NULL; paths++) {
        const struct scenario *scenario = load_scenario(*paths);

        print_field(*paths, '\t');
        print_field(scenario->summary, '\n');
    }
    return flushed();
}

static int play(const char *loop_path, const char *scenario_path)
{
    reset_state();
    operations = load_loop(loop_path);
    read_promises();
    const struct scenario *scenario = load_scenario(scenario_path);

    const char *reason = unmet_need(scenario);
    if (reason != NULL) {
        if (mark(MARK_SKIP, (long)reason, 0, 0) == -ENOSYS)
            (void)fprintf(stderr, "skipped: %s\n", reason);
        return EXIT_SUCCESS;
    }
    choose_signals();
    scenario_uses = scenario->uses;

    /* Setting up the heap here spares each run its system calls and page faults. */
    void *volatile first_block = malloc(1);
    free(first_block);

    /* A module that 0.1.0 built had no way to say that it is untimed. */
    mark(MARK_BEGIN, scenario->knows_untimed || scenario->depth > 0 ? scenario->depth : UNTIMED, 0,
         0);
    first_process = this_process = getpid();
    scenario->play();
    finish(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    if (argc >= 2 && strcmp(argv[1], "--scenario") == 0)
        return describe_scenarios(&argv[2]);
    if (argc != 3)
        give_up("usage: subject LOOP.so SCENARIO.so | --loop LOOP.so | --scenario SCENARIO.so...");
    if (strcmp(argv[1], "--loop") == 0)
        return describe_loop(argv[2]);
    if (strcmp(argv[1], "--inspect") == 0) {
        inspect_inheritance(argv[2]);
        finish(EXIT_SUCCESS);
    }
    return play(argv[1], argv[2]);
}

/* Follows the first process through its execs, so that `env X=1 ./server` is named `./server`. */
#include "base/result.h"
#include "drivers/internal.h"

#include <string.h>
#include <sys/syscall.h>

enum {
    INTERPRETER_WORDS = 4 /* that may come before a script's path */
};

static const char *string_at(struct thread *thread, uint64_t address)
{
    g_autofree char *text = memory_string(memory_of(thread), address);

    return intern_text(text);
}

static const char *base_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* `#!/usr/bin/env python3` makes one more exec, but the script is still the program. */
static bool is_known_script(const struct run *run, const char *word)
{
    const struct start_up *start_up = &state_of(run)->start_up;
    const struct job *job = run->subject->job;

    if (start_up->image_count > 0)
        return g_str_equal(word, start_up->images[start_up->image_count - 1].path);
    return g_str_equal(word, job->argv[0]) || g_str_equal(word, job->files[0]);
}

void naming_before_call(struct run *run, struct thread *thread)
{
    struct image *next = &state_of(run)->start_up.next_image;
    const struct call *call = &thread->call;
    const uint64_t *arguments = call->arguments + (call->number == SYS_execveat);

    if (!state_of(run)->scouting || thread->process->number != 0 ||
        (call->number != SYS_execve && call->number != SYS_execveat))
        return;
    next->name = next->path = string_at(thread, arguments[0]);
    for (size_t i = 0; arguments[1] && i <= INTERPRETER_WORDS; i++) {
        uint64_t address = memory_word(memory_of(thread), arguments[1] + i * sizeof address);
        const char *word = string_at(thread, address);

        if (!address)
            break;
        /* A name without the folder that PATH gave it is the same on every machine. */
        if (i == 0 && g_str_equal(base_of(word), base_of(next->path)))
            next->name = word;
        if (i > 0 && is_known_script(run, word))
            next->name = NULL;
    }
}

void naming_observe(struct run *run, const struct event *event)
{
    struct start_up *start_up = &state_of(run)->start_up;

    if (event->type != EVENT_EXEC || event->process != 0 || !state_of(run)->scouting)
        return;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process_at(&run->machine, 0)->pid);
    g_autofree char *binary = g_file_read_link(link, NULL);

    start_up->binary = intern_text(binary);
    if (!start_up->next_image.name || !start_up->next_image.name[0])
        return;
    start_up->image_count = MIN(start_up->image_count + 1, IMAGE_LIMIT);
    start_up->images[start_up->image_count - 1] = start_up->next_image;
}

/* A shim named python3 leads to another python3. The name that came first is the one to show. */
static const char *final_name(const struct start_up *start_up, const char *typed)
{
    const char *name = NULL;

    for (int i = start_up->image_count; i-- > 0;)
        if (!name || g_str_equal(base_of(name), base_of(start_up->images[i].name)))
            name = start_up->images[i].name;
    return !name || g_str_equal(base_of(name), base_of(typed)) ? typed : name;
}

void naming_apply(const struct start_up *start_up, struct job *job)
{
    char **files = job->files;

    g_free(job->loop);
    job->loop = g_strdup(final_name(start_up, job->argv[0]));
    /* A token must not outlive a change to the program behind the wrapper. */
    job->files = g_strdupv((char *[]){files[0], (char *)start_up->binary, NULL});
    g_strfreev(files);
}

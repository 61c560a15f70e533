/* The threads and processes of a run. */
#include "run/state.h"

#include <string.h>

unsigned long image_new(void)
{
    static unsigned long images;

    return ++images;
}

/* `model` is the process that it was forked from, or NULL. */
struct process *process_add(struct run *run, pid_t pid, const struct process *model)
{
    struct process *process = g_new0(struct process, 1);

    process->pid = pid;
    process->number = (int)run->processes->len;
    process->memory = memory_new(pid, model ? model->memory : NULL);
    process->image = model ? model->image : image_new();
    process->closed = model ? g_array_copy(model->closed) : g_array_new(FALSE, FALSE, sizeof(int));
    if (model) {
        process->shuns_zombies = model->shuns_zombies;
        process->relocated = model->relocated;
        process->handled = model->handled;
        process->one_shot = model->one_shot;
        process->ignored = model->ignored;
        process->marker = model->marker;
        memcpy(process->noisy_files, model->noisy_files, sizeof model->noisy_files);
    }
    g_ptr_array_add(run->processes, process);
    return process;
}

void process_free(void *data)
{
    struct process *process = data;

    memory_release(process->memory);
    g_array_unref(process->closed);
    g_free(process);
}

struct thread *thread_add(struct run *run, struct process *process, pid_t tid)
{
    struct thread *thread = g_new0(struct thread, 1);

    thread->tracee.cpu.tid = tid;
    thread->process = process;
    thread->number = (int)run->threads->len;
    thread->stores = g_array_new(FALSE, FALSE, sizeof(struct buffered_store));
    thread->loads = g_array_new(FALSE, FALSE, sizeof(struct access));
    thread->sets = g_byte_array_new();
    process->thread_count++;
    g_ptr_array_add(run->threads, thread);
    if (!run->current)
        run->current = thread;
    return thread;
}

void thread_free(void *data)
{
    struct thread *thread = data;

    cpu_clear(cpu_of(thread));
    g_array_unref(thread->stores);
    g_array_unref(thread->loads);
    g_byte_array_unref(thread->sets);
    g_clear_pointer(&thread->slept, g_array_unref);
    g_clear_pointer(&thread->blame, g_array_unref);
    g_free(thread);
}

struct thread *thread_find(const struct run *run, pid_t tid)
{
    for (size_t i = run->threads->len; i-- > 0;)
        if (cpu_of(thread_at(run, i))->tid == tid)
            return thread_at(run, i);
    return NULL;
}

struct thread *process_live_thread(const struct run *run, const struct process *process)
{
    for (size_t i = 0; i < run->threads->len; i++)
        if (thread_at(run, i)->process == process && thread_at(run, i)->state != THREAD_GONE)
            return thread_at(run, i);
    return NULL;
}

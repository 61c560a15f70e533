/* `--only`: which results are searched. Start-up has a name too, though it is part of the first. */
#include "drivers/internal.h"

static const char start_up[] = "start-up";

static bool is_named(const struct program *program, const char *name)
{
    return g_ptr_array_find_with_equal_func(program->only, name, g_str_equal, NULL);
}

void only_narrow(struct job *first)
{
    struct script *script = first->settings;
    bool wants_rounds = is_named(script->program, first->scenario);

    if (wants_rounds == is_named(script->program, start_up))
        return;
    script->is_partial = true;
    script->sweeps_start_up = !wants_rounds;
    for (size_t i = 0; i < script->rounds->len && !wants_rounds; i++)
        round_at(script, i)->swept = false;
}

GArray *program_chosen_jobs(const GArray *jobs, GError **error)
{
    const struct job *all = (const struct job *)jobs->data;
    const struct program *program = ((const struct script *)all->settings)->program;
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(struct job));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool is_cut_short = false;

    g_ptr_array_add(names, (char *)start_up);
    for (size_t i = 0; i < jobs->len; i++) {
        g_ptr_array_add(names, all[i].scenario);
        is_cut_short |= all[i].refusal || all[i].problem;
        if (program->only->len == 0 || is_named(program, all[i].scenario) ||
            (i == 0 && is_named(program, start_up)))
            g_array_append_val(chosen, all[i]);
    }
    g_ptr_array_add(names, NULL);
    for (size_t i = 0; i < program->only->len; i++) {
        const char *name = program->only->pdata[i];
        g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);

        if (g_strv_contains((const char **)names->pdata, name))
            continue;
        /* Controls that did not finish may have missed that result, and these jobs say why. */
        if (is_cut_short)
            return g_array_copy((GArray *)jobs);
        return null_with(error, STATUS_BAD_INPUT, "--only needs one of %s, not '%s'", list, name);
    }
    return g_steal_pointer(&chosen);
}

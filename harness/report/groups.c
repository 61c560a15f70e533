#include "report/describe.h"

bool same_loop(const struct result *one, const struct result *other)
{
    return g_str_equal(one->loop, other->loop);
}

GPtrArray *group_results(const GPtrArray *results,
                         bool (*alike)(const struct result *, const struct result *))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);

    for (size_t i = 0; i < results->len; i++) {
        size_t at = 0;

        while (at < groups->len &&
               !alike(g_ptr_array_index((GPtrArray *)groups->pdata[at], 0), results->pdata[i]))
            at++;
        if (at == groups->len)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[at], results->pdata[i]);
    }
    return groups;
}

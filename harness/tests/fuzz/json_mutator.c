/* Changed bytes are rarely JSON, so mostly change a value instead. */
#include "tests/fuzz/fuzz.h"

#include <stdbool.h>
#include <string.h>

static void gather(json_t *value, GPtrArray *values)
{
    const char *key;
    size_t index;
    json_t *member;

    g_ptr_array_add(values, value);
    json_object_foreach(value, key, member)
        gather(member, values);
    json_array_foreach(value, index, member)
        gather(member, values);
}

static size_t roll(GRand *dice, size_t sides)
{
    return g_rand_int(dice) % MAX(sides, 1);
}

static json_t *other_value(GRand *dice, const json_t *old, const GPtrArray *values)
{
    static const json_int_t edges[] = {0, 1, 2, -1, G_MAXINT, G_MININT64, G_MAXINT64};
    char text[256] = "";

    if (roll(dice, 4) == 0)
        return json_deep_copy(values->pdata[roll(dice, values->len)]);
    if (!json_is_string(old))
        return json_integer(edges[roll(dice, G_N_ELEMENTS(edges))]);
    g_strlcpy(text, json_string_value(old), sizeof text);

    size_t size = LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    return json_string(valid);
}

static void mutate(GRand *dice, json_t *root)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    json_t *parent = root;

    gather(root, values);
    for (int tries = 0; tries < 8; tries++) {
        parent = values->pdata[roll(dice, values->len)];
        if (json_is_array(parent) || json_is_object(parent))
            break;
    }

    size_t index = roll(dice, json_array_size(parent) + json_object_size(parent));
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < index; i++)
        member = json_object_iter_next(parent, member);

    const char *key = json_object_iter_key(member);
    json_t *old = key ? json_object_iter_value(member) : json_array_get(parent, index);
    bool removes = roll(dice, 6) == 0;

    if (key && removes)
        json_object_del(parent, key);
    else if (key)
        json_object_iter_set_new(parent, member, other_value(dice, old, values));
    else if (removes)
        json_array_remove(parent, index);
    else if (roll(dice, 2))
        json_array_append_new(parent, json_deep_copy(old));
    else
        json_array_set_new(parent, index, other_value(dice, old, values));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    json_auto_t *root = json_loadb((const char *)data, size, 0, NULL);

    if (!root || roll(dice, 10) == 0)
        return LLVMFuzzerMutate(data, size, most);
    mutate(dice, root);
    if (json_dumpb(root, NULL, 0, JSON_COMPACT) > most)
        return size;
    return json_dumpb(root, (char *)data, most, JSON_COMPACT);
}

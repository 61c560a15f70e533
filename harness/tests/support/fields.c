#define READS_FIELDS
#include "tests/support/support.h"

bool has_field(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_object(object), "there is no object to hold \"%s\"", key);
    return json_object_get(object, key) != NULL;
}

json_t *field_of(const json_t *object, const char *key)
{
    ck_assert_msg(has_field(object, key), "no \"%s\" in %.1000s", key, json_dumps(object, 0));
    return json_object_get(object, key);
}

const char *text_of(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_string(field_of(object, key)), "\"%s\" is not a string", key);
    return field_text(object, key);
}

json_int_t number_of(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_integer(field_of(object, key)), "\"%s\" is not an integer", key);
    return field_number(object, key);
}

bool same_field(const json_t *one, const json_t *other, const char *key)
{
    return json_equal(field_of(one, key), field_of(other, key));
}

json_t *first_result(const json_t *document, const char *key)
{
    return field_of(json_array_get(field_of(document, "results"), 0), key);
}

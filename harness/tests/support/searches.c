#include "tests/support/searches.h"
#include "drivers/scenario.h"
#include "tests/support/support.h"

struct job *bare_job(const char *program, const char *argument)
{
    /* Reports look past the code of argv[0], which for a real scenario is only its runtime. */
    const struct job job = {
        .loop = g_path_get_basename(program),
        .scenario = g_strdup(argument),
        .argv = g_strdupv((char **)WORDS("/usr/bin/env", program, argument)),
        .words = g_strdupv((char **)WORDS(program, argument)),
        .files = g_strdupv((char **)WORDS(program)),
        .driver = &scenario_driver,
        .runtime = "/usr/bin/env",
        .script = g_strdup(argument),
    };

    return g_memdup2(&job, sizeof job);
}

json_t *search_result(const struct job *job, int depth, bool reduce)
{
    const struct search_options options = {depth, reduce, .workers = 1, .shard = 1, .shards = 1};
    GError *error = NULL;
    struct document *document = search(job, 1, &options, &error);

    ck_assert_msg(document, "%s: %s", job->scenario, error->message);
    return result_to_json(document->results->pdata[0]);
}

json_t *finding_of(const json_t *result, const char *kind)
{
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(field_of(result, "findings"), index, finding) {
        if (strcmp(text_of(finding, "kind"), kind) == 0)
            return finding;
    }
    return NULL;
}

void assert_finds(const json_t *result, const char *kind)
{
    const char *name = text_of(result, "scenario");
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(field_of(result, "findings"), index, finding) {
        ck_assert_msg(g_strcmp0(text_of(finding, "kind"), kind) == 0, "%s: unwanted %s: %s", name,
                      text_of(finding, "kind"), text_of(finding, "message"));
    }
    ck_assert_msg(g_str_equal(text_of(result, "verdict"), kind ? "fail" : "pass") &&
                      !text_of(result, "reason")[0],
                  "%s: %s %s", name, text_of(result, "verdict"), text_of(result, "reason"));
}

static void assert_same_field(const char *name, const json_t *reduced, const json_t *full,
                              const char *key)
{
    const json_t *one = field_of(reduced, key);
    const json_t *other = field_of(full, key);

    ck_assert_msg(json_equal(one, other),
                  "%s: \"%s\" differs\nreduced:   %.1500s\nunreduced: %.1500s", name, key,
                  json_dumps(one, JSON_ENCODE_ANY), json_dumps(other, JSON_ENCODE_ANY));
}

static json_t *with_each_key(const json_t *result)
{
    json_t *keys = json_array();
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(field_of(result, "findings"), index, finding) {
        json_array_append_new(
            keys, json_pack("[OO]", field_of(finding, "key"), field_of(finding, "events")));
    }
    return json_pack("{so}", "findings", keys);
}

void assert_agree(const json_t *reduced, const json_t *full)
{
    static const char *const keys[] = {"verdict", "reason", "depth", "points", "failing"};
    g_autofree char *name = g_strdup_printf("%s %s at depth %lld", text_of(full, "loop"),
                                            text_of(full, "scenario"), number_of(full, "depth"));
    size_t index = 0;
    json_t *finding = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_same_field(name, reduced, full, keys[i]);
    assert_same_field(name, with_each_key(reduced), with_each_key(full), "findings");
    json_array_foreach(field_of(full, "findings"), index, finding) {
        const json_t *other = json_array_get(field_of(reduced, "findings"), index);
        const char *key = NULL;
        json_t *value = NULL;

        json_object_foreach(finding, key, value)
            assert_same_field(name, other, finding, key);
    }
    assert_same_field(name, reduced, full, "schedules");
    ck_assert_int_le(number_of(reduced, "runs"), number_of(full, "runs"));
}

bool wants_everything(void)
{
    return g_getenv("WAKECHECK_TEST_ALL");
}

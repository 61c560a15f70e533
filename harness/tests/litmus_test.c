/* The memory model gives every outcome that x86 allows in these tests, and none that it forbids. */
#include "tests/support/searches.h"
#include "tests/support/support.h"

static const struct {
    const char *name;
    int depth;
} allowed[] = {
    {"store-buffering", 1}, {"second-fenced", 1}, {"first-fenced", 2},       {"store-fence", 1},
    {"forwarded-early", 1}, {"marked", 1},        {"handler-on-sleeper", 1},
};

static const char *const forbidden[] = {
    "both-fenced",       "locked",          "exchanged",      "system-call",
    "forwarding",        "message-passing", "load-buffering", "store-order",
    "independent-reads", "own-handler",     "masked-store",
};

static struct job *litmus(const char *name)
{
    return bare_job(built("tests/subjects/litmus"), name);
}

START_TEST(an_allowed_outcome_is_found)
{
    const struct job *job = litmus(allowed[_i].name);
    const json_t *result = search_result(job, allowed[_i].depth, true);

    assert_finds(result, "contract");
    assert_agree(result, search_result(job, allowed[_i].depth, false));
}
END_TEST

START_TEST(a_forbidden_outcome_is_never_found)
{
    const json_t *result = search_result(litmus(forbidden[_i]), wants_everything() ? 3 : 2, true);

    assert_finds(result, NULL);
    ck_assert_int_gt(number_of(result, "points"), 0);
    assert_finds(search_result(litmus(forbidden[_i]), 1, false), NULL);
}
END_TEST

START_TEST(a_buffered_store_is_shown_and_replays)
{
    const struct job *job = litmus("store-buffering");
    const json_t *finding = finding_of(search_result(job, 1, true), "contract");
    const json_t *window = field_of(finding, "window");
    const json_t *replayed = document_to_json(search_replay(job, text_of(finding, "replay"), NULL));

    assert_contains(text_of(window, "event"), "while a store is buffered");
    assert_contains(json_dumps(field_of(window, "after"), 0), "x = 1;");
    assert_contains(json_dumps(field_of(finding, "timeline"), 0), "become visible");
    assert_finds(json_array_get(field_of(replayed, "results"), 0), "contract");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_allowed_outcome_is_found, 0, G_N_ELEMENTS(allowed));
    tcase_add_loop_test(tests, a_forbidden_outcome_is_never_found, 0, G_N_ELEMENTS(forbidden));
    tcase_add_test(tests, a_buffered_store_is_shown_and_replays);
}

#include "tests/support/documents.h"

static json_t *place(int line, const char *source)
{
    return json_pack("{ss si ss ss}", "file", "pipe.c", "line", line, "function", "turn", "source",
                     source);
}

static json_t *row(const char *lane, const char *role, const char *text)
{
    return json_pack("{ss ss ss}", "lane", lane, "role", role, "text", text);
}

json_t *sample_finding(int line, const char *after, const char *before)
{
    json_t *finding = place(line, after);
    json_t *window = json_pack("{ss si so so}", "event", "SIGUSR1 arrives", "points", 27, "after",
                               place(line, after), "before", place(line + 1, before));
    json_t *timeline =
        json_pack("[oooo]", row("loop", "step", "callback starts"),
                  row("handler", "timed", "write(wake) = 1"), row("loop", "step", "epoll_wait()"),
                  row("loop", "fault", "asleep"));

    json_object_update_new(finding, json_pack("{ss ss ss si so so}", "kind", "lost-wakeup",
                                              "message", "SIGUSR1 is lost", "replay", "TOKEN",
                                              "events", 1, "window", window, "timeline", timeline));
    return finding;
}

json_t *sample_result(const char *scenario, const char *verdict, const char *reason,
                      json_t *finding)
{
    return json_pack("{ss ss ss ss si si si si so s[o*]}", "loop", "pipe", "scenario", scenario,
                     "verdict", verdict, "reason", reason, "depth", 1, "points", 1159, "schedules",
                     1160, "runs", 21, "failing",
                     finding ? json_pack("[[ii]]", 10, 36) : json_array(), "findings", finding);
}

json_t *sample_document(json_t *const *results)
{
    json_t *array = json_array();

    for (; *results; results++)
        json_array_append_new(array, *results);
    return json_pack("{si so}", "format", 1, "results", array);
}

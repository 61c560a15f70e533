#include "tests/fuzz/fuzz.h"
#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

/* GLib answers a misuse with a message and a NULL, which would pass unnoticed. */
int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    json_object_seed(1);
    return 0;
}

const char *input_file(const char *name, const uint8_t *data, size_t size)
{
    static const char *path;

    path = path ? path : temporary_path(name, NULL);
    unlink(path); /* or GLib would wait for the disk */
    g_assert_true(g_file_set_contents(path, (const char *)data, (gssize)size, NULL));
    return path;
}

void require_printable(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_next_char(text))
        g_assert_true(*text == '\n' || !g_unichar_iscntrl(g_utf8_get_char(text)));
}

static void draw(const struct document *document)
{
    static const char *path;
    g_autofree char *page = NULL;

    path = path ? path : temporary_path("page.html", NULL);
    unlink(path);
    g_assert_true(html_write(path, "fuzz", document, NULL));
    g_assert_true(g_file_get_contents(path, &page, NULL, NULL));

    const char *data = strstr(page, "application/json\">");
    g_assert_true(g_str_has_prefix(strchr(data, '<'), "</script>\n<script>"));
}

void report_every_way(const struct document *document)
{
    report_view *const views[] = {report_text, report_tap, report_junit, report_github};

    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autoptr(GString) report = g_string_new(NULL);

        views[i](report, document, false);
        require_printable(report->str);
    }

    g_autoptr(GString) text = g_string_new(NULL);
    report_json(text, document, false);
    json_auto_t *again = json_loads(text->str, 0, NULL);
    g_autoptr(Document) read = document_from_json(again);
    json_auto_t *written = document_to_json(read);
    g_assert_true(json_equal(again, written));
    draw(document);
}

#include "report/report.h"

static char *escape(const char *text, gboolean keep_lines)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);

        if (character == '\t')
            g_string_append_c(out, ' ');
        else if (character == '\n')
            g_string_append(out, keep_lines ? "\n" : "\\n");
        else if (g_unichar_isprint(character) && type != G_UNICODE_LINE_SEPARATOR &&
                 type != G_UNICODE_PARAGRAPH_SEPARATOR)
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
    }
    return g_string_free(out, FALSE);
}

char *printable(const char *text)
{
    return escape(text, FALSE);
}

char *printable_lines(const char *text)
{
    return escape(text, TRUE);
}

static void escape_strings(json_t *value, gboolean keep_lines)
{
    const char *key;
    size_t index;
    json_t *member;

    json_object_foreach(value, key, member)
        escape_strings(member, g_str_equal(key, "reason"));
    json_array_foreach(value, index, member)
        escape_strings(member, FALSE);
    if (json_is_string(value)) {
        g_autofree char *text = escape(json_string_value(value), keep_lines);
        json_string_set(value, text);
    }
}

/* The copy is made through JSON, so that no string can be forgotten when a field is added. */
struct document *printable_document(const struct document *document)
{
    json_auto_t *json = document_to_json(document);

    escape_strings(json, FALSE);
    return document_from_json(json);
}

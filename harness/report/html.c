/* The page is its style, its script and the picture as data. No subject's text is ever markup. */
#include "report/describe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DOCTYPE "<!DOCTYPE html"

#define PART(file) ".incbin \"harness/report/page/" file "\"\n"
#define EMBED(name, parts)                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n" parts ".byte 0\n.popsection");                    \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses): a declarator */

EMBED(page_style, PART("page.css"));
EMBED(page_script, PART("elements.js") PART("source.js") PART("timeline.js") PART("address.js")
                       PART("matrix.js") PART("panel.js") PART("lists.js") PART("page.js"));

/* By its digest, the page's policy lets this one script run and no other. */
static char *script_digest(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;

    g_checksum_update(checksum, (const guchar *)page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* "wakecheck run: libuv 1.44.2 and libev 4.33" */
static char *full_title(const char *title, const json_t *picture)
{
    g_autofree char *safe = printable(title);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GString *out = g_string_new(safe);
    size_t index;
    json_t *loop;

    json_array_foreach(json_object_get(picture, "loops"), index, loop)
        g_ptr_array_add(names, g_strchomp(g_strjoin(" ", field_text(loop, "name"),
                                                    field_text(loop, "version"), NULL)));
    if (names->len > 0) {
        g_string_append(out, ": ");
        append_list(out, names);
    }
    return g_string_free(out, FALSE);
}

static GString *make_page(const char *title, const struct document *document)
{
    json_auto_t *picture = picture_of(document);
    g_autofree char *json = json_dumps(picture, JSON_COMPACT);
    /* Only a "<" can end a script element, and JSON has one only inside strings. */
    g_auto(GStrv) pieces = g_strsplit(json, "<", 0);
    g_autofree char *data = g_strjoinv("\\u003c", pieces);
    g_autofree char *digest = script_digest();
    g_autofree char *safe = full_title(title, picture);
    g_autofree char *escaped = g_markup_escape_text(safe, -1);
    GString *page = g_string_new(NULL);

    g_string_printf(page,
                    DOCTYPE ">\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                            "'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
                            "<meta name=\"viewport\" content=\"width=device-width\">\n"
                            "<title>%s</title>\n<style>%s</style>\n"
                            "<body>\n<noscript>This page is drawn by its own script.</noscript>\n"
                            "<script id=\"picture\" type=\"application/json\">",
                    digest, escaped, page_style);
    g_string_append_printf(page, "%s</script>\n<script>%s</script>\n</html>\n", data, page_script);
    return page;
}

static bool refuse(const char *path, const char *cause, GError **error)
{
    return bad_input(error, "cannot write the page to '%s': %s", path, cause);
}

static bool starts_as_page(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

    return file && g_mapped_file_get_length(file) >= strlen(DOCTYPE) &&
           g_ascii_strncasecmp(g_mapped_file_get_contents(file), DOCTYPE, strlen(DOCTYPE)) == 0;
}

/* The page replaces the file that a link leads to, and not the link. */
static char *destination(const char *path)
{
    char *real = realpath(path, NULL);

    return real ? real : g_strdup(path);
}

/* `--html my_loop.c`, with the page's name forgotten, must not cost anyone their source. */
bool html_check_path(const char *path, GError **error)
{
    g_autofree char *file = destination(path);
    g_autofree char *parent = g_path_get_dirname(file);
    g_autofree char *folder = g_strconcat(parent, "/", NULL);
    struct stat status;

    if (!*path)
        return refuse(path, "the name is empty", error);
    if (stat(file, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return refuse(path, "it is not a regular file", error);
        if (status.st_size > 0 && !g_str_has_suffix(file, ".html") && !starts_as_page(file))
            return refuse(path, "it holds something other than a web page", error);
    }
    return access(folder, W_OK | X_OK) == 0 || refuse(path, g_strerror(errno), error);
}

bool html_write(const char *path, const char *title, const struct document *document,
                GError **error)
{
    if (!html_check_path(path, error))
        return false;

    g_autofree char *file = destination(path);
    g_autoptr(GString) page = make_page(title, document);
    return g_file_set_contents(file, page->str, (gssize)page->len, error);
}

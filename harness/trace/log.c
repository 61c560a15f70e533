#include "report/report.h"
#include "trace/internal.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What -f and -Y, then -t, -tt, -ttt or -r, then -n and -i put before a line. */
#define PREFIX                                                                                     \
    "^\\s*(?:\\[pid +(\\d{1,9})(?:<[^>]*>)?\\]|(\\d{1,7})(?:<[^>]*>)?(?= ))?"                      \
    "(?:\\s*(?:\\d[\\d:.]*+(?= )|\\(\\+ *[\\d.]+\\)|\\[ *[\\da-f?]+\\]))*+\\s*"

/* strace's remarks on itself. On stderr one can cut a call's line in two. */
#define REMARK "(?:(?:/[\\w/]*)?strace: |^)Process \\d+ (?:attached|detached|resumed|suspended).*$"
#define ASIDE "^(?: > |\\[ Process PID=\\d+ runs in )"
#define UNFINISHED " ?<(?:unfinished|detached|pid changed to \\d+) \\.\\.\\.>"

/* A string is matched only to be passed over; the rest is -y's and -Y's decoration. */
#define DECORATION                                                                                 \
    PATTERN_SKIP_STRING "|(?<=\\d|AT_FDCWD)<(?!<)(?:[\\w/-]+:\\[(?:[^][]++|\\[[^][]*+\\])*+\\]|"   \
                        "[^<>]++|<[^<>]*+>)*+>(?:\\(deleted\\))?"

struct parser {
    GPtrArray *entries;
    GHashTable *unfinished; /* thread -> its entry, whose text is still the raw start of the call */
};

static void free_entry(void *data)
{
    struct entry *entry = data;

    g_free(entry->text);
    g_strfreev(entry->arguments);
    g_free(entry->result);
    g_free(entry);
}

static struct entry *add_entry(struct parser *parser, enum entry_kind kind, unsigned line,
                               int thread, const char *text)
{
    struct entry *entry = g_new(struct entry, 1);

    *entry = (struct entry){.kind = kind, .line = line, .thread = thread, .text = g_strdup(text)};
    g_ptr_array_add(parser->entries, entry);
    return entry;
}

static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return *at ? at : at - 1;
}

/* Splits at the outermost commas, and gives the closing bracket or the end of the text. */
static const char *split_arguments(const char *at, GStrvBuilder *arguments)
{
    const char *start = at;
    int depth = 0;

    for (;; at++) {
        bool last = !*at || (*at == ')' && depth == 0);

        if (last || (*at == ',' && depth == 0)) {
            g_autofree char *argument = g_strstrip(g_strndup(start, at - start));
            if (*argument)
                g_strv_builder_add(arguments, argument);
            start = at + 1;
        }
        if (last)
            return at;
        if (*at == '"')
            at = skip_string(at);
        else
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
}

/* Turns the raw "name(arguments) = result" in an entry's text into its fields. */
static void finish_call(struct entry *entry, bool returned)
{
    g_autofree char *plain = pattern_replace(DECORATION "|" UNFINISHED, entry->text, "");
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    const char *open = strchr(plain, '(');
    const char *close = split_arguments(open + 1, arguments);
    g_auto(GStrv) result = pattern_match("^\\)\\s*= (.+?)(?: <(?:[\\d.]+|unavailable)>)?$", close);

    if (returned && !result) {
        entry->kind = ENTRY_UNREADABLE;
        return;
    }
    entry_rewrite(entry, ENTRY_CALL, g_strndup(plain, open - plain));
    entry->arguments = g_strv_builder_end(arguments);
    entry->result = result ? g_strdup(result[1]) : NULL;
}

static void abandon_call(void *entry)
{
    finish_call(entry, false);
}

/* `text` is all that is known of a call so far. */
static void continue_call(struct parser *parser, struct entry *entry, int thread, char *text,
                          bool cut)
{
    g_autofree char *start = pattern_replace(UNFINISHED "$", text, "");

    entry_rewrite(entry, ENTRY_CALL, g_strdup(start));
    if (cut || !g_str_equal(start, text))
        g_hash_table_insert(parser->unfinished, GINT_TO_POINTER(thread), entry);
    else
        finish_call(entry, true);
    g_free(text);
}

/* On stderr a line names its thread only while there are several, so either half may name none. */
static struct entry *take_unfinished(struct parser *parser, int thread, const char *name)
{
    g_autofree char *start = g_strconcat(name, "(", NULL);
    void *key = GINT_TO_POINTER(thread);
    GHashTableIter iterator;

    if (!g_hash_table_contains(parser->unfinished, key)) {
        key = NULL;
        g_hash_table_iter_init(&iterator, parser->unfinished);
        if (g_hash_table_size(parser->unfinished) == 1 && (!thread || g_str_equal(name, "execve")))
            g_hash_table_iter_next(&iterator, &key, NULL);
    }

    struct entry *entry = g_hash_table_lookup(parser->unfinished, key);
    if (!entry || !g_str_has_prefix(entry->text, start))
        return NULL;
    g_hash_table_steal(parser->unfinished, key);
    entry->thread = entry->thread ? entry->thread : thread;
    return entry;
}

/* `cut` says that the log ends within this line. */
static void parse_line(struct parser *parser, unsigned number, const char *line, bool cut)
{
    g_auto(GStrv) parts = pattern_match(PREFIX "(.*)$", line);
    const char *body = parts ? parts[3] : "";
    int thread = parts ? (int)MAX(0, MAX(log_number(parts[1]), log_number(parts[2]))) : 0;
    g_auto(GStrv) event = pattern_match("^(---|\\+\\+\\+) (.+) \\1$", body);
    g_auto(GStrv) resumed = pattern_match("^<\\.\\.\\. (\\w+) resumed> ?(.*)$", body);
    struct entry *begun = resumed ? take_unfinished(parser, thread, resumed[1]) : NULL;

    if (event)
        add_entry(parser, *body == '-' ? ENTRY_SIGNAL : ENTRY_EXIT, number, thread, event[2]);
    else if (begun)
        continue_call(parser, begun, thread, g_strconcat(begun->text, resumed[2], NULL), cut);
    else if (pattern_test("^[a-z_]\\w*\\(", body))
        continue_call(parser, add_entry(parser, ENTRY_CALL, number, thread, NULL), thread,
                      g_strdup(body), cut);
    else if (g_str_has_prefix(line, "# "))
        add_entry(parser, ENTRY_NOTE, number, 0, line + 2);
    else
        add_entry(parser, ENTRY_UNREADABLE, number, thread, line);
}

GPtrArray *log_parse(const char *text, size_t size)
{
    struct parser parser = {g_ptr_array_new_with_free_func(free_entry),
                            g_hash_table_new_full(NULL, NULL, NULL, abandon_call)};
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", (gssize)size);
    g_autoptr(GString) line = g_string_new(NULL);
    char *rest = valid + (g_str_has_prefix(valid, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    unsigned first = 1;

    if (!strchr(rest, '\n'))
        g_strdelimit(rest, "\r", '\n');
    for (unsigned number = 1; rest; number++) {
        g_autofree char *piece = printable(g_strchomp(strsep(&rest, "\n")));
        g_autofree char *kept = pattern_replace(REMARK, piece, "");

        first = line->len > 0 ? first : number;
        if (!pattern_test(ASIDE, kept))
            g_string_append(line, kept);
        if (line->len == 0 || (rest && !g_str_equal(kept, piece)))
            continue;
        parse_line(&parser, first, line->str, !rest);
        g_string_truncate(line, 0);
    }
    g_hash_table_destroy(parser.unfinished);
    return parser.entries;
}

void entry_rewrite(struct entry *entry, enum entry_kind kind, char *text)
{
    g_free(entry->text);
    entry->kind = kind;
    entry->text = text;
}

const char *entry_argument(const struct entry *entry, unsigned index)
{
    return entry->arguments && index < g_strv_length(entry->arguments) ? entry->arguments[index]
                                                                       : "";
}

bool entry_is_call(const struct entry *entry, const char *const *names)
{
    return entry->kind == ENTRY_CALL && g_strv_contains(names, entry->text);
}

bool entry_is_clone(const struct entry *entry)
{
    return entry_is_call(entry, NAMES("clone", "clone3", "fork", "vfork"));
}

bool entry_mentions(const struct entry *entry, const char *text)
{
    for (char **argument = entry->arguments; argument && *argument; argument++)
        if (strstr(*argument, text))
            return true;
    return false;
}

gint64 log_number(const char *text)
{
    return text && g_ascii_isdigit(*text) ? g_ascii_strtoll(text, NULL, 0) : -1;
}

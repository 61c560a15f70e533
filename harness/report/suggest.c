#include "report/suggest.h"
#include "base/signals.h"
#include "report/describe.h"

#include <string.h>

static GArray *printable_rows_after_signal(const GArray *timeline)
{
    GArray *rows = timeline_new();

    for (size_t i = 0; i < timeline->len; i++) {
        const struct row *row = &g_array_index(timeline, struct row, i);

        if (rows->len > 0 || g_str_has_suffix(row->text, " arrives")) {
            struct row safe = {printable(row->lane), printable(row->text), .role = row->role};

            g_array_append_val(rows, safe);
        }
    }
    return rows;
}

/* The calls that any loop makes to learn of a signal say nothing of the reaction. */
static char *option_for(const char *text)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?:writev?\\(std(?:out|err), \".*?(?<!\\\\)(?<output>[A-Za-z]{2,}(?: "
                    "[A-Za-z]+)+|[A-Za-z]{2,}(?![^\"]*[A-Za-z] [A-Za-z]))|exits with "
                    "status (?<exit>\\d+)|"
                    "(?<call>open(?:at)?)\\((?<path>.+)\\) = |"
                    "(?<call>unlink|unlinkat|rename|renameat2?|fsync|execve|clone|kill|sendto|"
                    "sendmsg|connect)\\()",
                    G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int number = 0;

    if (g_str_has_prefix(text, "killed by ") &&
        parse_signal(text + strlen("killed by "), &number, NULL))
        return g_strdup_printf("--expect-exit %d", 128 + number);
    if (!g_regex_match(pattern, text, 0, &match))
        return NULL;

    g_autofree char *output = g_match_info_fetch_named(match, "output");
    g_autofree char *status = g_match_info_fetch_named(match, "exit");
    g_autofree char *path = g_match_info_fetch_named(match, "path");
    g_autofree char *call = g_match_info_fetch_named(match, "call");
    bool prints = output && *output;

    if (status && *status)
        return g_strconcat("--expect-exit ", status, NULL);

    g_autofree char *value =
        prints ? g_strdup(output) : g_strconcat(call, path && *path ? ":" : NULL, path, NULL);
    g_autofree char *quoted = g_shell_quote(value);

    return g_strconcat(prints ? "--expect-output " : "--expect-syscall ", quoted, NULL);
}

void suggest_show_reaction(FILE *out, const char *signal, const GArray *timeline)
{
    g_autoptr(GArray) rows = printable_rows_after_signal(timeline);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "One %s, sent while the program sleeps:\n\n", signal);
    describe_timeline(text, rows, NULL, false);
    fputs(text->str, out);
}

GPtrArray *suggest_options(const GArray *timeline)
{
    g_autoptr(GArray) rows = printable_rows_after_signal(timeline);
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < rows->len; i++) {
        g_autofree char *option = option_for(g_array_index(rows, struct row, i).text);

        if (option && !g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL))
            g_ptr_array_add(options, g_steal_pointer(&option));
    }
    return options;
}

char *shell_word(const char *word)
{
    g_autofree char *safe = printable(word);
    GString *out = NULL;

    if (g_regex_match_simple("^[\\w./:,+@%=-]+\\z", word, G_REGEX_RAW, 0) && g_str_is_ascii(word))
        return g_strdup(word);
    if (g_str_equal(safe, word))
        return g_shell_quote(word);
    /* A control character must not reach the terminal, and must still reach the program. */
    out = g_string_new("$'");
    for (const char *at = word; *at; at++) {
        if (g_ascii_isprint(*at) && !strchr("'\\", *at))
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "\\%03o", (unsigned char)*at);
    }
    return g_string_free(g_string_append_c(out, '\''), FALSE);
}

char *shell_words(char **words)
{
    GString *out = g_string_new(NULL);

    for (char **word = words; *word; word++) {
        g_autofree char *quoted = shell_word(*word);

        g_string_append_printf(out, "%s%s", word == words ? "" : " ", quoted);
    }
    return g_string_free(out, FALSE);
}

/* Colours and other escape sequences cut a prompt into pieces. The last that shows will do. */
char *suggest_prompt(const char *line)
{
    g_auto(GStrv) pieces = g_regex_split_simple(
        "\\e\\[[0-?]*[ -/]*[@-~]|\\e\\][^\\a\\e]*|\\e[ -/]*[0-~]|[\\x01-\\x1f\\x7f]", line,
        G_REGEX_RAW, 0);

    for (size_t i = g_strv_length(pieces); i-- > 0;) {
        g_autofree char *safe = printable(pieces[i]);

        if (g_str_equal(safe, pieces[i]) && *g_strstrip(safe))
            return g_shell_quote(pieces[i]);
    }
    return NULL;
}

static G_GNUC_PRINTF(3, 4) void add_client(GStrvBuilder *clients, const char *tool,
                                           const char *format, ...)
{
    g_autofree char *path = g_find_program_in_path(tool);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (path)
        g_strv_builder_add(clients, command);
}

/* socat and nc end well even if no answer comes, so grep looks for one. */
char **suggest_clients(const char *path, const char *host, int port)
{
    static const char *const curls[] = {"curl -sf", "curl -s"};
    g_autoptr(GStrvBuilder) clients = g_strv_builder_new();
    g_autofree char *socket = path ? shell_word(path + (path[0] == '@')) : NULL;
    g_autofree char *bare = path ? NULL : g_strstrip(g_strdelimit(g_strdup(host), "[]", ' '));
    bool has_proxy = g_getenv("http_proxy") || g_getenv("all_proxy") || g_getenv("ALL_PROXY");
    const char *direct = has_proxy ? " --proxy \"\"" : "";
    bool is_abstract = path && path[0] == '@';

    for (size_t i = 0; i < G_N_ELEMENTS(curls); i++) {
        if (path)
            add_client(clients, "curl", "%s%s --%sunix-socket %s http://localhost/", curls[i],
                       direct, is_abstract ? "abstract-" : "", socket);
        else
            add_client(clients, "curl", "%s%s http://%s:%d/", curls[i], direct, host, port);
    }
    if (!path) {
        add_client(clients, "redis-cli", "redis-cli -h %s -p %d ping", bare, port);
        add_client(clients, "socat", "echo hello | socat - TCP:%s:%d | grep -q .", host, port);
        add_client(clients, "nc", "echo hello | nc -N %s %d | grep -q .", bare, port);
    } else if (is_abstract) {
        add_client(clients, "socat", "echo hello | socat - ABSTRACT-CONNECT:%s | grep -q .",
                   socket);
    } else {
        add_client(clients, "redis-cli", "redis-cli -s %s ping", socket);
        add_client(clients, "socat", "echo hello | socat - UNIX-CONNECT:%s | grep -q .", socket);
        add_client(clients, "nc", "echo hello | nc -NU %s | grep -q .", socket);
    }
    return g_strv_builder_end(clients);
}

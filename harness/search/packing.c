/*
 * A comma parts two words, + is a space, and %XX is any byte. An @ and one character stand for a
 * phrase from the table below. Deflate would not do better on a command of a line or two, since
 * writing its bytes as text adds a third. It would also hide the program's name.
 */
#include "search/packing.h"

#include <glib.h>
#include <string.h>

/* Each is a code and then its phrase, in which a comma parts two words and + is a space. */
/* clang-format off */
static const char *const phrases[] = {
    "Hexec,SIGHUP,--signal,HUP", "Iexec,SIGINT,--signal,INT", "Texec,SIGTERM,--signal,TERM",
    "Uexec,SIGUSR1,--signal,USR1", "Sexec,SIG", "Cexec,client", "Lexec,input", "Oexec,timeout",
    "Xexec,child-exit", "E-in-start-up",

    "s,--signal,", "o,--expect-output,", "f,--expect-call,", "y,--expect-syscall,",
    "x,--expect-exit,", "v,--expect-no-survivors", "n,--expect-nothing", "z,--expect-reaped",
    "w,--send-to,children", "g,--send-to,group", "c,--client,", "i,--input,", "k,--key,",
    "K,--key,ctrl-", "R,--resize,", "m,--send,", "r,--reply,", "t,--terminal", "d,--allow-delay,",
    "l,--only,", "b,--before,", "N,--no-isolation", "-,--,", ".,--,./", "=,--,sh,-c,",

    "ucurl+-s", "q+--unix-socket+", "h+http://", "a127.0.0.1", "Alocalhost", "j.sock", "J.conf",
    "Dredis-", "Vserver", "Ppython3", "B/bin/", "Y/usr/", "M/tmp/", "eexec+",

    "0\n", "1'", "2\"", "3$", "4;", "5(", "6)", "7>", "8|", "9&", "_\\",
};
/* clang-format on */

/* As in the table. Nothing else changes yet, so that a phrase can hold a quote. */
static char *join(char **words)
{
    GString *out = g_string_new(NULL);

    for (char **word = words; *word; word++) {
        if (word != words)
            g_string_append_c(out, ',');
        for (const char *at = *word; *at; at++) {
            if (strchr(",+%", *at))
                g_string_append_printf(out, "%%%02X", *at);
            else
                g_string_append_c(out, *at == ' ' ? '+' : *at);
        }
    }
    return g_string_free(out, FALSE);
}

static const char *longest_phrase(const char *text)
{
    const char *best = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        size_t length = strlen(phrases[i]) - 1;

        if (strncmp(text, &phrases[i][1], length) == 0 && (!best || length >= strlen(best)))
            best = phrases[i];
    }
    return best;
}

char *words_pack(char **words)
{
    g_autofree char *joined = join(words);
    GString *out = g_string_new(NULL);

    for (const char *at = joined; *at;) {
        const char *phrase = longest_phrase(at);

        if (phrase)
            g_string_append_printf(out, "@%c", phrase[0]);
        else if (g_ascii_isalnum(*at) || strchr(",+%-_./:=", *at))
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "%%%02X", (unsigned char)*at);
        at += phrase ? strlen(phrase + 1) : 1;
    }
    return g_string_free(out, FALSE);
}

static const char *phrase_of(char code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (phrases[i][0] == code)
            return phrases[i] + 1;
    return NULL;
}

char **words_unpack(const char *text)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    g_auto(GStrv) words = NULL;

    for (const char *at = text; *at; at++) {
        if (*at != '@')
            g_string_append_c(joined, *at);
        else if (phrase_of(*++at))
            g_string_append(joined, phrase_of(*at));
        else
            return NULL;
    }
    words = g_strsplit(g_strdelimit(joined->str, "+", ' '), ",", -1);
    for (char **word = words; *word; word++) {
        char *plain = g_uri_unescape_string(*word, NULL);

        if (!plain)
            return NULL;
        g_free(*word);
        *word = plain;
    }
    return g_steal_pointer(&words);
}

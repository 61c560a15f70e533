/* A command's words as short text that needs no quoting in a shell. */
#ifndef WAKECHECK_SEARCH_PACKING_H
#define WAKECHECK_SEARCH_PACKING_H

char *words_pack(char **words);
/* NULL if the text is damaged. */
char **words_unpack(const char *text);

#endif

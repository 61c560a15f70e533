/* What the fuzz targets share. Each NAME_fuzz.c is one program. */
#ifndef WAKECHECK_TESTS_FUZZ_H
#define WAKECHECK_TESTS_FUZZ_H

#include "base/json.h"

/* libFuzzer calls these, */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
/* and supplies this. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Gives the path of a temporary file that now holds the input. `name` must be the same each time.
 */
const char *input_file(const char *name, const uint8_t *data, size_t size);

/* Aborts unless the text is UTF-8 that a terminal would only print. */
void require_printable(const char *text);

/* Makes every report of the document, and checks each. */
void report_every_way(const struct document *document);

#endif

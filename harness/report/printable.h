/* Text from a subject must stay text: in a terminal, in XML and in line-based formats. */
#ifndef WAKECHECK_REPORT_PRINTABLE_H
#define WAKECHECK_REPORT_PRINTABLE_H

#include "base/result.h"

/* Valid UTF-8 on one line: whatever a terminal would act on is spelled as an escape. */
char *printable(const char *text);

/* The same, but line breaks stay. */
char *printable_lines(const char *text);

/* A deep copy in which every string is printable. Only a "reason" keeps its line breaks. */
struct document *printable_document(const struct document *document);

#endif

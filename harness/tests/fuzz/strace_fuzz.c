/* Any bytes are a log, and its normal form is printable. */
#include "tests/fuzz/fuzz.h"
#include "trace/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) entries = log_parse((const char *)data, size);
    g_autofree char *text = normalise(entries);

    require_printable(text);
    return 0;
}

/* Makes the data that the page's script draws. page/elements.js gives the types. */
#ifndef WAKECHECK_REPORT_PICTURE_H
#define WAKECHECK_REPORT_PICTURE_H

#include "base/json.h"

json_t *picture_of(const struct document *document);

#endif

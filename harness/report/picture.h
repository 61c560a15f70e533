/* What the page's script draws. page/elements.js gives the types. */
#ifndef WAKECHECK_REPORT_PICTURE_H
#define WAKECHECK_REPORT_PICTURE_H

#include <jansson.h>

json_t *picture_of(json_t *document);

#endif

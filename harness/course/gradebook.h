/* The views of a batch's grades. Each appends a whole report to `out`. */
#ifndef WAKECHECK_COURSE_GRADEBOOK_H
#define WAKECHECK_COURSE_GRADEBOOK_H

#include "course/grade.h"

typedef void gradebook_view(GString *out, const GPtrArray *grades);

gradebook_view gradebook_text;
gradebook_view gradebook_csv;
gradebook_view gradebook_gradescope; /* of the first grade */

/* One line for each test of a grade. */
void gradebook_tests(GString *out, const struct grade *grade);

/* The grades as a document of results, with a submission for a loop and a test for a scenario. */
struct document *gradebook_document(const GPtrArray *grades);

#endif

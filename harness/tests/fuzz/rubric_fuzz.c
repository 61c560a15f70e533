/* A rubric is refused with a reason, or else is as rubric.h promises. */
#include "course/course.h"
#include "tests/fuzz/fuzz.h"

#include <sanitizer/lsan_interface.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(input_file(RUBRIC_FILE, data, size));
    g_autoptr(GError) error = NULL;

    __lsan_disable(); /* labs last as long as the process */
    const struct lab *lab = lab_read(folder, &error);
    __lsan_enable();

    g_assert_true(!lab != !error);
    for (guint i = 0; lab && i < lab->tests->len; i++) {
        const struct test *test = lab->tests->pdata[i];

        g_assert_true(test->points >= 0 && test->points <= lab->points);
        g_assert_true(!test->check[0] != !test->answer[0] && test->needs != test);
    }
    return 0;
}

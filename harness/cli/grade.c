#include "cli/catalogue.h"
#include "cli/cli.h"
#include "cli/explore.h"
#include "course/course.h"
#include "course/sandbox.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT_NAMES "text, csv, gradescope"

static gradebook_view *view = gradebook_text;

static gboolean parse_format(const char *name, const char *text, void *unused, GError **error)
{
    (void)unused;
    view = g_ascii_strcasecmp(text, "text") == 0         ? gradebook_text
           : g_ascii_strcasecmp(text, "csv") == 0        ? gradebook_csv
           : g_ascii_strcasecmp(text, "gradescope") == 0 ? gradebook_gradescope
                                                         : NULL;
    return view || bad_input(error, "%s needs one of " FORMAT_NAMES ", not '%s'", name, text);
}

static void show_progress(size_t done, size_t count)
{
    fprintf(stderr, ERASE_LINE "%zu of %zu graded", done, count);
}

static void print(const GPtrArray *grades)
{
    g_autoptr(GString) out = g_string_new(NULL);

    view(out, grades);
    fputs(out->str, stdout);
}

static int grade(const struct batch *batch, const char *page)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) grades = batch_grade(batch, &error);
    size_t withheld = 0;

    if (batch->progress)
        fputs(ERASE_LINE, stderr);
    if (!grades) {
        /* Gradescope shows a student nothing but this file. */
        grades = g_ptr_array_new_with_free_func((GDestroyNotify)grade_free);
        g_ptr_array_add(grades, grade_withheld(batch->lab, error->message));
        if (view == gradebook_gradescope)
            print(grades);
        cli_warn("nothing was graded: %s", error->message);
        return error->domain == WAKECHECK_ERROR ? error->code : STATUS_FAULT;
    }
    print(grades);

    g_autoptr(Document) document = page ? gradebook_document(grades) : NULL;
    if (page && !html_write(page, batch->lab->title, document, &error))
        return cli_fail(error);
    for (guint i = 0; i < grades->len; i++)
        withheld += ((struct grade *)grades->pdata[i])->withheld != NULL;
    if (withheld > 0)
        cli_warn("%zu of %u could not be graded", withheld, grades->len);
    return withheld > 0 ? STATUS_INCOMPLETE : STATUS_PASS;
}

static int be_checker(int argc, char **argv)
{
    sandbox_become_checker();
    return (g_str_equal(argv[0], "exec") ? command_exec : command_run)(argc, argv);
}

int command_grade(int argc, char **argv)
{
    catalogue_allows_untimed = true;
    if (argc > 2 && g_str_equal(argv[1], CHECKER_WORD))
        return be_checker(argc - 2, argv + 2);

    struct batch batch = {.home = home_path(""), .workers = (int)g_get_num_processors()};
    g_autofree char *page = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_CALLBACK, parse_format, "The report: " FORMAT_NAMES,
         "FORMAT"},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &page, "Also draw the grades as one web page",
         "FILE"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &batch.workers,
         "Submissions at a time (default: one for each CPU)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = cli_options(
        "LAB SUBMISSION...",
        "Build and check each submission in a sandbox, and score it by the lab's rubric.\n\n"
        "LAB is a bundled lab's number or name, or a folder with your own rubric.ini.\n"
        "SUBMISSION is a source file, or a folder that holds one.\n"
        "The exit status is 0 if all were graded, whatever their scores, and 3 if some were not.",
        entries);
    struct stat status;

    if (!cli_parse(context, &argc, &argv, &error))
        return cli_fail(error);
    if (argc < 3)
        return cli_refuse("grade needs a lab and a submission; see `wakecheck grade --help`");
    if (batch.workers < 1)
        return cli_refuse("--jobs needs a number above 0");
    if (view == gradebook_gradescope && argc > 3)
        return cli_refuse("Gradescope's format holds one submission");
    for (int i = 2; i < argc; i++)
        if (lstat(argv[i], &status) < 0)
            return cli_refuse("cannot read %s: %s", argv[i], g_strerror(errno));
    batch.lab = lab_find(home_path("labs"), argv[1], &error);
    if (!batch.lab || (page && !html_check_path(page, &error)))
        return cli_fail(error);
    if (geteuid() != 0 && argc > 3)
        cli_warn("these submissions run under your user id; run as root to isolate them");
    batch.submissions = argv + 2;
    batch.progress = cli_terminal(STDERR_FILENO) ? show_progress : NULL;
    return grade(&batch, page);
}

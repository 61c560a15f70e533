#include "course/batch.h"
#include "course/apart.h"
#include "course/files.h"
#include "course/marking.h"
#include "course/supervise.h"
#include "report/printable.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FOLDER_DEPTH = 4,
    ATTEMPTS = 2, /* a fault of the machine may pass */
    PROGRESS_MICROSECONDS = 20000
};

/* Shared by the workers. */
struct board {
    atomic_size_t next, done;
};

struct grader {
    const struct batch *batch;
    size_t count;
    char *scratch; /* holds the toolkit, the workspaces, and the grades so far */
    char *grades;
    struct sandbox sandbox;
    struct board *board;
};

static const char *extension(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot ? dot : "";
}

/* Adds the files named as the lab's to `named`, and others of its type to `like`. */
static void gather(const char *folder, const char *file, int depth, GPtrArray *named,
                   GPtrArray *like)
{
    g_autoptr(GPtrArray) paths = folder_list(folder);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const char *name = strrchr(path, '/') + 1;

        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (depth > 0 && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                gather(path, file, depth - 1, named, like);
        } else if (g_ascii_strcasecmp(name, file) == 0) {
            g_ptr_array_add(named, g_strdup(path));
        } else if (g_ascii_strcasecmp(extension(name), extension(file)) == 0) {
            g_ptr_array_add(like, g_strdup(path));
        }
    }
}

static char *find_source(const struct lab *lab, const char *submission, GError **error)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) like = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *given = g_canonicalize_filename(submission, NULL);

    if (g_file_test(given, G_FILE_TEST_IS_DIR) && !g_file_test(given, G_FILE_TEST_IS_SYMLINK))
        gather(submission, lab->file, FOLDER_DEPTH, named, like);
    else
        g_ptr_array_add(named,
                        g_strdup(g_file_test(given, G_FILE_TEST_IS_DIR) ? given : submission));

    const GPtrArray *found = named->len > 0 ? named : like;
    if (access(submission, R_OK) < 0)
        (void)course_fault(error, "cannot read it: %s", g_strerror(errno));
    else if (found->len != 1)
        (void)course_refuse(error, "it holds %s %s", named->len ? "more than one" : "no",
                            lab->file);
    else if (g_file_test(found->pdata[0], G_FILE_TEST_IS_SYMLINK))
        (void)course_fault(error, "it is a symbolic link, which could lead to another's work");
    else
        return g_strdup(found->pdata[0]);
    return NULL;
}

/* A fresh copy of the lab, which only this sandbox's user can enter. */
static bool make_workspace(const struct lab *lab, const struct sandbox *sandbox,
                           const GString *source, GError **error)
{
    g_autofree char *path = g_build_filename(sandbox->folder, lab->file, NULL);

    folder_remove(sandbox->workspace);
    if (mkdir(sandbox->workspace, sandbox->user ? 0750 : 0700) < 0 ||
        (sandbox->user && chown(sandbox->workspace, 0, sandbox->user) < 0))
        return course_fault(error, "cannot make a workspace: %s", g_strerror(errno));
    return lab_copy(lab, sandbox->workspace, error) &&
           (!source || file_write(path, source->str, source->len, error));
}

static json_t *grade_one(const struct grader *grader, const char *submission)
{
    const struct lab *lab = grader->batch->lab;
    g_autoptr(GError) error = NULL;
    g_autofree char *path = find_source(lab, submission, &error);
    g_autoptr(GString) source = path ? file_read_text(path, &error) : NULL;
    json_t *grade = NULL;

    if (error && error->code == STATUS_BAD_INPUT)
        return mark_refused(lab, error->message, NULL);
    for (int attempt = 0; source && !grade && attempt < ATTEMPTS; attempt++) {
        g_clear_error(&error);
        if (make_workspace(lab, &grader->sandbox, source, &error))
            grade = mark_folder(lab, &grader->sandbox, &error);
    }
    if (grade)
        json_object_set_new(grade, "path", json_string(path));
    return error ? mark_withheld(error->message) : grade;
}

static char *grade_path(const struct grader *grader, size_t index)
{
    return g_strdup_printf("%s/%zu.json", grader->grades, index);
}

/* The paths last as long as the process. */
static bool settle_in(struct grader *grader, int place, GError **error)
{
    struct sandbox *sandbox = &grader->sandbox;
    g_autofree char *workspace = g_strdup_printf("%s/%04d", grader->scratch, place);
    g_autofree char *folder = g_build_filename(workspace, grader->batch->lab->name, NULL);

    sandbox->workspace = g_intern_string(workspace);
    sandbox->folder = g_intern_string(folder);
    return geteuid() != 0 || sandbox_claim_user(&sandbox->user, error);
}

static _Noreturn void work(struct grader *grader, int place)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!settle_in(grader, place, NULL))
        _exit(STATUS_FAULT);
    for (size_t i; !supervise_interrupted() && (i = grader->board->next++) < grader->count;) {
        json_auto_t *grade = grade_one(grader, grader->batch->submissions[i]);
        g_autofree char *path = grade_path(grader, i);

        json_dump_file(grade, path, JSON_COMPACT);
        grader->board->done++;
    }
    _exit(0);
}

static void run_workers(struct grader *grader)
{
    g_autoptr(GArray) workers = g_array_new(FALSE, FALSE, sizeof(pid_t));

    for (int place = 1; place <= grader->batch->workers && (size_t)place <= grader->count;
         place++) {
        pid_t worker = fork();

        if (worker == 0)
            work(grader, place);
        if (worker > 0)
            g_array_append_val(workers, worker);
    }
    while (workers->len > 0) {
        pid_t worker = g_array_index(workers, pid_t, 0);

        for (guint i = 0; supervise_interrupted() && i < workers->len; i++)
            kill(g_array_index(workers, pid_t, i), SIGTERM);
        if (waitpid(worker, NULL, WNOHANG) != 0)
            g_array_remove_index(workers, 0);
        else
            g_usleep(PROGRESS_MICROSECONDS);
        if (grader->batch->progress)
            grader->batch->progress(grader->board->done, grader->count);
    }
}

/* Where the kernel cannot hide files, their permissions have to. */
static bool check_privacy(const struct grader *grader, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *answers = g_build_filename(grader->batch->lab->folder, "answers", NULL);
    struct ending ending;

    if (!grader->sandbox.user || sandbox_hides_files())
        return true;
    g_strv_builder_add_many(builder, "/bin/sh", "-c",
                            "for path; do [ ! -r \"$path\" ] || exec echo \"$path\"; done", "sh",
                            answers, NULL);
    for (size_t i = 0; grader->count > 1 && i < grader->count; i++) {
        g_autofree char *path = g_canonicalize_filename(grader->batch->submissions[i], NULL);

        g_strv_builder_add(builder, path);
    }

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    bool hidden = supervise(&grader->sandbox, STAGE_BUILD, (const char **)argv, &ending, error) &&
                  (ending.out->len == 0 ||
                   course_refuse(error,
                                 "this kernel has no Landlock, so a submission could read %s; run "
                                 "`chmod 700` on a folder above it",
                                 g_strchomp(ending.out->str)));
    ending_clear(&ending);
    return hidden;
}

/* Gives the CPU time to allow on this machine. */
static json_t *try_machine(void *data, GError **error)
{
    struct grader *grader = data;
    const struct lab *lab = grader->batch->lab;

    return settle_in(grader, 0, error) && make_workspace(lab, &grader->sandbox, NULL, error) &&
                   mark_control(lab, &grader->sandbox, error) && check_privacy(grader, error)
               ? json_real(grader->sandbox.cpu_seconds)
               : NULL;
}

static bool prepare(struct grader *grader, GError **error)
{
    g_autofree char *toolkit = g_build_filename(grader->scratch, "toolkit", NULL);
    g_autofree char *program = g_build_filename(toolkit, "wakecheck", NULL);
    g_autofree char *home = g_build_filename(toolkit, "lib/wakecheck", NULL);

    grader->sandbox =
        (struct sandbox){.program = g_intern_string(program), .home = g_intern_string(home)};
    if (grader->board == MAP_FAILED || mkdir(grader->grades, 0700) < 0 ||
        (geteuid() == 0 && chmod(grader->scratch, 0711) < 0))
        return course_fault(error, "cannot prepare %s: %s", grader->scratch, g_strerror(errno));
    /* A copy, because the sandbox's user may be unable to reach the place where we are installed.
     */
    json_auto_t *seconds = toolkit_copy(grader->batch->home, toolkit, error)
                               ? apart(try_machine, grader, error)
                               : NULL;
    grader->sandbox.cpu_seconds = json_real_value(seconds);
    return seconds;
}

static json_t *collect(const struct grader *grader)
{
    json_t *grades = json_array();

    for (size_t i = 0; i < grader->count; i++) {
        g_autofree char *path = grade_path(grader, i);
        g_autofree char *name = printable(grader->batch->submissions[i]);
        json_t *grade = json_load_file(path, 0, NULL);

        if (!grade)
            grade = mark_withheld("its worker failed; the machine may be out of memory or disk");
        json_object_set_new(grade, "submission", json_string(name));
        json_array_append_new(grades, grade);
    }
    return grades;
}

json_t *batch_grade(const struct batch *batch, GError **error)
{
    struct grader grader = {batch, .count = g_strv_length(batch->submissions)};
    json_t *grades = NULL;

    supervise_catch_interruptions();
    grader.scratch = g_dir_make_tmp("wakecheck-grade-XXXXXX", error);
    if (!grader.scratch)
        return NULL;
    grader.grades = g_build_filename(grader.scratch, "grades", NULL);
    grader.board =
        mmap(NULL, sizeof *grader.board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    mode_t mask = umask(022);
    if (prepare(&grader, error)) {
        run_workers(&grader);
        if (!supervise_interrupted() || course_fault(error, "interrupted"))
            grades = collect(&grader);
    }
    umask(mask);
    munmap(grader.board, sizeof *grader.board);
    folder_remove(grader.scratch);
    g_free(grader.scratch);
    g_free(grader.grades);
    return grades;
}

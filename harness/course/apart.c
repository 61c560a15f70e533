#include "course/apart.h"
#include "course/files.h"
#include "report/document.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void answer(task *work, void *data, int file)
{
    GError *error = NULL;

    prctl(PR_SET_PDEATHSIG, SIGTERM);

    json_t *value = work(data, &error);
    json_dumpfd(value ? json_pack("{so}", "value", value)
                      : json_pack("{si ss}", "status",
                                  error->domain == WAKECHECK_ERROR ? error->code : STATUS_FAULT,
                                  "message", g_utf8_make_valid(error->message, -1)),
                file, JSON_COMPACT);
    _exit(0);
}

json_t *apart(task *work, void *data, GError **error)
{
    int file = memfd_create("answer", MFD_CLOEXEC);
    pid_t child = file >= 0 ? fork() : -1;

    if (child == 0)
        answer(work, data, file);
    /* What interrupts us is meant for the child too. */
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        kill(child, SIGTERM);

    json_auto_t *reply = lseek(file, 0, SEEK_SET) == 0 ? json_loadfd(file, 0, NULL) : NULL;
    if (file >= 0)
        close(file);
    if (!reply)
        (void)course_fault(error, "a helper process failed; the machine may be out of memory");
    else if (!json_object_get(reply, "value"))
        g_set_error_literal(error, WAKECHECK_ERROR, (int)field_number(reply, "status"),
                            field_text(reply, "message"));
    return json_incref(json_object_get(reply, "value"));
}

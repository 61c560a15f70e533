/* The program around the mailbox. A second thread posts once for each SIGHUP. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "../lab.h"
#include "mailbox.h"

static pthread_t loop_thread;
static int client;
static atomic_bool mail_is_late;

/* In the mode "busy", the client has more to say for as long as the mail is not read. */
void serve_client(void)
{
    eventfd_t count;

    if (!mail_is_late)
        insist(eventfd_read(client, &count) == 0, "the client is not ready");
}

static void post(void)
{
    mail_is_late = mode_is("busy");
    if (mode_is("busy") || mode_is("client"))
        eventfd_write(client, 1);
    mailbox_post();
}

static void note_reaction(void)
{
    insist(pthread_equal(pthread_self(), loop_thread), "react is on the wrong thread");
    mail_is_late = false;
}

int main(void)
{
    loop_thread = pthread_self();
    after_reacting = note_reaction;
    client = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    mailbox_open(client);
    on_each_hangup(post);
    mailbox_run();
    insist(false, "mailbox_run returned");
}

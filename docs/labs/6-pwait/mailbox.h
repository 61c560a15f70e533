#ifndef MAILBOX_H
#define MAILBOX_H

/* Yours. Called once, on the loop thread, before any other thread exists. */
void mailbox_open(int client);
/* Yours. From another thread: the loop thread must call react() after this. Posts may merge. */
void mailbox_post(void);
/* Yours. The loop, for ever. It also calls serve_client() while `client` is readable. */
void mailbox_run(void);

/* Given. */
void serve_client(void);

#endif

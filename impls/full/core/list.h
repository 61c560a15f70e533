/* Circular intrusive lists. A link that is in no list points at itself, as an empty head does. */
#ifndef WAKELOOP_LIST_H
#define WAKELOOP_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct link {
    struct link *next;
    struct link *previous;
};

#define CONTAINER_OF(link, type, field) ((type *)((char *)(link)-offsetof(type, field)))

static inline void list_init(struct link *link)
{
    link->next = link;
    link->previous = link;
}

static inline bool list_is_empty(const struct link *head)
{
    return head->next == head;
}

static inline void list_append(struct link *head, struct link *link)
{
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

static inline void list_remove(struct link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

#endif

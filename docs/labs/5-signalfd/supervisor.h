/* The given main calls these three, in this order. */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

/* First, while the process has one thread and no children. */
void prepare(void);
/* In each new child, between fork and the worker's own code. */
void enter_child(void);
/* Last, and for ever: calls react() for SIGHUP, and reaps each child that exits. */
void serve(void);

#endif

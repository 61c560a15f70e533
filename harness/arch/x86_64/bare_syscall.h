/* A system call from the caller's own instruction. Needs no library, and leaves errno alone. */
#ifndef WAKECHECK_BARE_SYSCALL_H
#define WAKECHECK_BARE_SYSCALL_H

static inline long bare_syscall(long number, long a, long b, long c, long d)
{
    register long fourth __asm__("r10") = d;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

#endif

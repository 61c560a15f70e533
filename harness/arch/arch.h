/* All that the rest of the harness knows of the processor. */
#ifndef WAKECHECK_CPU_H
#define WAKECHECK_CPU_H

#include "memory/memory.h"

#include <sys/user.h>

enum {
    CPU_RED_ZONE = 128,
    CPU_WIDEST_STORE = 64,
    CPU_LARGEST_FRAME = 16384, /* of a signal */
    CPU_CALL_ARGUMENTS = 6,
    CPU_UNWIND_REGISTERS = 17,
};

/* The registers of one stopped thread. */
struct cpu {
    pid_t tid;
    struct user_regs_struct registers;
    bool changed;
    uint8_t *vectors; /* an XSAVE area, fetched when an instruction first needs it */
    bool vectors_loaded;
};

/* A system call, made or about to be. */
struct call {
    long number;
    uint64_t arguments[CPU_CALL_ARGUMENTS];
    long result;
};

/* Load after each stop, and store before each resume. */
void cpu_load(struct cpu *cpu);
void cpu_store(struct cpu *cpu);
/* The vector registers stay with us across plain syscalls, and go back before anything else. */
void cpu_return_vectors(struct cpu *cpu);
void cpu_clear(struct cpu *cpu);
void cpu_restore(struct cpu *cpu, const struct user_regs_struct *registers);

static inline uint64_t cpu_pc(const struct cpu *cpu)
{
    return cpu->registers.rip;
}

static inline uint64_t cpu_sp(const struct cpu *cpu)
{
    return cpu->registers.rsp;
}

static inline uint64_t cpu_thread_pointer(const struct cpu *cpu)
{
    return cpu->registers.fs_base;
}

/* What the function or call that just ended gave back. */
static inline long cpu_result(const struct cpu *cpu)
{
    return (long)cpu->registers.rax;
}

/* The call at a syscall instruction, or, if `entered`, at a syscall-entry stop. */
struct call cpu_call(const struct cpu *cpu, bool entered);
void cpu_set_call(struct cpu *cpu, const struct call *call, bool entered);
/* Leaves the thread just past the syscall instruction at `pc`, as if `call` had returned. */
void cpu_finish_call(struct cpu *cpu, uint64_t pc, const struct call *call);
/* Has the kernel apply its restart rules to `call` when it next delivers a signal. */
void cpu_allow_restart(struct cpu *cpu, const struct call *call);
/* The syscall instruction that the thread has just passed. */
uint64_t cpu_call_pc(const struct cpu *cpu);
void cpu_jump(struct cpu *cpu, uint64_t pc);

/* What the kernel pushed for a handler that is about to start. */
struct signal_frame {
    struct range whole;
    struct range context; /* the interrupted registers */
    uint64_t info;        /* filled only for SA_SIGINFO */
    uint64_t lowest_sp;   /* the handler has been left once sp is outside these */
    uint64_t highest_sp;
};

struct signal_frame cpu_signal_frame(const struct cpu *cpu, struct memory *memory);

/* In DWARF's numbering. */
void cpu_unwind_registers(const struct cpu *cpu, uint64_t values[CPU_UNWIND_REGISTERS]);

/* Each bit of the result depends on all the bits of the value. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30 ^ 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* Equal for two states of a thread that cannot be told apart. */
uint64_t cpu_fingerprint(const struct cpu *cpu);

enum effect_flag {
    EFFECT_FENCE = 1,    /* drains the store buffer */
    EFFECT_TRANSFER = 2, /* a call or an unconditional jump */
    EFFECT_RETURN = 4,
    EFFECT_OPAQUE = 16, /* declined, and its accesses are not known */
    EFFECT_PAUSE = 8,   /* a hint that the thread is waiting for another */
};

/* What one instruction did. */
struct effect {
    struct range read, write;
    unsigned flags;
    uint8_t before[CPU_WIDEST_STORE]; /* the bytes stored over; a wider store is a fence */
    uint8_t after[CPU_WIDEST_STORE];
};

enum step_outcome {
    CPU_DONE,
    CPU_AT_SYSCALL, /* nothing was done */
    CPU_DECLINED,   /* nothing was done: it faults, or is too rare. Single-step it */
    CPU_FOREIGN,    /* nothing was done: a 32-bit system call */
};

/* Executes the next instruction on the cached registers and memory, without waking the thread. */
enum step_outcome cpu_step(struct cpu *cpu, struct memory *memory, struct effect *effect);

/* Frees all decoded instructions. */
void cpu_forget_code(void);

#endif

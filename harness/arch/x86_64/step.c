/*
 * One instruction, executed in the harness. A single step under ptrace costs hundreds of times as
 * much, and does not say what memory was touched. tests/cpu_test.c holds the two in lockstep.
 */
#include "arch/x86_64/decode.h"
#include "arch/x86_64/host.h"

#include <string.h>

enum {
    FLAG_DIRECTION = 0x400,
    SLOW_STRING = 512, /* longer strings move up to a page a step, as fast-string hardware may */
};

struct machine {
    struct user_regs_struct *registers;
    struct memory *memory;
    const struct instruction *instruction;
    struct effect *effect;
};

static unsigned long long *named(const struct machine *machine, uint8_t offset)
{
    return (unsigned long long *)machine->registers + offset / sizeof(uint64_t);
}

static inline uint64_t operand_address(const struct machine *machine)
{
    const struct instruction *instruction = machine->instruction;
    uint64_t address = instruction->value;

    if (instruction->base != NO_REGISTER)
        address += *named(machine, instruction->base);
    if (instruction->index != NO_REGISTER)
        address += *named(machine, instruction->index) * instruction->scale;
    return instruction->thread_local ? address + machine->registers->fs_base : address;
}

static bool load(const struct machine *machine, uint64_t address, void *bytes, size_t size)
{
    machine->effect->read = (struct range){address, size};
    return memory_read(machine->memory, address, bytes, size);
}

static bool store(const struct machine *machine, uint64_t address, const void *bytes, size_t size)
{
    struct effect *effect = machine->effect;

    effect->write = (struct range){address, size};
    if (size > CPU_WIDEST_STORE)
        effect->flags |= EFFECT_FENCE;
    else if (memory_read(machine->memory, address, effect->before, size))
        memcpy(effect->after, bytes, size);
    return memory_write(machine->memory, address, bytes, size);
}

static bool source(const struct machine *machine, uint64_t *value)
{
    const struct instruction *instruction = machine->instruction;

    if (instruction->size)
        return load(machine, operand_address(machine), value, sizeof *value);
    *value = instruction->operand == NO_REGISTER ? instruction->value
                                                 : *named(machine, instruction->operand);
    return true;
}

static bool push(const struct machine *machine, uint64_t value)
{
    if (!store(machine, machine->registers->rsp - sizeof value, &value, sizeof value))
        return false;
    machine->registers->rsp -= sizeof value;
    return true;
}

static bool pop(const struct machine *machine, uint64_t from, unsigned long long *target)
{
    uint64_t value = 0;

    if (!load(machine, from, &value, sizeof value))
        return false;
    machine->registers->rsp = from + sizeof value;
    *target = value;
    return true;
}

static bool holds(unsigned condition, uint64_t flags)
{
    unsigned carry = flags & 1;
    unsigned parity = flags >> 2 & 1;
    unsigned zero = flags >> 6 & 1;
    unsigned sign = flags >> 7 & 1;
    unsigned overflow = flags >> 11 & 1;
    unsigned less = sign ^ overflow;
    const unsigned tests[] = {overflow, carry, zero, carry | zero, sign, parity, less, less | zero};

    return tests[condition / 2] != condition % 2;
}

static bool on_host(const struct machine *machine, struct cpu *cpu)
{
    const struct instruction *instruction = machine->instruction;
    uint64_t address = operand_address(machine);
    size_t size = instruction->size;
    bool misaligned = size >= 16 && address % size != 0;
    const void *copy = instruction->copies[misaligned];
    uint8_t *operand = host_operand(misaligned);

    if (!copy)
        return false;
    /* Loaded even for a store, which may be masked; and a fault must come before any change. */
    if (size && !memory_read(machine->memory, address, operand, size))
        return false;
    if (instruction->writes && !memory_write(machine->memory, address, operand, size))
        return false;
    if (!host_execute(cpu, copy, instruction->uses_vectors))
        return false;
    if (instruction->reads)
        machine->effect->read = (struct range){address, size};
    return !instruction->writes || store(machine, address, operand, size);
}

static bool move_string(const struct machine *machine, unsigned long long *next_pc)
{
    struct user_regs_struct *registers = machine->registers;
    const struct instruction *instruction = machine->instruction;
    bool copies = instruction->operation == OPERATION_COPY;
    size_t width = instruction->width;
    size_t count = 1;
    uint8_t bytes[MEMORY_PAGE];

    if (instruction->repeats && registers->rcx == 0)
        return true;
    if (instruction->repeats && registers->rcx > SLOW_STRING &&
        !(copies && registers->rdi - registers->rsi < MEMORY_PAGE))
        count = MIN(registers->rcx - 1, MEMORY_PAGE / width);
    for (size_t i = 0; i < count && !copies; i++)
        memcpy(bytes + i * width, &registers->rax, width);
    if ((registers->eflags & FLAG_DIRECTION) ||
        (copies && !load(machine, registers->rsi, bytes, count * width)) ||
        !store(machine, registers->rdi, bytes, count * width))
        return false;
    registers->rdi += count * width;
    if (copies)
        registers->rsi += count * width;
    if (instruction->repeats) {
        registers->rcx -= count;
        *next_pc = registers->rcx > 0 ? registers->rip : *next_pc;
    }
    return true;
}

static bool execute(const struct machine *machine, struct cpu *cpu, unsigned long long *next_pc)
{
    const struct instruction *instruction = machine->instruction;
    struct user_regs_struct *registers = machine->registers;
    uint64_t value = 0;

    switch (instruction->operation) {
    case OPERATION_NOTHING:
        return true;
    case OPERATION_HOST:
        return on_host(machine, cpu);
    case OPERATION_ADDRESS:
        value = operand_address(machine);
        *named(machine, instruction->operand) = instruction->width == 4 ? (uint32_t)value : value;
        return true;
    case OPERATION_BRANCH:
        if (holds(instruction->condition, registers->eflags))
            *next_pc = instruction->value;
        return true;
    case OPERATION_JUMP:
    case OPERATION_CALL:
        if (!source(machine, &value) ||
            (instruction->operation == OPERATION_CALL && !push(machine, *next_pc)))
            return false;
        *next_pc = value;
        return true;
    case OPERATION_RETURN:
        return instruction->value == 0 && pop(machine, registers->rsp, next_pc);
    case OPERATION_PUSH:
        return source(machine, &value) && push(machine, value);
    case OPERATION_POP:
        return pop(machine, registers->rsp, named(machine, instruction->operand));
    case OPERATION_LEAVE:
        return pop(machine, registers->rbp, &registers->rbp);
    case OPERATION_FILL:
    case OPERATION_COPY:
        return move_string(machine, next_pc);
    default:
        return false;
    }
}

enum step_outcome cpu_step(struct cpu *cpu, struct memory *memory, struct effect *effect)
{
    const struct instruction *instruction = decode(memory, cpu_pc(cpu));
    const struct machine machine = {&cpu->registers, memory, instruction, effect};
    unsigned long long next_pc = cpu_pc(cpu) + instruction->length;

    effect->read.size = 0;
    effect->write.size = 0;
    effect->flags = instruction->flags;
    if (instruction->operation == OPERATION_SYSCALL)
        return CPU_AT_SYSCALL;
    if (instruction->operation == OPERATION_FOREIGN)
        return CPU_FOREIGN;
    if (instruction->operation == OPERATION_DECLINE_PLAIN) {
        effect->read = (struct range){operand_address(&machine), instruction->size};
        effect->write = instruction->writes ? effect->read : effect->write;
        return CPU_DECLINED;
    }
    if (!execute(&machine, cpu, &next_pc)) {
        effect->flags = EFFECT_OPAQUE;
        return CPU_DECLINED;
    }
    cpu_jump(cpu, next_pc);
    return CPU_DONE;
}

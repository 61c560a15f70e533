/*
 * Runs one of the subject's instructions on the harness's own processor, so that no instruction's
 * arithmetic or flags are written out a second time here.
 */
#ifndef WAKECHECK_HOST_H
#define WAKECHECK_HOST_H

#include "arch/arch.h"

#include <Zydis/Zydis.h>

/* Where a copy finds its memory operand: aligned, or not, as the real one was. */
uint8_t *host_operand(bool misaligned);

/* Copies the instruction, pointing its memory operand at host_operand(). NULL if out of room. */
const void *host_copy(const ZydisDecodedInstruction *decoded, const uint8_t *bytes,
                      bool has_operand, bool misaligned);

/*
 * A copy that loads and saves only the registers that its instruction names. It takes and gives
 * the flags as `lahf; seto %al` leaves them.
 */
typedef uint16_t host_stub(struct user_regs_struct *registers, unsigned flags);
/* For an instruction that uses no vectors. NULL if it might fault, or if out of room. */
host_stub *host_make_stub(const ZydisDecodedInstruction *decoded,
                          const ZydisDecodedOperand *operands, const uint8_t *bytes,
                          bool has_operand);

void host_forget_copies(void);

/* Returns false, with the registers untouched, if the instruction faults. */
bool host_execute(struct cpu *cpu, const void *copy, bool uses_vectors);

bool cpu_load_vectors(struct cpu *cpu);

#endif

/* What the files of this folder share. */
#ifndef WAKECHECK_MODULES_H
#define WAKECHECK_MODULES_H

#include "symbols/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

struct symbols {
    Dwfl *dwfl;
    char *runtime;
    unsigned long image;
    char *modules;        /* names and addresses, to see whether a new image is really new */
    bool has_shared_libc; /* otherwise libc is part of the program */
    uint64_t errno_location;
    uint64_t internal_pc; /* the last that symbols_is_libc_internal() accepted */
    bool errno_sought;
    GHashTable *plumbing, *callees; /* by address */
    GHashTable *frames;             /* by pc: its places, with those that were inlined */

    GHashTable *functions; /* arrays of addresses, by name */

    /* For unwinding. */
    Elf *machine;
    int machine_descriptor;
    const struct cpu *cpu;
    struct memory *memory;
};

const char *module_path(Dwfl_Module *module);
bool module_is_libc(Dwfl_Module *module);
/* Whether the name of the section that holds `address` starts with `prefix`. */
bool module_is_in_section(Dwfl_Module *module, Dwarf_Addr address, const char *prefix);

/* The compilation unit that holds `pc`, or NULL. */
Dwarf_Die *module_unit(Dwfl_Module *module, uint64_t pc, Dwarf_Addr *bias);

static inline bool die_is_function(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

#endif

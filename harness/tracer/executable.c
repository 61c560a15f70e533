/* Says what is wrong with a file that cannot be a subject. The kernel would only kill it. */
#include "tracer/tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char truncated[] = "the file is truncated";

static const char *segments_fault(int file, const Elf64_Ehdr *header)
{
    uint64_t size = (uint64_t)lseek(file, 0, SEEK_END);
    Elf64_Phdr segment;

    for (size_t i = 0; i < header->e_phnum; i++) {
        off_t at = (off_t)(header->e_phoff + i * sizeof segment);

        if (pread(file, &segment, sizeof segment, at) != sizeof segment ||
            (segment.p_type == PT_LOAD && segment.p_filesz > 0 &&
             segment.p_offset + segment.p_filesz > size))
            return truncated;
    }
    return NULL;
}

static const char *header_fault(int file)
{
    extern const Elf64_Ehdr own_header __asm__("__ehdr_start"); /* the linker defines it */
    Elf64_Ehdr header = {0};
    ssize_t size = pread(file, &header, sizeof header, 0);

    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL; /* it may be a script */
    if (header.e_ident[EI_CLASS] == ELFCLASS32)
        return "it is a 32-bit program, and only 64-bit ones can be checked";
    if (size != sizeof header)
        return truncated;
    if (header.e_machine != own_header.e_machine)
        return "it is built for another processor";
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return "it is an object file or a core dump, not a program";
    return segments_fault(file, &header);
}

const char *executable_fault(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *fault = NULL;

    if (file < 0)
        return NULL;
    fault = header_fault(file);
    close(file);
    return fault;
}

const char *tracee_image_fault(const struct tracee *tracee)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", tracee->cpu.tid);

    return executable_fault(path);
}

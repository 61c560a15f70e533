/* Which modules a subject has loaded, and where their functions are. */
#include "symbols/modules.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *module_path(Dwfl_Module *module)
{
    return dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
}

bool module_is_libc(Dwfl_Module *module)
{
    static const char *const patterns[] = {"*/libc.so*",    "*/libc-*.so",    "*/ld-*.so*",
                                           "*/libpthread*", "*/libgcc_s.so*", "[vdso*"};

    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], module_path(module)))
            return true;
    return false;
}

/* libc's debug files take longer to read than a whole search, and no report shows their lines. */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *file, const char *link, GElf_Word checksum, char **found)
{
    if (module_is_libc(module))
        return -1;
    return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

struct symbols *symbols_new(const char *runtime)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_debuginfo};
    struct symbols *symbols = g_new0(struct symbols, 1);

    unsetenv("DEBUGINFOD_URLS"); /* or libdw would go to the network */
    symbols->dwfl = dwfl_begin(&callbacks);
    symbols->runtime = runtime ? realpath(runtime, NULL) : NULL;
    symbols->plumbing = g_hash_table_new(NULL, NULL);
    symbols->callees = g_hash_table_new(NULL, NULL);
    symbols->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    symbols->functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    dwfl_end(symbols->dwfl);
    if (symbols->machine) {
        elf_end(symbols->machine);
        close(symbols->machine_descriptor);
    }
    g_hash_table_unref(symbols->plumbing);
    g_hash_table_unref(symbols->callees);
    g_hash_table_unref(symbols->frames);
    g_hash_table_unref(symbols->functions);
    g_free(symbols->modules);
    free(symbols->runtime);
    g_free(symbols);
}

static int add_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                      void *modules)
{
    (void)data, (void)base;
    if (name[0] == '/')
        g_ptr_array_add(modules, module);
    return DWARF_CB_OK;
}

/* Those that are files, which leaves out the vDSO. */
static GPtrArray *all_modules(const struct symbols *symbols)
{
    GPtrArray *modules = g_ptr_array_new();

    dwfl_getmodules(symbols->dwfl, add_module, modules, 0);
    return modules;
}

void symbols_track(struct symbols *symbols, pid_t pid, unsigned long image)
{
    if (symbols->image == image)
        return;
    symbols->image = image;
    dwfl_report_begin(symbols->dwfl);
    dwfl_linux_proc_report(symbols->dwfl, pid);
    dwfl_report_end(symbols->dwfl, NULL, NULL);

    g_autoptr(GPtrArray) modules = all_modules(symbols);
    GString *summary = g_string_new(NULL);
    symbols->has_shared_libc = false;
    for (size_t i = 0; i < modules->len; i++) {
        Dwarf_Addr start = 0;
        const char *path =
            dwfl_module_info(modules->pdata[i], NULL, &start, NULL, NULL, NULL, NULL, NULL);

        g_string_append_printf(summary, "%" G_GINT64_MODIFIER "x%s", start, path);
        symbols->has_shared_libc |= module_is_libc(modules->pdata[i]);
    }
    if (g_strcmp0(summary->str, symbols->modules) != 0) {
        g_hash_table_remove_all(symbols->plumbing);
        g_hash_table_remove_all(symbols->callees);
        g_hash_table_remove_all(symbols->frames);
        g_hash_table_remove_all(symbols->functions);
        symbols->errno_sought = false;
        symbols->internal_pc = 0;
    }
    g_free(symbols->modules);
    symbols->modules = g_string_free(summary, FALSE);
}

/* Not dwfl_module_addrdie(), which needs the .debug_aranges that clang leaves out. */
Dwarf_Die *module_unit(Dwfl_Module *module, uint64_t pc, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;

    do
        unit = dwfl_module_nextcu(module, unit, bias);
    while (unit && dwarf_haspc(unit, pc - *bias) != 1);
    return unit;
}

bool module_is_in_section(Dwfl_Module *module, Dwarf_Addr address, const char *prefix)
{
    Dwarf_Addr bias = 0;
    Elf_Scn *section = dwfl_module_address_section(module, &address, &bias);
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Shdr header;
    size_t names = 0;
    const char *name =
        section && gelf_getshdr(section, &header) && elf_getshdrstrndx(elf, &names) == 0
            ? elf_strptr(elf, names, header.sh_name)
            : NULL;

    return name && g_str_has_prefix(name, prefix);
}

static bool is_plumbing(const struct symbols *symbols, uint64_t pc)
{
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, pc);
    Dwarf_Addr bias = 0;

    if (!module || module_is_libc(module) || g_strcmp0(module_path(module), symbols->runtime) == 0)
        return true;
    /* In a module with lines, code without them is a static libc. */
    if (module_is_in_section(module, pc, ".plt"))
        return true;
    return dwfl_module_getdwarf(module, &bias) && !module_unit(module, pc, &bias);
}

bool symbols_is_plumbing(struct symbols *symbols, uint64_t pc)
{
    void *known = NULL;

    if (!g_hash_table_lookup_extended(symbols->plumbing, GSIZE_TO_POINTER(pc), NULL, &known)) {
        known = GINT_TO_POINTER(is_plumbing(symbols, pc));
        g_hash_table_insert(symbols->plumbing, GSIZE_TO_POINTER(pc), known);
    }
    return known;
}

bool symbols_is_loader(struct symbols *symbols, uint64_t pc)
{
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, pc);

    /* musl's loader is its libc too. */
    return module && g_pattern_match_simple("*/ld-linux*.so*", module_path(module));
}

bool symbols_is_allocator(struct symbols *symbols, uint64_t pc)
{
    Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, pc);

    /* jemalloc, tcmalloc, mimalloc and their like. */
    return module && g_pattern_match_simple("*/lib??malloc*.so*", module_path(module));
}

bool symbols_is_libc_internal(struct symbols *symbols, uint64_t pc)
{
    if (pc != symbols->internal_pc && symbols_is_plumbing(symbols, pc)) {
        Dwfl_Module *module = dwfl_addrmodule(symbols->dwfl, pc);

        if (module && g_strcmp0(dwfl_module_addrname(module, pc), "syscall") != 0)
            symbols->internal_pc = pc;
    }
    return pc == symbols->internal_pc;
}

/* A piece that the compiler has split off starts in mid-function. */
static bool is_fragment(const char *symbol)
{
    return strstr(symbol, ".cold") || strstr(symbol, ".part");
}

/* The compiler's specialised copies count. */
static bool names_function(const char *symbol, const char *function)
{
    const char *rest = g_str_has_prefix(symbol, function) ? symbol + strlen(function) : NULL;

    return rest && (*rest == '\0' || *rest == '@' || (*rest == '.' && !is_fragment(rest)));
}

/* A name as reports give it, such as Server::reload. */
static bool names_method(const char *symbol, const char *function)
{
    g_autofree char *name = strstr(function, "::") ? demangle(symbol) : NULL;

    return name && !is_fragment(symbol) && g_str_equal(name, function);
}

static void find_symbols(Dwfl_Module *module, const char *function, GArray *addresses)
{
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            (names_function(name, function) || names_method(name, function)))
            g_array_append_val(addresses, address);
    }
}

struct function_search {
    const char *function;
    Dwfl_Module *module;
    Dwarf_Addr bias;
    GArray *addresses;
};

/* Zero if it has no code. */
static Dwarf_Addr start_of(Dwarf_Die *code)
{
    Dwarf_Addr start = 0;
    Dwarf_Addr base = 0;
    Dwarf_Addr end = 0;

    if (dwarf_entrypc(code, &start) != 0)
        dwarf_ranges(code, 0, &base, &start, &end);
    return start;
}

static void add_if_named(Dwarf_Die *code, const struct function_search *search)
{
    Dwarf_Addr start = g_strcmp0(dwarf_diename(code), search->function) == 0 ? start_of(code) : 0;
    Dwarf_Addr address = start + search->bias;
    const char *symbol = start ? dwfl_module_addrname(search->module, address) : NULL;

    /* In C++ or Rust the symbol is mangled, and only the debug information has the plain name. */
    if (start && (dwarf_tag(code) == DW_TAG_inlined_subroutine ||
                  (symbol && !is_fragment(symbol) && !names_function(symbol, search->function))))
        g_array_append_val(search->addresses, address);
}

/*
 * Not dwarf_func_inline_instances(), which looks only in the unit that declares the function. In a
 * -dbgsym package, or after link-time optimisation, the copies are in other units.
 */
static void find_instances(Dwarf_Die *parent, const struct function_search *search)
{
    Dwarf_Die child;

    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (die_is_function(&child))
            add_if_named(&child, search);
        find_instances(&child, search);
    }
}

static void find_function(struct symbols *symbols, const char *function, GArray *addresses)
{
    g_autoptr(GPtrArray) modules = all_modules(symbols);

    for (size_t i = 0; i < modules->len; i++) {
        struct function_search search = {function, modules->pdata[i], 0, addresses};
        Dwarf_Die *unit = NULL;

        find_symbols(modules->pdata[i], function, addresses);
        while ((unit = dwfl_module_nextcu(modules->pdata[i], unit, &search.bias)))
            find_instances(unit, &search);
    }
}

const GArray *symbols_find(struct symbols *symbols, const char *function)
{
    GArray *addresses = g_hash_table_lookup(symbols->functions, function);

    if (!addresses) {
        addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        find_function(symbols, function, addresses);
        g_hash_table_insert(symbols->functions, g_strdup(function), addresses);
    }
    return addresses;
}

uint64_t symbols_find_errno_location(struct symbols *symbols)
{
    if (symbols->errno_sought)
        return symbols->errno_location;

    g_autoptr(GPtrArray) modules = all_modules(symbols);
    g_autoptr(GArray) addresses = g_array_new(TRUE, TRUE, sizeof(uint64_t));
    for (size_t i = 0; i < modules->len; i++)
        if (module_is_libc(modules->pdata[i]) == symbols->has_shared_libc)
            find_symbols(modules->pdata[i], "__errno_location", addresses);
    symbols->errno_sought = true;
    symbols->errno_location = g_array_index(addresses, uint64_t, 0);
    return symbols->errno_location;
}

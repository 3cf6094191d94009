#include "server/backtrace.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <glib.h>
#include <unistd.h>

typedef struct source_line {
    const char *file; /* NULL if it is not known. */
    int number;
} source_line;

typedef struct listing {
    GString *text;
    int depth;
} listing;

static Dwfl *open_process(void)
{
    static const Dwfl_Callbacks callbacks = {dwfl_linux_proc_find_elf,
                                             dwfl_build_id_find_debuginfo};
    Dwfl *process = dwfl_begin(&callbacks);
    dwfl_linux_proc_report(process, getpid());
    dwfl_report_end(process, NULL, NULL);
    return process;
}

/* Clang writes no index of addresses, so this asks each unit. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr at, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;
    do
        unit = dwfl_module_nextcu(module, unit, bias);
    while (unit && dwarf_haspc(unit, at - *bias) != 1);
    return unit;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, attribute, &(Dwarf_Attribute){0}), &number);
    return number;
}

static source_line call_site_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    return (source_line){dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL),
                         (int)number_of(inlined, DW_AT_call_line)};
}

static void list_function(listing *out, const char *name, source_line line, const char *module)
{
    g_string_append_printf(out->text, "  #%d %s ", out->depth++, name ? name : "?");
    if (line.file)
        g_string_append_printf(out->text, "at %s:%d\n", line.file, line.number);
    else
        g_string_append_printf(out->text, "in %s\n", module ? module : "?");
}

/* Lists what was inlined at an address, innermost first. Returns the line that called it all. */
static source_line list_inlined(listing *out, Dwarf_Die *unit, Dwarf_Addr at)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, at);
    source_line line = {dwarf_linesrc(row, NULL, NULL)};
    dwarf_lineno(row, &line.number);
    /* The first call goes on to where the innermost was defined, and not to where it was called. */
    g_autofree Dwarf_Die *lexical = NULL;
    g_autofree Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes(unit, at, &lexical) > 0 ? dwarf_getscopes_die(lexical, &scopes) : 0;
    for (int index = 0; index < count; index++) {
        if (dwarf_tag(&scopes[index]) != DW_TAG_inlined_subroutine)
            continue;
        list_function(out, dwarf_diename(&scopes[index]), line, NULL);
        line = call_site_of(unit, &scopes[index]);
    }
    return line;
}

char *backtrace_describe(void *const *frames, int count)
{
    Dwfl *process = open_process();
    listing out = {g_string_new(NULL)};
    for (int index = 0; index < count; index++) {
        /* A return address may be on the next line. */
        Dwarf_Addr at = (uintptr_t)frames[index] - (index > 0);
        Dwfl_Module *module = dwfl_addrmodule(process, at);
        Dwarf_Addr bias;
        Dwarf_Die *unit = find_unit(module, at, &bias);
        source_line line = unit ? list_inlined(&out, unit, at - bias) : (source_line){0};
        const char *function = module ? dwfl_module_addrname(module, at) : NULL;
        list_function(&out, function, line,
                      dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
        if (g_strcmp0(function, "shard_tick") == 0)
            break;
    }
    dwfl_end(process);
    return g_string_free(out.text, FALSE);
}

void backtrace_print(void *const *frames, int count)
{
    g_autofree char *text = backtrace_describe(frames, count);
    g_printerr("%s", text);
}

char *backtrace_name_variable(const void *address)
{
    Dwfl *process = open_process();
    Dwfl_Module *module = dwfl_addrmodule(process, (uintptr_t)address);
    char *name = g_strdup(module ? dwfl_module_addrname(module, (uintptr_t)address) : NULL);
    dwfl_end(process);
    return name;
}

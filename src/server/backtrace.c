/* Names the functions and lines of a stack, from the debugging information of what is loaded. */
#include "server/backtrace.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <unistd.h>

void backtrace_print(void *const *frames, int count)
{
    static const Dwfl_Callbacks callbacks = {dwfl_linux_proc_find_elf,
                                             dwfl_build_id_find_debuginfo};
    Dwfl *process = dwfl_begin(&callbacks);
    dwfl_linux_proc_report(process, getpid());
    dwfl_report_end(process, NULL, NULL);
    for (int index = 0; index < count; index++) {
        /* All but the first are return addresses, which may be on the next line. */
        Dwarf_Addr at = (uintptr_t)frames[index] - (index > 0);
        Dwfl_Module *module = dwfl_addrmodule(process, at);
        const char *function = module ? dwfl_module_addrname(module, at) : NULL;
        int line = 0;
        const char *file =
            dwfl_lineinfo(dwfl_module_getsrc(module, at), NULL, &line, NULL, NULL, NULL);
        if (!file)
            file = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        g_printerr(line ? "  #%d %s at %s:%d\n" : "  #%d %s in %s\n", index,
                   function ? function : "?", file ? file : "?", line);
        if (g_strcmp0(function, "shard_tick") == 0)
            break;
    }
    dwfl_end(process);
}

/* Names the functions, lines and variables of this process, from its debugging information. */
#pragma once

/* A line for each function, inlined ones too, as far out as the shard's tick. The first frame is
   where it stopped, and the rest are return addresses. Free it with g_free. */
char *backtrace_describe(void *const *frames, int count);
/* The same, to standard error. */
void backtrace_print(void *const *frames, int count);

/* The variable that holds this address, or NULL. Free it with g_free. */
char *backtrace_name_variable(const void *address);

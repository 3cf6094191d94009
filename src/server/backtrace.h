/* Names the functions and lines of a stack. */
#pragma once

/* To standard error. */
void backtrace_print(void *const *frames, int count);

/* libuv's handles on the heap, so that their owner can be freed as soon as it has closed them. */
#pragma once

#include <uv.h>

uv_timer_t *timer_new(uv_loop_t *loop, void *data);
/* Runs the callback once, after this long. */
void timer_start_in(uv_timer_t *timer, uv_timer_cb callback, int64_t delay_us);

/* Closes any handle that came from g_new, and frees it at the loop's next turn. Accepts NULL. */
void handle_destroy(void *handle);

#include "platform/thread/timer.h"

#include <glib.h>

uv_timer_t *timer_new(uv_loop_t *loop, void *data)
{
    uv_timer_t *timer = g_new(uv_timer_t, 1);
    uv_timer_init(loop, timer);
    timer->data = data;
    return timer;
}

void timer_start_in(uv_timer_t *timer, uv_timer_cb callback, int64_t delay_us)
{
    uv_update_time(timer->loop);
    /* Never 0, with which libuv would run the timer again before it looks at any socket. */
    uv_timer_start(timer, callback, delay_us > 0 ? (delay_us + 999) / 1000 : 1, 0);
}

static void free_handle(uv_handle_t *handle)
{
    g_free(handle);
}

void handle_destroy(void *handle)
{
    if (handle)
        uv_close(handle, free_handle);
}

#include "server/local/live_recorder.h"

void live_recorder_begin(live_recorder *self, const host_options *options)
{
    if (!self->tape)
        return;
    uv_loop_init(&self->loop);
    self->options = options;
    self->log = host_open_log(options, &self->loop);
    recorder_follow(self->tape, self->log->open(self->log, (log_waker){0}));
}

void live_recorder_update(live_recorder *self)
{
    if (!self->tape)
        return;
    throng_error error;
    uv_run(&self->loop, UV_RUN_NOWAIT);
    if (!recorder_update(self->tape, &error)) {
        g_printerr("throng: %s; recording has stopped\n", error.message);
        live_recorder_end(self);
    }
}

void live_recorder_end(live_recorder *self)
{
    throng_error error;
    if (self->tape && !recorder_close(self->tape, &error))
        g_printerr("throng: %s\n", error.message);
    if (self->log) {
        host_close_log(self->options, self->log);
        uv_run(&self->loop, UV_RUN_DEFAULT);
        uv_loop_close(&self->loop);
    }
    *self = (live_recorder){0};
}

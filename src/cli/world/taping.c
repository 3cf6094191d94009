#include "cli/world/taping.h"

void taping_begin(taping *recording, const local_world *world)
{
    if (!recording->tape)
        return;
    if (world->redis_url) {
        uv_loop_init(&recording->loop);
        recording->redis = redis_log_create(&recording->loop, &world->options.redis);
    }
    log_service *log = recording->redis ? recording->redis : world->log;
    recorder_follow(recording->tape, log->open(log, (log_waker){0}));
}

void taping_update(taping *recording)
{
    throng_error error;
    if (recording->redis)
        uv_run(&recording->loop, UV_RUN_NOWAIT);
    if (recording->tape && !recorder_update(recording->tape, &error)) {
        g_printerr("throng: %s; recording has stopped\n", error.message);
        taping_end(recording);
    }
}

void taping_end(taping *recording)
{
    throng_error error;
    if (recording->tape && !recorder_close(recording->tape, &error))
        g_printerr("throng: %s\n", error.message);
    if (recording->redis) {
        recording->redis->destroy(recording->redis);
        uv_run(&recording->loop, UV_RUN_DEFAULT);
        uv_loop_close(&recording->loop);
    }
    *recording = (taping){0};
}

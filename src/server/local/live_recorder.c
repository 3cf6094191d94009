#include "server/local/live_recorder.h"

#include "base/error.h"
#include "server/release/release.h"

static bool start_tape(live_recorder *self, const loaded_game *game, throng_error *error)
{
    self->tape = recorder_open(self->path, game, error);
    if (self->tape)
        recorder_follow(self->tape, self->log->open(self->log, (log_waker){0}));
    return self->tape;
}

bool live_recorder_begin(live_recorder *self, const char *path, const host_options *options,
                         throng_error *error)
{
    uv_loop_init(&self->loop);
    self->path = path;
    self->options = options;
    self->log = host_open_log(options, &self->loop);
    return start_tape(self, options->game, error);
}

/* The new one begins at each shard's last keyframe, so no tick falls between the two. */
static bool change_tape(live_recorder *self, const loaded_game *game, throng_error *error)
{
    if (!g_file_test(self->path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, THRONG_FAILED,
                         "the world has another schema or map, or has gone back to a save, and %s "
                         "is no file that can be begun again",
                         self->path);
    return recorder_close(g_steal_pointer(&self->tape), error) && start_tape(self, game, error);
}

static bool follow_world(live_recorder *self, throng_error *error)
{
    const layout *plan = recorder_get_layout(self->tape);
    const release_order *running = &plan->releases.running;
    if (!running->number || (running->number == self->release && plan->nonce == self->nonce))
        return true;
    self->release = running->number;
    self->nonce = plan->nonce;
    g_autofree char *shelf = shelf_folder(self->options->data_folder, self->options->game->name);
    loaded_game *game = release_load(shelf, running, USE_FILES, error);
    bool ok = game && (recorder_suits(self->tape, game) || change_tape(self, game, error));
    game_free(game);
    return ok;
}

void live_recorder_update(live_recorder *self)
{
    if (!self->tape)
        return;
    throng_error error;
    uv_run(&self->loop, UV_RUN_NOWAIT);
    if (!recorder_update(self->tape, &error) || !follow_world(self, &error)) {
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

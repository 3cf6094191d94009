/* A crash file: all that one shard had read when game code failed in a tick, so that the tick can
   be run again.

     file := "THRONGCR", u32 version, compressed (text folder, blob layout, u32 shard, varint tick,
             (u8 news kind, u32 stream, varint number, blob)*) */
#pragma once

#include "cluster/shard/shard.h"

typedef struct crash_capture {
    const tick_inputs *inputs; /* Set these two, and leave the rest zero. */
    log_link *link;

    buffer news;
    uint32_t streams_awaited;
    bool has_heard; /* From the log. */
} crash_capture;

void crash_begin(crash_capture *capture);
/* Reads the log. True once it has everything. */
bool crash_poll(crash_capture *capture);
bool crash_write(const crash_capture *capture, const char *path, throng_error *error);

typedef struct crash_file {
    const char *path;
    char folder[PATH_MAX]; /* Of the game. */
    layout plan;
    const layout_shard *shard;
    uint64_t tick;
    cursor news;
    buffer plain;
} crash_file;

/* Borrows the path. Release the file even after a failure. */
bool crash_read(crash_file *file, const char *path, throng_error *error);
void crash_release(crash_file *file);
/* Runs the tick in this thread. Returns only if game code does not fail this time. */
bool crash_run(const crash_file *file, const loaded_game *game, const shard_hooks *hooks,
               throng_error *error);

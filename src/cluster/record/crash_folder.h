/* Where crash files go. A shard's newest is `shard-N.crash`, and its earlier ones have their times
   in their names. */
#pragma once

#include <throng/base.h>

/* For all shards together, so that a game which crashes again and again cannot fill the disk. */
enum { CRASH_FILES_KEPT = 32 };

/* Sets this shard's last crash file aside, deletes the oldest to leave room for one more, and gives
   the path for it. Free that with g_free. NULL on failure. */
char *crash_folder_make_room(const char *folder, uint32_t shard, throng_error *error);

/* Keeps a log in memory on disk as well, so that it outlives its process. Each frame is written
   before anyone is shown it. Nothing is synced, so the files count only until the machine stops.

   They are world.db-NAME.log0 and .log1, so that deleting world.db* begins afresh. Records go to
   the end of one. Once that has outgrown the log, it gets whatever it still lacks of any stream,
   and the other file is begun again.

     record := u32 size, u32 its complement, u64 XXH3 of the body, body
     body   := u8 0, u32 version, text boot id, u64 file's number, u64 size of the file before
             | u8 1 to add to a stream or 2 to replace it, u64 incarnation, u32 stream,
               varint keyframe, varint first frame's number, a blob for each frame
             | u8 3: from here on, this file is whole without the one before */
#pragma once

#include "cluster/log/memory_log.h"

#include <throng/base.h>

/* For memory_log_create_with. It replaces any files when the first frame comes. While it cannot
   write, it says so on standard error, and the log goes on without it. */
log_journal *log_files_open(const char *folder, const char *world);
/* After its log is destroyed. The files stay. */
void log_files_close(log_journal *journal);

typedef enum log_files_verdict {
    LOG_FILES_ABSENT,
    LOG_FILES_LOADED,
    LOG_FILES_USELESS, /* The error says why, in words that follow "the log". */
    LOG_FILES_REFUSED, /* They cannot be read now or by this release, and may be whole. */
} log_files_verdict;

/* Fills an empty log with what the files hold, for reading. Changes no file. */
log_files_verdict log_files_load(const char *folder, const char *world, log_service *log,
                                 throng_error *error);

/* False if there were none. */
bool log_files_remove(const char *folder, const char *world);
/* The worlds that have any there. Release it with g_strfreev. */
char **log_files_list_worlds(const char *folder);

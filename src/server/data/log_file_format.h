/* What writing and reading the files of log_files.h share. */
#pragma once

#include <stdint.h>

#define LOG_FILE_PREFIX "world.db-"

/* Raise it too when frames or layouts of this one cannot be read. */
enum { LOG_FILES_VERSION = 1 };

enum { RECORD_START, RECORD_ADD, RECORD_REPLACE, RECORD_WHOLE };

typedef struct record_head {
    uint32_t size, complement;
    uint64_t checksum;
} record_head;

/* Release these with g_free. */
char *log_file_path(const char *folder, const char *world, uint64_t number);
char *log_file_boot_id(void);

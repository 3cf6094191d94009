/* The file that holds a world's key: "throng-overlay-key-1:" and 64 hexadecimal digits. */
#pragma once

#include <throng/overlay.h>

/* Makes a new random key that only the user can read, unless the file exists. */
bool key_file_ensure(const char *path, throng_error *error);
bool key_file_read(const char *path, uint8_t key[THRONG_OVERLAY_KEY_BYTES], throng_error *error);

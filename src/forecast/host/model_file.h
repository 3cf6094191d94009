/* Models in files. */
#pragma once

#include <throng/forecast.h>

/* These return NULL on failure. */
throng_forecaster *model_file_read(const char *path, throng_error *error);
throng_spatial *model_file_read_spatial(const char *path, throng_error *error);

/* These replace the file whole, or not at all. */
bool model_file_write(const char *path, const throng_forecaster *forecaster, throng_error *error);
bool model_file_write_spatial(const char *path, const throng_spatial *spatial, throng_error *error);

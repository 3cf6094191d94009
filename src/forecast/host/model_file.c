#include "forecast/host/model_file.h"

#include "base/error.h"

#include <glib.h>

static void *read_model(const char *path, bool spatial, throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &problem);
    if (!file) {
        error_set(error, THRONG_INVALID, "%s", problem->message);
        return NULL;
    }
    const char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    void *model = spatial ? (void *)throng_spatial_load(bytes, size, error)
                          : (void *)throng_forecaster_load(bytes, size, error);
    if (!model)
        error_prefix(error, "%s", path);
    return model;
}

throng_forecaster *model_file_read(const char *path, throng_error *error)
{
    return read_model(path, false, error);
}

throng_spatial *model_file_read_spatial(const char *path, throng_error *error)
{
    return read_model(path, true, error);
}

/* Takes the bytes. */
static bool write_model(const char *path, void *bytes, size_t size, throng_error *error)
{
    g_autoptr(GError) problem = NULL;
    bool written = g_file_set_contents(path, bytes, (gssize)size, &problem);
    free(bytes);
    return written || error_set(error, THRONG_FAILED, "%s", problem->message);
}

bool model_file_write(const char *path, const throng_forecaster *forecaster, throng_error *error)
{
    size_t size;
    void *bytes = throng_forecaster_save(forecaster, &size);
    return write_model(path, bytes, size, error);
}

bool model_file_write_spatial(const char *path, const throng_spatial *spatial, throng_error *error)
{
    size_t size;
    void *bytes = throng_spatial_save(spatial, &size);
    return write_model(path, bytes, size, error);
}

/* A saved forecaster: its options and history, and then what it has learned. A release that learns
   differently can read the first part of an older version, and learn again from it. */
#include "forecast/forecaster.h"

static const archive_format format = {
    .magic = FORECASTER_MAGIC, .version = 1, .noun = "forecast model"};

_Static_assert(sizeof(moment) == 64 && sizeof(classic) == 1208 && sizeof(bands) == 1328 &&
                   sizeof(pending_forecast) == 120 && offsetof(learner, simd) == 224904,
               "saved models hold these as they stand, so a change needs a new version");

static void archive_state(throng_forecaster *self, archive *file)
{
    ARCHIVE(file, self->origin_s);
    history_archive(&self->past, file);

    ARCHIVE(file, self->step_size);
    ARCHIVE(file, self->state);
    for (int index = 0; index < self->lead_count; index++) {
        lead *at = &self->leads[index];
        ARCHIVE(file, at->scores);
        ARCHIVE(file, at->errors);
        ARCHIVE(file, at->next_forecast);
        ARCHIVE(file, at->oldest_pending);
        ARCHIVE(file, at->pending_count);
        archive_bytes(file, at->pending, at->pending_capacity * sizeof *at->pending);
        if ((uint64_t)at->oldest_pending >= (uint64_t)at->pending_capacity ||
            (uint64_t)at->pending_count > (uint64_t)at->pending_capacity)
            cursor_fail(&file->in);
        if (at->model)
            learner_archive(at->model, file);
    }
}

void *throng_forecaster_save(const throng_forecaster *forecaster, size_t *size)
{
    throng_forecaster *self = (throng_forecaster *)forecaster; /* Writing changes nothing. */
    archive file = archive_begin_writing(&format);
    ARCHIVE(&file, self->options);
    archive_state(self, &file);
    return archive_end_writing(&file, size);
}

static bool is_consistent(const throng_forecaster *self)
{
    return (uint64_t)self->state.open_slot < CLASSIC_SLOTS &&
           (forecaster_is_empty(self) || self->state.newest.step == self->past.newest);
}

throng_forecaster *throng_forecaster_load(const void *bytes, size_t size, throng_error *error)
{
    archive file;
    if (!archive_begin_reading(&file, &format, bytes, size, error))
        return NULL;
    throng_forecaster_options options;
    ARCHIVE(&file, options);
    options.size = sizeof options;
    throng_forecaster *self = throng_forecaster_create(&options, error);
    if (!self)
        return NULL;
    archive_state(self, &file);
    if (!is_consistent(self))
        cursor_fail(&file.in);
    if (archive_end_reading(&file, &format, error))
        return self;
    throng_forecaster_destroy(self);
    return NULL;
}

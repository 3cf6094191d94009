#include "overlay/sim/trace.h"

#include "base/error.h"
#include "base/order.h"
#include "base/sheet.h"

#include <glib.h>
#include <math.h>

/* Replays from the Source engine give a cell of this size, and an offset from it in vec_x. */
enum { SOURCE_CELL = 128 };
enum { JUMP_IN_BRISK_STEPS = 4 };

static int find_column(const sheet_row *header, const char *prefix, const char *axis,
                       const char *suffix)
{
    g_autofree char *name = g_strconcat(prefix, axis, suffix, NULL);
    return sheet_find_column(header, (const char *[]){name, NULL});
}

static bool read_coordinate(const sheet *table, const sheet_row *row, const int columns[2],
                            double *value, throng_error *error)
{
    double offset;
    if (!sheet_to_number(table, row, columns[0], -1e12, 1e12, value, error))
        return false;
    if (columns[1] == SHEET_NO_COLUMN)
        return true;
    if (!sheet_to_number(table, row, columns[1], -1e12, 1e12, &offset, error))
        return false;
    *value = SOURCE_CELL * *value + offset;
    return true;
}

/* Adds the track whose columns end in `suffix`, if there is one. */
static bool read_track(trace *self, const sheet *table, const char *suffix, throng_error *error)
{
    const sheet_row *header = &table->header;
    int x_columns[] = {find_column(header, "", "x", suffix),
                       find_column(header, "vec_", "x", suffix)};
    int y_columns[] = {find_column(header, "", "y", suffix),
                       find_column(header, "vec_", "y", suffix)};
    if (x_columns[0] == SHEET_NO_COLUMN)
        return true;
    if (y_columns[0] == SHEET_NO_COLUMN)
        return error_set(error, THRONG_INVALID, "%s:%u: the header has x%s; add y%s", table->file,
                         header->line, suffix, suffix);
    if ((x_columns[1] == SHEET_NO_COLUMN) != (y_columns[1] == SHEET_NO_COLUMN))
        return error_set(error, THRONG_INVALID, "%s:%u: give both vec_x%s and vec_y%s, or neither",
                         table->file, header->line, suffix, suffix);
    track *path = ARRAY_PUSH(self->tracks);
    for (const sheet_row *row = table->rows; row < table->rows + table->count; row++) {
        point place;
        if (!read_coordinate(table, row, x_columns, &place.x, error) ||
            !read_coordinate(table, row, y_columns, &place.y, error))
            return false;
        bool yet_to_appear = path->count == 0 && place.x == 0 && place.y == 0;
        if (!yet_to_appear)
            *ARRAY_PUSH(*path) = place;
    }
    if (path->count < 2)
        return error_set(error, THRONG_INVALID, "%s: x%s and y%s need two or more places",
                         table->file, suffix, suffix);
    return true;
}

static bool read_tracks(trace *self, const sheet *table, throng_error *error)
{
    if (!read_track(self, table, "", error))
        return false;
    for (uint32_t number = 0; number < table->header.count; number++) {
        g_autofree char *suffix = g_strdup_printf("%u", number);
        if (!read_track(self, table, suffix, error))
            return false;
    }
    return self->tracks.count ||
           error_set(error, THRONG_INVALID,
                     "%s has no track; name its columns x and y, or x0, y0, x1, y1 and so on",
                     table->file);
}

static double step_length(const track *path, uint32_t from, uint32_t to)
{
    return hypot(path->items[to].x - path->items[from].x, path->items[to].y - path->items[from].y);
}

static void scale_to_pace(trace *self, double brisk_speed)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(double));
    for (track *path = self->tracks.items; path < self->tracks.items + self->tracks.count; path++) {
        for (uint32_t index = 1; index < path->count; index++) {
            double length = step_length(path, index - 1, index);
            if (length > 0)
                g_array_append_val(steps, length);
        }
    }
    if (steps->len == 0)
        return;
    g_array_sort(steps, order_doubles);
    double scale = brisk_speed / g_array_index(steps, double, steps->len / 10 * 9);
    for (track *path = self->tracks.items; path < self->tracks.items + self->tracks.count; path++) {
        for (uint32_t index = 0; index < path->count; index++)
            path->items[index] =
                (point){path->items[index].x * scale, path->items[index].y * scale};
    }
}

bool trace_read_file(trace *self, const char *path, double brisk_speed, throng_error *error)
{
    sheet *table = sheet_read_file(path, (const char *[]){"x", "x0", "x1", NULL}, error);
    bool good = table && read_tracks(self, table, error);
    sheet_free(table);
    if (good)
        scale_to_pace(self, brisk_speed);
    return good;
}

void trace_free(trace *self)
{
    for (uint32_t index = 0; index < self->tracks.count; index++)
        free(self->tracks.items[index].items);
    free(self->tracks.items);
}

point trace_place(const track *path, double seconds, double brisk_speed)
{
    double last = path->count - 1;
    double along = last - fabs(fmod(seconds, 2 * last) - last);
    uint32_t from = (uint32_t)fmin(along, last - 1);
    double share = along - from;
    if (step_length(path, from, from + 1) > JUMP_IN_BRISK_STEPS * brisk_speed)
        share = round(share);
    point a = path->items[from];
    point b = path->items[from + 1];
    return (point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

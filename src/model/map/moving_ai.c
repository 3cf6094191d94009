/* The file is "type octile", "height H", "width W" and "map", and then a line for each row. */
#include "base/error.h"
#include "model/map/loaded_map.h"

static uint64_t read_side(char **lines, const char *name)
{
    guint64 side = 0;
    for (int line = 1; line <= 2; line++) {
        if (g_str_has_prefix(lines[line], name))
            g_ascii_string_to_unsigned(g_strstrip(lines[line] + strlen(name)), 10, 1,
                                       TILED_MAX_TILES, &side, NULL);
    }
    return side;
}

bool moving_ai_parse(const char *file, const char *text, tiled_map *map, throng_error *error)
{
    enum { HEAD_LINES = 4 };
    g_auto(GStrv) lines = g_strsplit(text, "\n", HEAD_LINES + 1);
    bool has_head = g_strv_length(lines) > HEAD_LINES;
    uint64_t height = has_head ? read_side(lines, "height ") : 0;
    uint64_t width = has_head ? read_side(lines, "width ") : 0;
    if (!width || !height || width * height > TILED_MAX_TILES)
        return error_set(error, THRONG_INVALID,
                         "%s:2: write 'height H', 'width W' and 'map', for at most %d tiles", file,
                         TILED_MAX_TILES);
    map->extent = (flat_box){.max = {width, height}};
    const char *at = lines[HEAD_LINES];
    for (uint32_t row = 0; row < height; row++) {
        size_t length = strspn(at, ".GS@OTW");
        if (length != width || !strchr("\r\n", at[length]))
            return error_set(error, THRONG_INVALID,
                             "%s:%u: in column %zu: a row must be %u of the letters .GS@OTW", file,
                             row + HEAD_LINES + 1, MIN(length, width) + 1, (unsigned)width);
        for (uint32_t column = 0; column < width; column++) {
            if (!strchr(".GS", at[column]))
                cover_add_rectangle(&map->solid, (flat_box){{column, row}, {column + 1, row + 1}});
        }
        at += length;
        at += *at == '\r';
        at += *at == '\n';
    }
    return !at[strspn(at, " \r\n")] ||
           error_set(error, THRONG_INVALID, "%s:%u: there are more rows than its height", file,
                     (unsigned)height + HEAD_LINES + 1);
}

/* Objects: their templates, their outlines, and what of them blocks. */
#include "model/tiled/reader.h"

/* An object's element, and that of its template or NULL. */
typedef struct object_source {
    const yaml_value *own, *base;
    const yaml_value *template_file;
} object_source;

static object_source find_source(tiled_reader *in, const yaml_value *element)
{
    const yaml_value *name = yaml_find(element, "template");
    const yaml_value *file = name ? reader_follow(in, name, "object") : NULL;
    const yaml_value *base = yaml_find(file, "object");
    if (file && base)
        reader_spend(in, element, (file->count + base->count) / 16);
    return (object_source){element, base, file};
}

/* Whichever of the two gives this key. */
static const yaml_value *giver(object_source from, const char *key)
{
    return yaml_find(from.own, key) ? from.own : from.base;
}

static double read_number(tiled_reader *in, object_source from, const char *key)
{
    return reader_number(in, giver(from, key), key, 0);
}

/* `mark` becomes the child that gives the shape. */
static uint32_t find_shape(const yaml_value *element, const yaml_value **mark)
{
    static const char *const marks[] = {
        [THRONG_SHAPE_ELLIPSE] = "ellipse", [THRONG_SHAPE_POINT] = "point",
        [THRONG_SHAPE_POLYGON] = "polygon", [THRONG_SHAPE_POLYLINE] = "polyline",
        [THRONG_SHAPE_TILE] = "gid",        [THRONG_SHAPE_TEXT] = "text"};
    for (uint32_t shape = THRONG_SHAPE_ELLIPSE; shape < COUNT_OF(marks); shape++) {
        *mark = yaml_find(element, marks[shape]);
        if (*mark && !g_str_equal((*mark)->text, "false"))
            return shape;
    }
    return THRONG_SHAPE_RECTANGLE;
}

/* XML has "x,y x,y", and JSON an item for each. */
static void read_points(tiled_reader *in, const yaml_value *list, outline *out)
{
    for (uint32_t index = 0; index < list->count; index++) {
        const yaml_value *item = list->items[index];
        if (is_element(item, "item"))
            *ARRAY_PUSH(out->points) =
                (flat_point){reader_number(in, item, "x", 0), reader_number(in, item, "y", 0)};
    }
    const char *text = reader_text(list, "points", "");
    while (text[strspn(text, " ")] && out->points.count <= TILED_MAX_PARTS) {
        char *comma;
        char *end = NULL;
        flat_point point = {g_ascii_strtod(text, &comma), NAN};
        if (comma != text && *comma == ',')
            point.y = g_ascii_strtod(comma + 1, &end);
        if (!end || end == comma + 1 || !(fabs(point.x) + fabs(point.y) < 1e8)) {
            yaml_fail(list, reader_error(in), "'%.20s' is not a point; write x,y", text);
            return;
        }
        *ARRAY_PUSH(out->points) = point;
        text = end;
    }
}

/* With enough sides to stray no more than a 64th of a tile. */
static void trace_ellipse(const tiled_reader *in, flat_point size, outline *out)
{
    double radius = fmax(fabs(size.x), fabs(size.y)) / 2 / fmin(in->grid.x, in->grid.y);
    int sides = 4 * (int)fmin(fmax(ceil(4.5 * sqrt(radius)), 2), 256);
    for (int side = 0; side < sides; side++) {
        double angle = 2 * G_PI * side / sides;
        *ARRAY_PUSH(out->points) =
            (flat_point){(1 + cos(angle)) * size.x / 2, (1 + sin(angle)) * size.y / 2};
    }
}

static void trace_rectangle(flat_point size, outline *out)
{
    const flat_point corners[] = {{0, 0}, {size.x, 0}, size, {0, size.y}};
    for (size_t index = 0; index < COUNT_OF(corners); index++)
        *ARRAY_PUSH(out->points) = corners[index];
}

/* From the object's position, before it is turned. */
static outline trace(tiled_reader *in, object_source from, flat_point size)
{
    const yaml_value *mark;
    outline out = {find_shape(from.own, &mark)};
    if (out.shape == THRONG_SHAPE_RECTANGLE)
        out.shape = find_shape(from.base, &mark);
    if (out.shape == THRONG_SHAPE_POLYGON || out.shape == THRONG_SHAPE_POLYLINE)
        read_points(in, mark, &out);
    else if (out.shape == THRONG_SHAPE_ELLIPSE)
        trace_ellipse(in, size, &out);
    else if (out.shape != THRONG_SHAPE_POINT)
        trace_rectangle(size, &out);
    if (!out.points.count)
        *ARRAY_PUSH(out.points) = (flat_point){0, 0};
    reader_spend(in, from.own, out.points.count);
    return out;
}

static void move_outline(outline *shape, affine by)
{
    for (uint32_t index = 0; index < shape->points.count; index++)
        shape->points.items[index] = affine_apply(by, shape->points.items[index]);
}

/* Turns what lies around the origin of the screen, and takes it to the object's position. */
static affine read_placement(tiled_reader *in, object_source from, affine projection)
{
    double angle = read_number(in, from, "rotation") * G_PI / 180;
    flat_point position = {reader_number(in, from.own, "x", 0),
                           reader_number(in, from.own, "y", 0)};
    position = affine_apply(projection, position);
    return (affine){cos(angle), -sin(angle), sin(angle), cos(angle), position.x, position.y};
}

static flat_point read_size(tiled_reader *in, object_source from)
{
    return (flat_point){read_number(in, from, "width"), read_number(in, from, "height")};
}

outline object_read_outline(tiled_reader *in, const yaml_value *element, affine projection)
{
    object_source from = find_source(in, element);
    outline shape = trace(in, from, read_size(in, from));
    affine placement = read_placement(in, from, projection);
    projection.dx = 0;
    projection.dy = 0;
    move_outline(&shape, affine_then(projection, placement));
    return shape;
}

static void cover_outline(const tiled_reader *in, const outline *shape, affine to_screen,
                          cover *all)
{
    uint32_t count = shape->points.count;
    affine to_tiles = affine_then(to_screen, in->to_tiles);
    g_autofree flat_point *points = g_new(flat_point, count);
    for (uint32_t index = 0; index < count; index++)
        points[index] = affine_apply(to_tiles, shape->points.items[index]);
    if (shape->shape != THRONG_SHAPE_POLYLINE || count < 2)
        cover_add_polygon(all, points, count);
    for (uint32_t index = 1; shape->shape == THRONG_SHAPE_POLYLINE && index < count; index++)
        cover_add_polygon(all, &points[index - 1], 2);
}

void outline_block(tiled_reader *in, const outline *shape, affine to_screen)
{
    cover_outline(in, shape, to_screen, &in->map->solid);
}

static void add_door(const tiled_reader *in, const outline *shape, uint32_t id)
{
    cover *shut = &in->map->shut;
    uint32_t first = shut->rectangles.count;
    cover_outline(in, shape, affine_shift(0, 0), shut);
    *ARRAY_PUSH(in->map->doors) = (tiled_door){id, first, shut->rectangles.count - first};
}

/* A template numbers its tile by a tileset of its own. */
static placed_tile find_tile(tiled_reader *in, object_source from)
{
    uint32_t gid = reader_count(in, giver(from, "gid"), "gid", 0, UINT32_MAX);
    const yaml_value *reference = yaml_find(from.template_file, "tileset");
    if (yaml_find(from.own, "gid") || !reference)
        return tileset_find(in->numbering.items, in->numbering.count, gid);
    numbered_tileset set = tileset_read(in, reference);
    return tileset_find(&set, 1, gid);
}

static throng_vec3 to_world(const tiled_reader *in, flat_point on_screen)
{
    flat_point point = affine_apply(in->to_tiles, on_screen);
    return (throng_vec3){point.x * in->options->scale, point.y * in->options->scale, 0};
}

static void describe_outline(const tiled_reader *in, const outline *shape, throng_object *object)
{
    throng_vec3 *points = g_new(throng_vec3, shape->points.count);
    throng_vec3 min = {INFINITY, INFINITY};
    throng_vec3 max = {-INFINITY, -INFINITY};
    for (uint32_t index = 0; index < shape->points.count; index++) {
        points[index] = to_world(in, shape->points.items[index]);
        min = (throng_vec3){fminf(min.x, points[index].x), fminf(min.y, points[index].y)};
        max = (throng_vec3){fmaxf(max.x, points[index].x), fmaxf(max.y, points[index].y)};
    }
    object->shape = shape->shape;
    object->points = points;
    object->point_count = shape->points.count;
    object->min = min;
    object->max = max;
    object->middle = throng_vec3_scale(throng_vec3_add(min, max), 0.5F);
}

/* Its own words come before its template's, and those before its tile's. Returns whether it is
   marked to block. */
static bool describe(tiled_reader *in, object_source from, const tile *kind,
                     const layer_context *layer, throng_object *object)
{
    const char *name = reader_text(giver(from, "name"), "name", "");
    const char *class_name = properties_class(from.base, kind ? kind->class_name : "");
    class_name = properties_class(from.own, class_name);
    reader_spend(in, from.own, (strlen(name) + strlen(class_name)) / 64);
    object->id = reader_count(in, from.own, "id", 0, UINT32_MAX);
    object->name = g_string_chunk_insert_const(in->map->texts, name);
    object->class_name = g_string_chunk_insert_const(in->map->texts, class_name);
    object->layer = layer->name;
    object->rotation = read_number(in, from, "rotation") * G_PI / 180;
    const yaml_value *lists[] = {yaml_find(from.own, "properties"),
                                 yaml_find(from.base, "properties"),
                                 kind ? kind->properties : NULL};
    properties_read(in, lists, COUNT_OF(lists), object);
    bool is_solid = properties_say_solid(class_name, lists[2], layer->blocks);
    return properties_say_solid("", lists[0], properties_say_solid("", lists[1], is_solid));
}

void object_read(tiled_reader *in, const yaml_value *element, const layer_context *layer)
{
    object_source from = find_source(in, element);
    placed_tile placed = find_tile(in, from);
    flat_point size = read_size(in, from);
    if (placed.kind && (size.x == 0 || size.y == 0))
        size = placed.kind->size;
    affine projection = affine_projection(in->is_isometric, in->grid);
    affine placement = affine_then(read_placement(in, from, projection),
                                   affine_shift(layer->offset.x, layer->offset.y));

    /* Tiles and text stand upright on the screen, whatever the grid. */
    outline shape = trace(in, from, size);
    if (shape.shape == THRONG_SHAPE_TILE || shape.shape == THRONG_SHAPE_TEXT) {
        flat_point anchor = placed.set ? placed.set->anchor : (flat_point){0, placed.gid != 0};
        projection = affine_shift(-anchor.x * size.x, -anchor.y * size.y);
    }
    affine to_screen = affine_then(projection, placement);
    move_outline(&shape, to_screen);

    throng_object *object = ARRAY_PUSH(in->map->objects);
    object->position = to_world(in, (flat_point){placement.dx, placement.dy});
    describe_outline(in, &shape, object);
    bool is_solid = describe(in, from, placed.kind, layer, object);
    bool is_low = properties_say(yaml_find(from.base, "properties"), "low",
                                 placed.kind && placed.kind->is_low);
    is_low = properties_say(yaml_find(element, "properties"), "low", is_low);
    bool has_own_shapes = placed.kind && placed.kind->shapes.count;
    if (is_solid && g_ascii_strcasecmp(object->class_name, "door") == 0)
        add_door(in, &shape, object->id);
    else if (is_solid && is_low)
        cover_outline(in, &shape, affine_shift(0, 0), &in->map->low);
    else if (is_solid)
        outline_block(in, &shape, affine_shift(0, 0));
    else if (has_own_shapes && properties_say_solid("", yaml_find(element, "properties"), true))
        tile_block(in, placed, size, affine_then(affine_shift(0, size.y), to_screen));
    free(shape.points.items);
}

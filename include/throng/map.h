/* A map as game code sees it: its geometry, and the objects that designers placed on it.
   Distances are the world's, with the map's scale applied. See docs/maps.md. */
#ifndef THRONG_MAP_H
#define THRONG_MAP_H

#include <throng/geometry.h>

/* Opaque: use it from any thread. Its objects last as long as the module. So does the map,
   unless it is one whose doors can change: see throng_map_at. */
typedef struct throng_map throng_map;

enum {
    THRONG_SHAPE_RECTANGLE = 1,
    THRONG_SHAPE_ELLIPSE = 2,
    THRONG_SHAPE_POINT = 3,
    THRONG_SHAPE_POLYGON = 4,
    THRONG_SHAPE_POLYLINE = 5,
    THRONG_SHAPE_TILE = 6,
    THRONG_SHAPE_TEXT = 7,
};

enum {
    THRONG_PROPERTY_STRING = 1,
    THRONG_PROPERTY_INT = 2,
    THRONG_PROPERTY_FLOAT = 3,
    THRONG_PROPERTY_BOOL = 4,
    THRONG_PROPERTY_COLOR = 5,
    THRONG_PROPERTY_FILE = 6,
    THRONG_PROPERTY_OBJECT = 7,
};

typedef struct throng_property {
    const char *name; /* A member of a class is "outer.inner". */
    const char *text; /* The value as it is written, whatever its type. */
    double number;    /* An int, a float, 0 or 1, a colour's 0xAARRGGBB, or an object's id. */
    uint32_t type;    /* THRONG_PROPERTY_ */
} throng_property;

/* No text in it is NULL. */
typedef struct throng_object {
    uint32_t id;
    uint32_t shape; /* THRONG_SHAPE_ */
    const char *name, *class_name, *layer;
    throng_vec3 position;         /* The point by which the editor places it. */
    throng_vec3 min, max, middle; /* Of the box around it. */
    float rotation;               /* Radians, from the x axis towards the y axis. */
    uint32_t point_count, property_count;
    const throng_vec3 *points; /* Its outline, already turned and placed. */
    const throng_property *properties;
} throng_object;

THRONG_API const throng_geometry *throng_map_geometry(const throng_map *map);

/* In the order of the file. NULL past the last. */
THRONG_API const throng_object *throng_map_object(const throng_map *map, uint32_t index);
/* The first of that name, or NULL. */
THRONG_API const throng_object *throng_map_find(const throng_map *map, const char *name);

/* NULL if it has none of that name, or `object` is NULL. */
THRONG_API const throng_property *throng_object_property(const throng_object *object,
                                                         const char *name);
/* These give `fallback` if there is no such property. Text that spells a number counts as one. */
THRONG_API double throng_object_number(const throng_object *object, const char *name,
                                       double fallback);
THRONG_API const char *throng_object_text(const throng_object *object, const char *name,
                                          const char *fallback);

enum {
    THRONG_PATH_NONE = 0,    /* There is no way, or the body does not fit at one end. */
    THRONG_PATH_FOUND = 1,   /* From a walk or a chase: it is on its way. */
    THRONG_PATH_ARRIVED = 2, /* Only from those. */
    THRONG_PATH_TOO_FAR = 3, /* The search reached its limit. There may be a way. */
};

typedef struct throng_way {
    uint32_t status; /* THRONG_PATH_ */
    uint32_t count;  /* Of its points, both ends included, whether or not all had room; or 0. */
    float length;
} throng_way;

/* The shortest level way, at the height of `from`, for a body as throng_geometry_move has it.
   Writes the first `capacity` points: `from`, each corner, and `to`. The result is the same on
   every machine. The first call for each radius prepares the map for it. */
THRONG_API throng_way throng_path(const throng_map *map, throng_vec3 from, throng_vec3 to,
                                  float radius, throng_vec3 *points, uint32_t capacity);

#endif

#include "model/geometry/cover.h"

#include "base/order.h"

#include <glib.h>
#include <math.h>

/* Where an edge of a polygon meets the two sides of a level band. */
typedef struct crossing {
    double top, bottom;
} crossing;

/* Rounding lets rectangles meet exactly, whatever turns and offsets placed them. */
static double snap(double value)
{
    return round(value * 1024) / 1024;
}

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

/* Extends `kept` along an axis, if the two make one rectangle. */
static bool join(flat_box *kept, const flat_box *next, int along)
{
    int across = !along;
    if (kept->min[across] != next->min[across] || kept->max[across] != next->max[across] ||
        next->min[along] < kept->min[along] || next->min[along] > kept->max[along])
        return false;
    kept->max[along] = fmax(kept->max[along], next->max[along]);
    return true;
}

void cover_add_rectangle(cover *all, flat_box added)
{
    for (int axis = 0; axis < 2; axis++) {
        added.min[axis] = snap(added.min[axis]);
        added.max[axis] = snap(added.max[axis]);
    }
    uint32_t count = all->rectangles.count;
    all->is_full |= count == COVER_MAX_RECTANGLES || ++all->steps > COVER_MAX_STEPS;
    if (!all->is_full && !(count && join(&all->rectangles.items[count - 1], &added, 0)))
        *ARRAY_PUSH(all->rectangles) = added;
}

static double between(double from, double to, double share)
{
    return from + (to - from) * share;
}

/* Steep sides need few slices, and so does a thin band. */
static void add_trapezoid(cover *all, double top, double bottom, crossing left, crossing right)
{
    double slant = fmax(fabs(left.bottom - left.top), fabs(right.bottom - right.top));
    double slices = fmax(1, ceil(fmin(slant, bottom - top) / COVER_ERROR));
    for (uint32_t slice = 0; slice < slices && !all->is_full; slice++) {
        double from = slice / slices;
        double to = (slice + 1) / slices;
        double x[] = {between(left.top, left.bottom, from), between(left.top, left.bottom, to),
                      between(right.top, right.bottom, from), between(right.top, right.bottom, to)};
        cover_add_rectangle(
            all, (flat_box){{fmin(fmin(x[0], x[1]), fmin(x[2], x[3])), between(top, bottom, from)},
                            {fmax(fmax(x[0], x[1]), fmax(x[2], x[3])), between(top, bottom, to)}});
    }
}

static int compare_crossings(const void *first, const void *second)
{
    const crossing *a = first;
    const crossing *b = second;
    int order = compare(a->top + a->bottom, b->top + b->bottom);
    return order ? order : compare(a->top, b->top);
}

/* No corner lies inside the band, so the polygon's part in it is trapezoids. */
static void add_band(cover *all, const flat_point *points, uint32_t count, double top,
                     double bottom)
{
    g_autofree crossing *crossings = g_new(crossing, count);
    uint32_t found = 0;
    for (uint32_t index = 0; index < count; index++) {
        flat_point from = points[index];
        flat_point to = points[(index + 1) % count];
        if (fmin(from.y, to.y) <= top && fmax(from.y, to.y) >= bottom)
            crossings[found++] =
                (crossing){between(from.x, to.x, (top - from.y) / (to.y - from.y)),
                           between(from.x, to.x, (bottom - from.y) / (to.y - from.y))};
    }
    all->steps += count;
    qsort(crossings, found, sizeof *crossings, compare_crossings);
    for (uint32_t index = 0; index + 1 < found; index += 2)
        add_trapezoid(all, top, bottom, crossings[index], crossings[index + 1]);
}

void cover_add_polygon(cover *all, const flat_point *points, uint32_t count)
{
    all->steps += count;
    all->is_full |= all->steps > COVER_MAX_STEPS;
    if (count < 2 || all->is_full)
        return;
    g_autofree flat_point *snapped = g_new(flat_point, count);
    g_autofree double *levels = g_new(double, count);
    double left = INFINITY;
    double right = -INFINITY;
    for (uint32_t index = 0; index < count; index++) {
        snapped[index] = (flat_point){snap(points[index].x), snap(points[index].y)};
        levels[index] = snapped[index].y;
        left = fmin(left, points[index].x);
        right = fmax(right, points[index].x);
    }
    qsort(levels, count, sizeof *levels, order_doubles);
    if (levels[0] == levels[count - 1] && left < right)
        cover_add_rectangle(all, (flat_box){{left, levels[0]}, {right, levels[0]}});
    for (uint32_t index = 1; index < count && !all->is_full; index++) {
        if (levels[index - 1] < levels[index])
            add_band(all, snapped, count, levels[index - 1], levels[index]);
    }
}

static int compare_in_lanes(const void *first, const void *second, void *axis)
{
    const flat_box *a = first;
    const flat_box *b = second;
    int along = *(const int *)axis;
    int order = compare(a->min[!along], b->min[!along]);
    order = order ? order : compare(a->max[!along], b->max[!along]);
    return order ? order : compare(a->min[along], b->min[along]);
}

void cover_merge(cover *all)
{
    flat_box *items = all->rectangles.items;
    for (int pass = 0; pass < 4 && all->rectangles.count; pass++) {
        int along = pass % 2;
        qsort_r(items, all->rectangles.count, sizeof *items, compare_in_lanes, &along);
        uint32_t kept = 1;
        for (uint32_t index = 1; index < all->rectangles.count; index++) {
            if (!join(&items[kept - 1], &items[index], along))
                items[kept++] = items[index];
        }
        all->rectangles.count = kept;
    }
}

#include "model/path/search.h"

#include <stdlib.h>

/* More than the rounding of a ray's end, and less than any margin. */
static const double tolerance = 1e-7;
static const uint32_t none = UINT32_MAX;

typedef struct turn {
    double x, y;
    double distance; /* From the start. */
    uint32_t previous, corner;
} turn;

typedef struct view {
    double estimate; /* No way through it is shorter. */
    double left, right;
    uint32_t turn;
    uint32_t portal : 31, side : 1; /* It looks out through that side of a cell. */
} view;

struct search {
    const mesh *in;
    double *shortest;     /* To each corner: both ends of a portal, looking each way. */
    bool *leads_to_goal;  /* For each cell of a dead end. */
    double (*reached)[2]; /* The length of some way to each end of a portal. */
    ARRAY(uint32_t) reached_portals;
    ARRAY(turn) turns;
    ARRAY(view) heap;
    ARRAY(throng_vec3) found;
    search_end goal;
    uint32_t steps;
};

search *search_create(const mesh *in)
{
    search *self = memory_new(1, sizeof *self);
    self->in = in;
    self->leads_to_goal = memory_new(in->cells.count + 1, sizeof *self->leads_to_goal);
    self->shortest = memory_new(in->portals.count * 4 + 1, sizeof *self->shortest);
    for (uint32_t corner = 0; corner < in->portals.count * 4; corner++)
        self->shortest[corner] = INFINITY;
    self->reached = memory_new(in->portals.count + 1, sizeof *self->reached);
    for (uint32_t portal = 0; portal < in->portals.count; portal++)
        self->reached[portal][0] = self->reached[portal][1] = INFINITY;
    return self;
}

void search_free(void *freed)
{
    search *self = freed;
    free(self->shortest);
    free(self->reached);
    free(self->reached_portals.items);
    free(self->leads_to_goal);
    free(self->turns.items);
    free(self->heap.items);
    free(self->found.items);
    free(self);
}

static void heap_push(search *self, view added)
{
    ARRAY_RESERVE(self->heap, self->heap.count + 1);
    view *items = self->heap.items;
    uint32_t at = self->heap.count++;
    for (; at > 0 && added.estimate < items[(at - 1) / 2].estimate; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = added;
}

static view heap_pop(search *self)
{
    view *items = self->heap.items;
    view first = items[0];
    view last = items[--self->heap.count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < self->heap.count; child = at * 2 + 1) {
        child += child + 1 < self->heap.count && items[child + 1].estimate < items[child].estimate;
        if (last.estimate <= items[child].estimate)
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = last;
    return first;
}

static double length(double x, double y)
{
    return sqrt(x * x + y * y);
}

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

/* Turns at one end of a view's portal. Returns `none` if a way as short has turned there. */
static uint32_t turn_at(search *self, const view *seen, bool is_right)
{
    const mesh_portal *portal = &self->in->portals.items[seen->portal];
    const turn *from = &self->turns.items[seen->turn];
    double x = is_right ? portal->right : portal->left;
    double distance = from->distance + length(x - from->x, portal->y - from->y);
    uint32_t corner = (uint32_t)seen->portal * 4 + seen->side * 2 + is_right;
    if (distance >= self->shortest[corner] - tolerance)
        return none;
    self->shortest[corner] = distance;
    *ARRAY_PUSH(self->turns) = (turn){x, portal->y, distance, seen->turn, corner};
    return self->turns.count - 1;
}

/* Where the straight way to the goal meets a line, or bounces off it if the goal is behind. */
static double aim(const search *self, const turn *from, double y)
{
    double before = fabs(y - from->y);
    double after = fabs(self->goal.point.y - y);
    return before == 0 ? from->x
                       : from->x + (self->goal.point.x - from->x) * before / (before + after);
}

/* Whether all of a view is reached sooner by way of an end of its portal. */
static bool is_beaten(search *self, const view *seen, const turn *from)
{
    const mesh_portal *portal = &self->in->portals.items[seen->portal];
    double *ends = self->reached[seen->portal];
    if (isinf(ends[0]))
        *ARRAY_PUSH(self->reached_portals) = seen->portal;
    double to_left = from->distance + length(seen->left - from->x, portal->y - from->y);
    double to_right = from->distance + length(seen->right - from->x, portal->y - from->y);
    if (to_right > ends[0] + (seen->right - portal->left) + tolerance ||
        to_left > ends[1] + (portal->right - seen->left) + tolerance)
        return true;
    ends[0] = clamp(to_left + (seen->left - portal->left), 0, ends[0]);
    ends[1] = clamp(to_right + (portal->right - seen->right), 0, ends[1]);
    return false;
}

static void add_view(search *self, view seen)
{
    const mesh_portal *portal = &self->in->portals.items[seen.portal];
    uint32_t next = portal->cells[seen.side];
    if (self->in->cells.items[next].way_out == portal->cells[!seen.side] &&
        !self->leads_to_goal[next])
        return;
    /* A way that runs along the portal's own line turns into it at the nearer end. */
    const turn *from = &self->turns.items[seen.turn];
    if (from->y == portal->y && (from->x < portal->left || from->x > portal->right)) {
        seen.turn = turn_at(self, &seen, from->x > portal->right);
        if (seen.turn == none)
            return;
        from = &self->turns.items[seen.turn];
    }
    if (is_beaten(self, &seen, from))
        return;
    double x = clamp(aim(self, from, portal->y), seen.left, seen.right);
    seen.estimate = from->distance + length(x - from->x, portal->y - from->y) +
                    length(self->goal.point.x - x, (double)self->goal.point.y - portal->y);
    heap_push(self, seen);
}

/* Adds what lies between `left` and `right` of the portals in one side of a cell. */
static void look(search *self, uint32_t from, const mesh_cell *cell, bool side, double left,
                 double right)
{
    for (uint32_t index = 0; index < cell->count[side]; index++) {
        uint32_t number = cell->first[side] + index;
        const mesh_portal *portal = &self->in->portals.items[number];
        view seen = {0,
                     clamp(left, portal->left, portal->right),
                     clamp(right, portal->left, portal->right),
                     from,
                     number,
                     side};
        if (seen.left < seen.right)
            add_view(self, seen);
    }
    self->steps += cell->count[side];
}

static void expand(search *self, const view *seen, const mesh_cell *cell)
{
    const mesh_portal *portal = &self->in->portals.items[seen->portal];
    const turn from = self->turns.items[seen->turn];
    bool ahead = seen->side;
    if (from.y == portal->y) {
        look(self, seen->turn, cell, ahead, -INFINITY, INFINITY);
        look(self, seen->turn, cell, !ahead, -INFINITY, portal->left);
        look(self, seen->turn, cell, !ahead, portal->right, INFINITY);
        return;
    }
    double spread = (cell->y[ahead] - from.y) / (portal->y - from.y);
    double left = from.x + (seen->left - from.x) * spread;
    double right = from.x + (seen->right - from.x) * spread;
    look(self, seen->turn, cell, ahead, left, right);

    /* What the ends of the portal hide. */
    bool hides_left = left > cell->left || portal->left > cell->left;
    bool hides_right = right < cell->right || portal->right < cell->right;
    uint32_t corner =
        hides_left && seen->left <= portal->left + tolerance ? turn_at(self, seen, false) : none;
    if (corner != none) {
        look(self, corner, cell, ahead, -INFINITY, left);
        look(self, corner, cell, !ahead, -INFINITY, portal->left);
    }
    corner =
        hides_right && seen->right >= portal->right - tolerance ? turn_at(self, seen, true) : none;
    if (corner != none) {
        look(self, corner, cell, ahead, right, INFINITY);
        look(self, corner, cell, !ahead, portal->right, INFINITY);
    }
}

/* `last` looks into the goal's cell. Leaves out the corners that the way only brushes. */
static void trace_back(search *self, const view *last, float z)
{
    double y = self->in->portals.items[last->portal].y;
    const turn *turns = self->turns.items;
    double x = clamp(aim(self, &turns[last->turn], y), last->left, last->right);
    turn next = {self->goal.point.x, self->goal.point.y};
    for (turn at = {x, y, .previous = last->turn}; at.previous != none; at = turns[at.previous]) {
        const turn *before = &turns[at.previous];
        double area =
            (at.x - before->x) * (next.y - before->y) - (at.y - before->y) * (next.x - before->x);
        if (fabs(area) <= tolerance * length(next.x - before->x, next.y - before->y))
            continue;
        *ARRAY_PUSH(self->found) = (throng_vec3){at.x, at.y, z};
        next = at;
    }
}

static uint32_t find(search *self, search_end from)
{
    *ARRAY_PUSH(self->turns) = (turn){from.point.x, from.point.y, 0, none, none};
    look(self, 0, from.cell, 0, -INFINITY, INFINITY);
    look(self, 0, from.cell, 1, -INFINITY, INFINITY);
    while (self->heap.count && self->steps < SEARCH_MAX_STEPS) {
        view seen = heap_pop(self);
        const turn *last = &self->turns.items[seen.turn];
        if (last->corner != none && last->distance > self->shortest[last->corner])
            continue;
        const mesh_portal *portal = &self->in->portals.items[seen.portal];
        const mesh_cell *cell = &self->in->cells.items[portal->cells[seen.side]];
        if (cell == self->goal.cell) {
            trace_back(self, &seen, from.point.z);
            return THRONG_PATH_FOUND;
        }
        expand(self, &seen, cell);
    }
    return self->heap.count ? THRONG_PATH_TOO_FAR : THRONG_PATH_NONE;
}

static void mark_way_to_goal(search *self, bool mark)
{
    const mesh_cell *cells = self->in->cells.items;
    uint32_t cell = self->goal.cell - cells;
    for (; cells[cell].way_out != cell; cell = cells[cell].way_out)
        self->leads_to_goal[cell] = mark;
}

uint32_t search_run(search *self, search_end from, search_end to, const throng_vec3 **turns,
                    uint32_t *count)
{
    for (uint32_t index = 1; index < self->turns.count; index++)
        self->shortest[self->turns.items[index].corner] = INFINITY;
    for (uint32_t index = 0; index < self->reached_portals.count; index++) {
        double *ends = self->reached[self->reached_portals.items[index]];
        ends[0] = ends[1] = INFINITY;
    }
    self->reached_portals.count = 0;
    self->turns.count = 0;
    self->heap.count = 0;
    self->found.count = 0;
    self->steps = 0;
    self->goal = to;
    mark_way_to_goal(self, true);
    uint32_t status = from.cell == to.cell ? THRONG_PATH_FOUND : find(self, from);
    mark_way_to_goal(self, false);
    *turns = self->found.items;
    *count = self->found.count;
    return status;
}

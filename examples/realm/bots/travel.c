/* Walking to a destination, and strolling about it. */
#include "bots.h"

/* About as far as a hero walks between decisions. */
static const float stride = 1.7F;

/* A free spot near the destination, but not on top of a lair. */
static throng_vec3 spot_near_destination(bot *self)
{
    bool in_town = places_is_town(self, self->destination, self->is_bound_for_dungeon);
    for (int attempt = 0; self->is_bound_for_dungeon == self->in_dungeon && attempt < 4;
         attempt++) {
        float away = in_town ? bot_random(self, 6, 22) : bot_random(self, 8, 15);
        throng_vec3 spot =
            throng_vec3_add(self->destination, throng_vec3_polar(bot_random(self, 0, 6.28F), away));
        if (throng_geometry_fits(throng_client_geometry(self->client), spot, 1))
            return spot;
    }
    return self->destination;
}

static void set_out(bot *self, throng_vec3 goal)
{
    self->goal = goal;
    self->route = route_find(throng_client_geometry(self->client), self->position,
                             places_by_way_of_gate(self, goal));
    if (self->route.count == 0)
        self->rests_until = self->now + 2;
}

static void reconsider(bot *self)
{
    /* It has died, or gone through a gate. */
    uint32_t teleports = throng_client_teleports(self->client, throng_client_avatar(self->client));
    if (teleports != self->teleports) {
        self->teleports = teleports;
        self->leaves_at = 0;
        self->route = (route){0};
        self->rests_until = self->now + bot_random(self, 0, 5);
    }
    throng_vec3 rally;
    bool is_in_dungeon;
    if (!self->is_questing && social_rallying_point(self, &rally, &is_in_dungeon)) {
        self->destination = rally;
        self->is_bound_for_dungeon = is_in_dungeon;
        self->leaves_at = self->now + 5;
        if (throng_vec3_distance(self->goal, rally) > 24 && bot_now_and_then(self, 1))
            set_out(self, spot_near_destination(self));
    } else if (self->now >= self->leaves_at) {
        places_choose_destination(self);
        self->route = (route){0};
    }
}

static void follow_route(bot *self)
{
    route *way = &self->route;
    while (throng_vec3_distance(self->position, way->corners[way->next]) < stride * 0.75F) {
        if (++way->next < way->count)
            continue;
        if (throng_vec3_distance(self->position, self->goal) < 6)
            self->rests_until = self->now + bot_random(self, 0, self->profile == CAMPER ? 14 : 3);
        return;
    }
    /* A fight may have taken it off its route, and behind something. */
    if (throng_vec3_distance(self->position, self->was_at) < 0.1F && bot_now_and_then(self, 0.7F)) {
        set_out(self, self->goal);
        return;
    }
    self->aim = throng_vec3_bearing(self->position, way->corners[way->next]);
    self->heading = throng_vec3_polar(self->aim, 1);
}

void travel_decide(bot *self)
{
    reconsider(self);
    if (self->now < self->rests_until)
        return;
    if (self->route.next == self->route.count)
        set_out(self, spot_near_destination(self));
    if (self->route.count)
        follow_route(self);
    self->was_at = self->position;
}

/* A reading on the wire is 32 bits, from the lowest: x 10, y 10, density 7, age 5. */
#include "overlay/peer.h"

enum {
    BYTES_PER_SECOND = 8,
    MAX_ALLOWANCE = 32,
    READING_BYTES = 4,
    PLACE_SHIFT = 20,
    MAX_LEVEL = 127,
    MAX_AGE_CODE = 31,
    ENOUGH_IN_REACH = 6,
};

static uint32_t now_s(const throng_overlay *peer)
{
    return (uint32_t)(peer->now_ms / 1000);
}

/* Four levels to each doubling. */
static uint32_t level_of(double density)
{
    return (uint32_t)fmin(MAX_LEVEL, round(4 * log2(fmax(1, density))));
}

static float density_of(uint32_t level)
{
    return exp2f((float)level / 4);
}

static double density_in_disc(double peers, double radius)
{
    double share = fmax(radius, 1) / SITE_SPAN;
    return fmin(peers / (M_PI * share * share), density_of(MAX_LEVEL));
}

/* A count within reach is the steadier estimate. With too few for that, the nearer half of the
   neighbours gives one: the others may lie across a desert or along the hull. */
static double density_around(const throng_overlay *peer)
{
    const contact_table *table = &peer->contacts;
    uint32_t in_reach = 0;
    for (uint32_t index = 0; index < table->all.count; index++)
        in_reach += site_within(peer->site, table->all.items[index].remote.card.site, table->reach);
    if (in_reach >= ENOUGH_IN_REACH)
        return density_in_disc(in_reach, table->reach);

    uint32_t half = (table->ring.count + 1) / 2;
    double radius = 0;
    for (uint32_t counted = 0; counted < half; counted++) {
        double next = INFINITY;
        for (uint32_t place = 0; place < table->ring.count; place++) {
            site other = contacts_neighbour(table, place)->remote.card.site;
            double distance = site_distance(peer->site, other);
            if (distance > radius)
                next = fmin(next, distance);
        }
        radius = isfinite(next) ? next : radius;
    }
    return half ? density_in_disc(half, radius) : 0;
}

void gossip_survey(throng_overlay *peer)
{
    gossip *self = &peer->gossip;
    self->own_density = (float)density_around(peer);
    if (self->own_density > 0)
        density_map_add(
            &self->map,
            (reading){.place = peer->site, .density = self->own_density, .taken_s = now_s(peer)});
    density_map_tidy(&self->map, now_s(peer));
}

void gossip_note_empty(throng_overlay *peer, site place, site nearest)
{
    /* Nobody reports from an empty region, so this is the only way to learn that it emptied. */
    double at_most = density_in_disc(3, site_distance(place, nearest));
    if (at_most < density_map_at(&peer->gossip.map, place) / 4)
        density_map_add(
            &peer->gossip.map,
            (reading){.place = place, .density = (float)at_most, .taken_s = now_s(peer)});
}

static bool spend(throng_overlay *peer, uint32_t bytes, uint32_t keep)
{
    gossip *self = &peer->gossip;
    float earned = (float)(peer->now_ms - self->allowance_ms) * BYTES_PER_SECOND / 1000;
    self->allowance = fminf(MAX_ALLOWANCE, self->allowance + earned);
    self->allowance_ms = peer->now_ms;
    if (self->allowance < (float)(bytes + keep))
        return false;
    self->allowance -= (float)bytes;
    self->bytes_sent += bytes;
    return true;
}

/* Ages go as square roots, rounded up, so that a reading never comes back looking newer. */
static void put_reading(const throng_overlay *peer, buffer *out, const reading *told)
{
    uint32_t age_code = (uint32_t)fmin(MAX_AGE_CODE, ceil(sqrt(now_s(peer) - told->taken_s)));
    uint32_t x = told->place.x >> PLACE_SHIFT;
    uint32_t y = told->place.y >> PLACE_SHIFT;
    put_u32(out, x | y << 10 | level_of(told->density) << 20 | age_code << 27);
}

void gossip_put_readings(throng_overlay *peer, buffer *out)
{
    /* Pongs get the allowance first, because one more byte in a pong carries a fresh reading. */
    enum { KEPT_FOR_PONGS = 8 };
    while (peer->gossip.map.cells.count > 0 && spend(peer, READING_BYTES, KEPT_FOR_PONGS)) {
        const reading *told = density_map_pick(&peer->gossip.map, &peer->random);
        if (told)
            put_reading(peer, out, told);
    }
}

void gossip_put_own_density(throng_overlay *peer, buffer *out)
{
    if (peer->gossip.own_density > 0 && spend(peer, 1, 0))
        put_u8(out, level_of(peer->gossip.own_density));
}

void gossip_send_map(throng_overlay *peer, const card *newcomer)
{
    const density_map *map = &peer->gossip.map;
    wire_space space;
    buffer out = wire_begin(&space);
    for (uint32_t index = 0; index < map->cells.count && wire_room(&out) >= READING_BYTES;
         index++) {
        if (map->cells.items[index].latest.density > 0)
            put_reading(peer, &out, &map->cells.items[index].latest);
    }
    if (out.count > WIRE_HEADER_BYTES)
        peer->gossip.bytes_sent += peer_send(peer, newcomer, WIRE_MAP, &out);
}

bool gossip_take_readings(throng_overlay *peer, cursor *in)
{
    if (in->failed || in->left % READING_BYTES != 0)
        return false;
    while (in->left > 0) {
        uint32_t bits = take_u32(in);
        site place = {(bits & 1023) << PLACE_SHIFT, (bits >> 10 & 1023) << PLACE_SHIFT};
        uint32_t age_s = (bits >> 27) * (bits >> 27);
        reading told = {.place = place,
                        .density = density_of(bits >> 20 & MAX_LEVEL),
                        .taken_s = now_s(peer) - age_s};
        density_map_add(&peer->gossip.map, told);
    }
    return true;
}

bool gossip_take_density(throng_overlay *peer, cursor *in, site place)
{
    if (in->left == 0)
        return !in->failed;
    uint32_t level = take_u8(in);
    if (!wire_finished(in) || level > MAX_LEVEL)
        return false;
    density_map_add(
        &peer->gossip.map,
        (reading){.place = place, .density = density_of(level), .taken_s = now_s(peer)});
    return true;
}

/* Which entities an eye is shown: those in clusters that its own can see, unless a closed door
   parts their areas, and those that a portal in sight is shown. */
#include "quake/mirror/stage.h"

static void measure_things(q3_stage *stage)
{
    const q3_scene *scene = q3_stage_scene(stage);
    Q3_SET_EACH (number, &scene->outline.present) {
        const q3_box *box = &scene->things[number].box;
        if (memcmp((const uint8_t *)box, (const uint8_t *)&stage->measured_boxes[number],
                   sizeof *box) == 0)
            continue;
        stage->measured_boxes[number] = *box;
        q3_map_measure(stage->map, box, &stage->footprints[number]);
    }
    stage->measured_moment = stage->moment;
}

static bool is_for(const q3_thing *thing, uint32_t slot)
{
    if (thing->show & Q3_SHOW_ONE && thing->audience != slot)
        return false;
    if (thing->show & Q3_SHOW_ALL_BUT_ONE && thing->audience == slot)
        return false;
    return !(thing->show & Q3_SHOW_MASK) || (slot < 32 && thing->audience >> slot & 1);
}

static bool are_joined(const q3_scene *scene, int32_t area, int32_t other)
{
    return area != Q3_NOWHERE && other != Q3_NOWHERE &&
           scene->outline.area_groups[area] == scene->outline.area_groups[other];
}

static bool is_open_portal(const q3_thing *thing, q3_point from)
{
    const uint32_t *words = thing->entity.words;
    float range = (float)words[Q3_ENTITY_RANGE];
    return thing->show & Q3_SHOW_PORTAL &&
           (!words[Q3_ENTITY_RANGE] ||
            q3_distance_squared(from, q3_point_at(&words[Q3_ENTITY_ORIGIN])) <= range * range);
}

static void look(const q3_stage *stage, q3_point from, uint32_t slot, q3_sight *sight)
{
    const q3_scene *scene = q3_stage_scene(stage);
    q3_place place = q3_map_locate(stage->map, from);
    for (int32_t area = 0; area < (int32_t)q3_map_area_count(stage->map); area++) {
        if (place.area == Q3_NOWHERE || are_joined(scene, place.area, area))
            sight->hidden_areas[area / 8] &= ~(1 << area % 8);
    }
    Q3_SET_EACH (number, &scene->outline.present) {
        const q3_thing *thing = &scene->things[number];
        const q3_footprint *footprint = &stage->footprints[number];
        /* A client makes its own entity from the player's state. */
        if (number == slot || q3_set_has(&sight->seen, number) || !is_for(thing, slot))
            continue;
        if (thing->show & Q3_SHOW_EVERYWHERE) {
            q3_set_add(&sight->seen, number);
        } else if ((are_joined(scene, place.area, footprint->areas[0]) ||
                    are_joined(scene, place.area, footprint->areas[1])) &&
                   q3_map_may_see(stage->map, place.cluster, footprint)) {
            q3_set_add(&sight->seen, number);
            if (is_open_portal(thing, from))
                look(stage, q3_point_at(&thing->entity.words[Q3_ENTITY_CAMERA]), slot, sight);
        }
    }
}

/* Players have the lowest numbers, so they stay. */
static void keep_what_fits(q3_entity_set *seen)
{
    int room = Q3_SNAPSHOT_ENTITIES;
    for (uint64_t *word = seen->words; word < seen->words + COUNT_OF(seen->words); word++) {
        while (__builtin_popcountll(*word) > room)
            *word ^= UINT64_C(1) << (63 - __builtin_clzll(*word));
        room -= __builtin_popcountll(*word);
    }
}

const q3_sight *q3_stage_sight(q3_stage *stage, uint8_t eye)
{
    q3_sight *sight = &q3_stage_moment(stage, stage->moment)->sights[eye];
    if (sight->known)
        return sight;
    if (stage->measured_moment != stage->moment)
        measure_things(stage);
    const uint32_t *player = q3_stage_player(stage, (q3_view){stage->moment, eye})->words;
    q3_point from = q3_point_at(&player[Q3_PLAYER_ORIGIN]);
    from.axis[2] += (float)(int32_t)player[Q3_PLAYER_EYE_HEIGHT];
    *sight = (q3_sight){.known = true};
    memset(sight->hidden_areas, 0xff, sizeof sight->hidden_areas);
    look(stage, from, player[Q3_PLAYER_SLOT], sight);
    keep_what_fits(&sight->seen);
    return sight;
}

#include "content/quest/sim/herd.h"

/* With a mob in sight, a player looks over no more than this many for a nearer one. The work for
   each player then depends on the size of a site, and not on how many mobs a crowd has drawn. */
enum { GLANCES = 32 };

throng_vec3 quest_spot_in(const throng_quest_site *site, rng *random)
{
    float x = random_between(random, site->min.x, site->max.x);
    float y = random_between(random, site->min.y, site->max.y);
    return (throng_vec3){x, y, 0};
}

void quest_wander(quest_wanderer *who, const throng_quest_site *site, float stride, rng *random)
{
    if (who->steps_left == 0) {
        throng_vec3 way = throng_vec3_sub(quest_spot_in(site, random), who->at);
        who->steps_left = 1 + (uint32_t)fminf(throng_vec3_length(way) / stride, 1e9F);
        who->step = throng_vec3_scale(way, 1.0F / who->steps_left);
    }
    who->steps_left--;
    who->at = throng_vec3_add(who->at, who->step);
}

void quest_herd_step(quest_herd *herd, const throng_quest_camp *camp, const throng_quest_site *site,
                     float stride, rng *random)
{
    if (herd->serial != camp->serial)
        herd->mobs.count = 0;
    herd->serial = camp->serial;
    for (uint32_t birth = 0; birth < camp->births; birth++)
        *ARRAY_PUSH(herd->mobs) = (quest_wanderer){.at = quest_spot_in(site, random)};
    for (uint32_t mob = 0; stride > 0 && mob < herd->mobs.count; mob++)
        quest_wander(&herd->mobs.items[mob], site, stride, random);
}

bool quest_herd_take(quest_herd *herd, throng_vec3 from, float sight, throng_vec3 *found)
{
    quest_wanderer *nearest = NULL;
    float least = sight * sight;
    for (uint32_t mob = 0; mob < herd->mobs.count && (mob < GLANCES || !nearest); mob++) {
        throng_vec3 way = throng_vec3_sub(herd->mobs.items[mob].at, from);
        if (throng_vec3_dot(way, way) <= least) {
            least = throng_vec3_dot(way, way);
            nearest = &herd->mobs.items[mob];
        }
    }
    if (!nearest)
        return false;
    *found = nearest->at;
    *nearest = herd->mobs.items[--herd->mobs.count];
    return true;
}

/* Divides regions into sites. The adaptive models get a site for each region, or two if it is
   split. The others get one for each kind of mob that quests put there, sharing its ground. */
#include "content/quest/zone.h"

enum { MOST_MOBS_IN_A_REGION = 100000 };

uint32_t quest_region_capacity(const throng_quest_zone *zone, const zone_region *region)
{
    double area = (double)(region->max.x - region->min.x) * (region->max.y - region->min.y);
    return fmin(area / 100 * zone->rules[RULE_DENSITY] + 1e-6, MOST_MOBS_IN_A_REGION);
}

uint32_t quest_region_tenants(const throng_quest_zone *zone, uint32_t region)
{
    uint32_t mobs[QUEST_SET_WORDS] = {0};
    uint32_t count = 0;
    for (uint32_t index = 0; index < zone->quest_count; index++) {
        const zone_quest *quest = &zone->quests[index];
        if (quest->region != region || quest->mob == THRONG_QUEST_NONE)
            continue;
        count += !quest_set_has(mobs, quest->mob);
        quest_set_add(mobs, quest->mob);
    }
    return count;
}

static zone_site *add_site(throng_quest_zone *zone, uint32_t index, uint32_t parts)
{
    const zone_region *region = &zone->regions[index];
    uint32_t capacity = MAX(1, quest_region_capacity(zone, region) / MAX(parts, 1));
    zone_site *site = &zone->sites[zone->site_count++];
    *site = (zone_site){.is = {.place = region->place,
                               .min = region->min,
                               .max = region->max,
                               .capacity = capacity},
                        .region = index};
    return site;
}

/* Cuts across the longer side. */
static void add_half(throng_quest_zone *zone, uint32_t index, int half)
{
    static const char *const sides[2][2] = {{"northern", "southern"}, {"western", "eastern"}};
    const zone_region *region = &zone->regions[index];
    throng_quest_site *site = &add_site(zone, index, 2)->is;
    throng_vec3 *cut = half ? &site->min : &site->max;
    bool wide = region->max.x - region->min.x >= region->max.y - region->min.y;
    if (wide)
        cut->x = (region->min.x + region->max.x) / 2;
    else
        cut->y = (region->min.y + region->max.y) / 2;
    site->place = region->halves[half] ? region->halves[half]
                                       : quest_zone_print(zone, "the %s half of %s",
                                                          sides[wide][half], region->place);
}

static void settle(throng_quest_zone *zone, zone_quest *quest)
{
    for (quest->site = 0; quest->site < zone->site_count; quest->site++) {
        const zone_site *site = &zone->sites[quest->site];
        if (site->region == quest->region && site->mob == quest->mob)
            break;
    }
    if (quest->site == zone->site_count)
        add_site(zone, quest->region, quest_region_tenants(zone, quest->region))->mob = quest->mob;
    zone_site *site = &zone->sites[quest->site];
    site->population = MAX(site->population, quest->population);
}

static uint32_t hash_layout(const throng_quest_zone *zone)
{
    uint32_t hash = quest_hash_add(QUEST_HASH_START, quest_model_names[zone->model]);
    for (uint32_t mob = 0; mob < zone->mob_count; mob++)
        hash = quest_hash_add(hash, zone->mobs[mob].is.name);
    for (const zone_site *site = zone->sites; site < zone->sites + zone->site_count; site++) {
        g_autofree char *facts =
            g_strdup_printf("%ld %ld %ld %ld %u", lroundf(site->is.min.x), lroundf(site->is.min.y),
                            lroundf(site->is.max.x), lroundf(site->is.max.y), site->mob);
        hash = quest_hash_add(hash, facts);
    }
    return hash;
}

void quest_zone_lay_out(throng_quest_zone *zone)
{
    uint32_t most = MAX(2 * zone->region_count, zone->quest_count);
    zone->sites = quest_zone_allocate(zone, most, sizeof *zone->sites);
    if (quest_model_adapts(zone->model)) {
        for (uint32_t region = 0; region < zone->region_count; region++) {
            if (!zone->regions[region].split)
                add_site(zone, region, 1);
            for (int half = 0; half < 2 && zone->regions[region].split; half++)
                add_half(zone, region, half);
        }
    } else {
        for (uint32_t quest = 0; quest < zone->quest_count; quest++) {
            if (zone->quests[quest].is.count)
                settle(zone, &zone->quests[quest]);
        }
    }
    zone->layout = hash_layout(zone);
}

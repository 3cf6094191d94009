/* A camp carries out the board's orders, and tells it how many are hunting there. Its monsters are
   the members of its group, so it can dismiss them wherever they have strayed. */
#include "quests.h"

static throng_place spot_in(throng_world *world, const throng_quest_site *site)
{
    for (int attempt = 0; attempt < 16; attempt++) {
        throng_vec3 spot = {throng_random(world, site->min.x, site->max.x),
                            throng_random(world, site->min.y, site->max.y), 0};
        if (throng_geometry_fits(throng_world_geometry(world), spot, 1))
            return (throng_place){.position = spot};
    }
    return (throng_place){.position = quests_middle_of(site)};
}

static void spawn(throng_world *world, const realm_camp *camp, realm_camp_orders orders)
{
    const throng_quest_site *site = throng_quest_site_at(quests_zone(world), orders.site);
    realm_monster *monster = monster_spawn(world, spot_in(world, site), realm_camp_kind(camp));
    realm_monster_set_home(monster, realm_camp_position(camp));
    realm_monster_set_camp(monster, orders.site + 1);
    realm_monster_set_mob(monster, orders.mob);
    realm_monster_set_serial(monster, orders.serial);
    throng_group_add(world, camp->id, monster->id);
}

static uint32_t count_hunters(throng_world *world, const realm_camp *camp, uint32_t site)
{
    enum { MOST_COUNTED = 128 };
    static const float camp_reach = 28;
    throng_id near[MOST_COUNTED];
    uint32_t count = throng_query_radius(world, throng_where(world, camp->id), camp_reach,
                                         REALM_HERO, near, MOST_COUNTED);
    uint32_t hunters = 0;
    for (uint32_t index = 0; index < count; index++)
        hunters += journal_hunts_at(world, realm_hero_see(world, near[index]), site);
    return hunters;
}

void on_camp_orders(throng_world *world, const throng_event *event)
{
    realm_camp *camp = realm_camp_edit(world, event->to);
    realm_camp_orders orders = realm_camp_orders_read(event);
    const throng_quest_site *site = throng_quest_site_at(quests_zone(world), orders.site);
    const throng_quest_mob *mob = throng_quest_mob_at(quests_zone(world), orders.mob);
    bool is_removed = orders.state == REALM_CAMP_STAGE_EMPTY || !site || !mob;
    if (is_removed || orders.serial != realm_camp_serial(camp))
        throng_group_send(world, 0, camp->id, realm_expire());
    if (is_removed) {
        throng_destroy(world, camp->id);
        return;
    }
    realm_camp_set_serial(camp, orders.serial);
    realm_camp_set_state(camp, orders.state);
    realm_camp_set_mobs(camp, mob->plural);
    realm_camp_set_kind(camp, quests_kind_of_mob(throng_assets(world), mob->name));
    realm_camp_set_strength(camp, orders.strength);
    for (uint32_t birth = 0; birth < orders.births; birth++)
        spawn(world, camp, orders);
    uint32_t hunters = count_hunters(world, camp, orders.site);
    uint32_t prey = throng_group_size(world, camp->id);
    realm_camp_set_hunters(camp, hunters);
    realm_camp_set_searching(camp, hunters > prey ? hunters - prey : 0);
    throng_send(world, 0, quests_board(world),
                realm_camp_census(.site = orders.site, .visitors = hunters));
}

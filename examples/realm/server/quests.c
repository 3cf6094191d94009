/* Loading the zone file, and passing each quest event to its entity's code. */
#include "quests.h"

int quests_kind_of_mob(const assets *loaded, const char *name)
{
    const char *space = strrchr(name, ' ');
    for (int kind = 0; kind < MONSTER_KINDS; kind++) {
        if (strcmp(space ? space + 1 : name, loaded->bestiary[kind].name) == 0)
            return kind;
    }
    return -1;
}

static void check_against_game(throng_loader *loader, const assets *loaded)
{
    const throng_quest_zone *zone = loaded->quests;
    if (throng_quest_site_at(zone, MOST_SITES))
        throng_loader_fail(loader, "quests.yaml: more than %d sites", MOST_SITES);
    const throng_quest_mob *mob;
    for (uint32_t index = 0; (mob = throng_quest_mob_at(zone, index)); index++) {
        if (quests_kind_of_mob(loaded, mob->name) < 0)
            throng_loader_fail(loader, "quests.yaml: end '%s' with a kind from bestiary.csv",
                               mob->name);
    }
    const throng_quest *quest;
    for (uint32_t index = 0; (quest = throng_quest_at(zone, index)); index++) {
        for (uint32_t item = 0; item < quest->item_count; item++) {
            if (items_kind_named(quest->items[item].name) < 0 || quest->items[item].count > 999)
                throng_loader_fail(loader,
                                   "quests.yaml: '%s' pays '%s'; use up to 999 of coin, potion, "
                                   "gem or ward",
                                   quest->name, quest->items[item].name);
        }
    }
}

static void *allocate(void *loader, size_t size)
{
    return throng_loader_allocate(loader, size);
}

void quests_load(throng_loader *loader, assets *loaded)
{
    throng_quest_zone_options options = {
        .size = sizeof options, .file = "quests.yaml", .allocate = allocate, .context = loader};
    options.text = throng_loader_read(loader, options.file, &options.text_size);
    throng_error error;
    loaded->quests = throng_quest_zone_create(&options, &error);
    if (loaded->quests)
        check_against_game(loader, loaded);
    else
        throng_loader_fail(loader, "%s", error.message);
}

void quests_start(throng_world *world)
{
    const throng_quest_hub *written;
    for (uint32_t index = 0; (written = throng_quest_hub_at(quests_zone(world), index)); index++) {
        realm_hub *hub = realm_hub_spawn(world, (throng_place){.position = written->at});
        realm_hub_set_name(hub, written->place);
        realm_hub_set_index(hub, index);
    }
    throng_id board = realm_quest_board_spawn(world)->id;
    throng_set_name(world, board, "quest board");
    throng_set_seen_by(world, board, board);
    throng_timer_start(world, board, "turn", 1, 1, realm_board_turn());
}

void quests_monster_slain(throng_world *world, const realm_monster *monster, throng_id attacker)
{
    if (!realm_monster_camp(monster))
        return;
    throng_payload loss =
        realm_camp_loss(.site = realm_monster_camp(monster) - 1, .mob = realm_monster_mob(monster),
                        .serial = realm_monster_serial(monster));
    throng_send(world, 0, quests_board(world), loss);
    throng_send(world, 0, attacker, loss);
}

bool quests_event(throng_world *world, const throng_event *event)
{
    static event_handler *const handlers[] = {
        [REALM_QUESTS_WANTED] = on_quests_wanted,     [REALM_QUESTS_ASSIGNED] = on_quests_assigned,
        [REALM_CLAIMS_RELEASED] = on_claims_released, [REALM_CAMP_ORDERS] = on_camp_orders,
        [REALM_CAMP_CENSUS] = on_camp_census,         [REALM_BOARD_TURN] = on_board_turn,
    };
    if (event->type == REALM_CAMP_LOSS && realm_quest_board_edit(world, event->to))
        quest_board_note_loss(world, event);
    else if (event->type == REALM_CAMP_LOSS)
        journal_note_kill(world, event);
    else if (event->type < sizeof handlers / sizeof *handlers && handlers[event->type])
        handlers[event->type](world, event);
    else
        return false;
    return true;
}

void quests_returned(throng_world *world, const throng_event *event)
{
    /* The hero has left, and the camps must not wait for them. */
    if (event->type == REALM_QUESTS_ASSIGNED)
        throng_send(world, 0, event->to,
                    realm_claims_released(.tasks = realm_quests_assigned_read(event).tasks));
    /* The board's inbox is full. An empty answer lets the hero ask again. */
    if (event->type == REALM_QUESTS_WANTED)
        throng_send(world, 0, event->to, realm_quests_assigned());
}

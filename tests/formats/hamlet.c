#include "formats/hamlet.h"

#include "model/entities/entity.h"

#include <throng/generated.h>

void (*hamlet_on_tick)(throng_world *world);

static uint32_t offset_of(const throng_entity *entity, const char *field)
{
    return schema_find_child(&entity->type->root, field, strlen(field))->offset;
}

static void add_to(throng_entity *entity, const char *field, uint32_t amount)
{
    uint32_t sum = entity->words[offset_of(entity, field)] + amount;
    throng_entity_write(entity, offset_of(entity, field), &sum, 1);
}

static void pack_note(const void *number, uint32_t *words)
{
    words[0] = *(const uint32_t *)number;
}

#define NOTE(number) ((throng_payload){HAMLET_NOTE, pack_note, &(uint32_t){number}})

static void start(throng_world *world, const char *area, throng_id instance)
{
    throng_entity *lamp =
        throng_entity_spawn(world, HAMLET_LAMP, (throng_place){{95, 50}, instance});
    throng_timer_start(world, lamp->id, "flicker", 0.1, 0.2, NOTE(1));
    if (area)
        return;
    const throng_entity *guild = throng_entity_spawn(world, HAMLET_GUILD, (throng_place){0});
    throng_set_name(world, guild->id, "guild");
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    throng_entity *hero = throng_entity_edit(world, HAMLET_HERO, avatar);
    if (!hero)
        return;
    uint32_t text[4] = {0};
    throng_pack_text(text, name, 12);
    throng_entity_write(hero, offset_of(hero, "name"), text, COUNT_OF(text));
    throng_entity_write(hero, offset_of(hero, "wares"), (uint32_t[]){1, 2, 7}, 3);
    add_to(hero, "gold", 100);
    throng_entity *pouch = throng_entity_spawn(world, HAMLET_POUCH, (throng_place){0});
    throng_entity_write(pouch, offset_of(pouch, "prices"),
                        (uint32_t[]){1, 'a', word_from_float(2.5F)}, 3);
    throng_set_parent(world, pouch->id, avatar);
    throng_group_add(world, throng_find_name(world, "guild"), avatar);
    throng_timer_start(world, avatar, "wages", 60, 0, NOTE(50));
    throng_tell(world, 0, avatar, NOTE(2));
}

static void obey(throng_world *world, throng_id hero, uint32_t verb)
{
    throng_id guild = throng_find_name(world, "guild");
    if (verb == ORDER_CROSS)
        throng_teleport(
            world, hero,
            (throng_place){{throng_where(world, hero).position.x < 100 ? 105 : 90, 50}});
    else if (verb == ORDER_ENTER)
        throng_enter(world, hero, "cellar", guild, (throng_vec3){90, 50});
    else if (verb == ORDER_SEND)
        throng_group_send(world, hero, guild, NOTE(10));
    else if (verb == ORDER_GREET)
        throng_group_tell(world, hero, guild, NOTE(3));
    else if (verb == ORDER_BUY)
        throng_request(world, hero, "shop", NOTE(4));
    else if (verb == ORDER_DROP)
        throng_destroy(world, throng_child(world, hero, 0));
    else
        throng_set_seen_by(world, hero, guild);
}

static void input(throng_world *world, const throng_event *given)
{
    throng_vec3 push;
    if (given->type == HAMLET_STEER)
        throng_move(world, given->to, *(throng_vec3 *)memcpy(&push, given->words, sizeof push));
    else if (given->type == HAMLET_ORDER)
        obey(world, given->to, given->words[0]);
    throng_query_ray_at(world, given->seen_tick, throng_where(world, given->to),
                        (throng_vec3){95, 50}, given->to);
}

static void event(throng_world *world, const throng_event *arrived)
{
    throng_entity *hero = throng_entity_edit(world, HAMLET_HERO, arrived->to);
    if (hero && arrived->type == HAMLET_NOTE)
        add_to(hero, "gold", arrived->words[0]);
    throng_tell_nearby(world, arrived->to, 30, NOTE(5));
}

static void tick(throng_world *world)
{
    for (throng_entity *lamp = throng_entity_first(world, HAMLET_LAMP); lamp;
         lamp = throng_entity_next(lamp)) {
        throng_id near;
        uint32_t lit =
            throng_query_radius(world, throng_where(world, lamp->id), 20, HAMLET_HERO, &near, 1);
        throng_entity_write(lamp, offset_of(lamp, "lit"), &lit, 1);
        throng_move(world, lamp->id, (throng_vec3){0, throng_tick(world) % 8 < 4 ? 0.5F : -0.5F});
    }
    if (hamlet_on_tick)
        hamlet_on_tick(world);
}

loaded_game *hamlet_load(void)
{
    return hamlet_load_with(NULL);
}

loaded_game *hamlet_load_with(const char *settings)
{
    const throng_game callbacks = {.start = start,
                                   .join = join,
                                   .input = input,
                                   .event = event,
                                   .returned = event,
                                   .tick = tick};
    throng_error error;
    loaded_game *game =
        game_load_with(SOURCE_DIR "/tests/formats/hamlet", settings, &callbacks, &error);
    if (!game)
        g_error("%s", error.message);
    return game;
}

stand_player *hamlet_join(test_stand *stand, const char *account)
{
    stand_player *player = stand_join(stand, account, NULL);
    for (int ticks = 0; !throng_client_entity_count(player->client); ticks++) {
        g_assert_cmpint(ticks, <, 100);
        stand_run_ticks(stand, 1);
    }
    return player;
}

void hamlet_order(throng_client *client, uint32_t verb)
{
    throng_value order = throng_client_begin_input(client, "order");
    throng_value_set_number(order, "verb", verb);
    throng_value_set_count(order, "words", 1);
    throng_value_set_text(order, "words.0", "ahoy");
    throng_value_set_bytes(order, "seal", "wax", 3);
    throng_value_set_count(order, "prices", 1);
    throng_value_set_number(order, "prices.0.value", -4);
    throng_value_set_number(order, "speed", 1.5);
    throng_client_send_input(client);
}

void hamlet_steer(throng_client *client)
{
    throng_value_set_vector(throng_client_begin_input(client, "steer"), "push",
                            (throng_vec3){0.25F, 0.5F});
    throng_client_send_input(client);
}

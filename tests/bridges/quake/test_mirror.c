#include "bridges/quake/arena.h"
#include "cluster/log/memory_log.h"
#include "test.h"

#define FAST "\\rate\\90000"
#define WATCHING FAST "\\spectate\\1"

static uint32_t followed_slot(const arena_guest *guest)
{
    const uint32_t *player = guest->client->newest->player.words;
    assert_true(player[Q3_PLAYER_FLAGS] & Q3_FLAG_FOLLOWING);
    return player[Q3_PLAYER_SLOT];
}

static void command(arena *game, const arena_guest *guest, const char *text)
{
    q3_client_command(guest->client, text);
    arena_play(game, 4);
}

static void stir(arena *game)
{
    static const float rooms[] = {NEAR_X, MIDDLE_X, FAR_X};
    rng *random = &game->random;
    for (int change = 0; change < 60; change++) {
        uint32_t number = Q3_SLOTS + random_below(random, 200);
        q3_thing *thing = arena_place(game, number, rooms[random_below(random, 3)]);
        float real = (float)random_below(random, 20000) / 2 - 5000;
        memcpy(&thing->entity.words[Q3_ENTITY_POSITION + random_below(random, 6)], &real, 4);
        thing->entity.words[Q3_ENTITY_TYPE] = random_below(random, 4);
        if (random_chance(random, 0.2))
            game->scene.outline.present.words[number / 64] ^= UINT64_C(1) << number % 64;
    }
    uint32_t slot = random_below(random, 2);
    arena_stand(game, slot, rooms[random_below(random, 3)]);
    game->scene.slots[slot].player.words[Q3_PLAYER_HEALTH] = random_below(random, 200) - 100;
}

/* With the door open, only the two end rooms are hidden from each other. */
static void assert_shows_scene(const arena *game, const q3_snapshot *snapshot)
{
    uint32_t slot = snapshot->player.words[Q3_PLAYER_SLOT];
    q3_player player = game->scene.slots[slot].player;
    player.words[Q3_PLAYER_FLAGS] = snapshot->player.words[Q3_PLAYER_FLAGS];
    player.words[Q3_PLAYER_PING] = 0;
    assert_memory_equal(&snapshot->player, &player, sizeof player);
    uint32_t count = 0;
    Q3_SET_EACH (number, &game->scene.outline.present) {
        const q3_thing *thing = &game->scene.things[number];
        float apart = thing->box.low.axis[0] - q3_point_at(&player.words[Q3_PLAYER_ORIGIN]).axis[0];
        if (number == slot || apart > 1500 || apart < -1500)
            continue;
        q3_entity expected = thing->entity;
        expected.words[0] = number;
        assert_true(count < snapshot->entities.count);
        assert_memory_equal(&snapshot->entities.items[count++], &expected, sizeof expected);
    }
    assert_int_equal(count, snapshot->entities.count);
}

TEST(every_snapshot_shows_the_scene_exactly_under_loss)
{
    arena *game = arena_create((q3_mirror_options){0});
    game->loss = 0.2;
    arena_join(game, FAST);
    arena_join(game, FAST "\\snaps\\7");
    const arena_guest *spectator = arena_join(game, WATCHING);
    /* These share a view, but not what they have acknowledged. */
    arena_join(game, WATCHING);
    arena_join(game, WATCHING);
    arena_stand(game, 0, NEAR_X);
    arena_stand(game, 1, NEAR_X);
    uint32_t checked = 0;
    for (int frame = 0; frame < 400; frame++) {
        stir(game);
        if (frame % 20 == 0)
            q3_client_command(spectator->client, "follownext");
        /* For longer than any snapshot is kept. */
        game->guests[0].deaf = frame >= 200 && frame < 250;
        arena_play(game, 1);
        for (uint32_t index = 0; index < game->guest_count; index++) {
            const q3_snapshot *newest = game->guests[index].client->newest;
            if (newest->time_ms != game->scene.outline.time_ms)
                continue;
            assert_shows_scene(game, newest);
            checked++;
        }
    }
    assert_in_range(checked, 1000, 1600);
    arena_destroy(game);
}

TEST(doors_walls_portals_and_audiences_decide_what_is_seen)
{
    arena *game = arena_create((q3_mirror_options){0});
    const arena_guest *ann = arena_join(game, FAST);
    arena_stand(game, 0, NEAR_X);
    arena_place(game, 100, MIDDLE_X);
    arena_place(game, 101, FAR_X);
    arena_place(game, 102, FAR_X)->show = Q3_SHOW_EVERYWHERE;
    arena_place(game, 103, 0);
    arena_place(game, 104, NEAR_X)->show = Q3_SHOW_ALL_BUT_ONE;
    arena_place(game, 105, NEAR_X)->show = Q3_SHOW_ONE;
    arena_place(game, 106, NEAR_X)->show = Q3_SHOW_ONE;
    game->scene.things[106].audience = 1;
    arena_play(game, 1);
    assert_true(arena_sees(ann, 100) && arena_sees(ann, 102) && arena_sees(ann, 105));
    assert_false(arena_sees(ann, 0) || arena_sees(ann, 101));
    assert_false(arena_sees(ann, 104) || arena_sees(ann, 106));
    assert_int_equal(ann->client->newest->hidden_areas[0], 0xfc);

    game->scene.outline.area_groups[1] = 1;
    arena_play(game, 1);
    assert_true(arena_sees(ann, 103) && !arena_sees(ann, 100));
    assert_int_equal(ann->client->newest->hidden_areas[0], 0xfe);

    q3_thing *portal = arena_place(game, 107, NEAR_X);
    portal->show = Q3_SHOW_PORTAL;
    memcpy(&portal->entity.words[Q3_ENTITY_CAMERA], &(float){FAR_X}, sizeof(float));
    arena_play(game, 1);
    assert_true(arena_sees(ann, 101));
    portal->entity.words[Q3_ENTITY_RANGE] = 200;
    arena_play(game, 1);
    assert_false(arena_sees(ann, 101));

    for (uint32_t number = 200; number < 600; number++)
        arena_place(game, number, NEAR_X);
    arena_play(game, 1);
    assert_int_equal(ann->client->newest->entities.count, Q3_SNAPSHOT_ENTITIES);
    arena_destroy(game);
}

TEST(a_burst_of_commands_arrives_once_and_in_order)
{
    arena *game = arena_create((q3_mirror_options){0});
    const arena_guest *ann = arena_join(game, FAST);
    game->loss = 0.3;
    for (int index = 0; index < 500; index++) {
        g_autofree char *text = g_strdup_printf("print %d", index);
        q3_match_tell(&game->match, 0, text);
    }
    g_autofree char *long_text = g_strnfill(2500, 'x');
    q3_match_set_string(&game->match, 24, long_text);
    q3_client_command(ann->client, "say 100%");
    arena_play(game, 200);
    for (int index = 0; index < 500; index++)
        assert_int_equal(g_ascii_strtoll((char *)ann->commands->pdata[index] + 6, NULL, 10), index);
    assert_int_equal(arena_count(ann->commands, "print"), 500);
    assert_string_equal(ann->client->strings[24], long_text);
    assert_int_equal(arena_count(game->requests, "say 100."), 1);
    arena_destroy(game);
}

TEST(players_survive_a_lost_gamestate_a_new_level_and_a_new_server)
{
    arena *game = arena_create((q3_mirror_options){0});
    arena_guest *ann = arena_join(game, FAST);
    q3_match_set_string(&game->match, 40, "of the old level");
    arena_play(game, 50);
    arena_change_level(game);
    ann->deaf = true;
    arena_play(game, 3);
    ann->deaf = false;
    arena_await(game, ann);
    assert_int_equal(ann->client->gamestates, 2);
    assert_null(ann->client->strings[40]);

    arena_replace_server(game);
    arena_await(game, ann);
    arena_play(game, 2);
    assert_int_equal(ann->client->gamestates, 3);
    assert_int_equal(ann->client->newest->player.words[Q3_PLAYER_TIME], ann->move.time_ms);
    assert_in_range(game->scene.slots[0].player.words[Q3_PLAYER_PING], 0, 100);
    arena_destroy(game);
}

TEST(a_match_outlives_its_log)
{
    arena *game = arena_create((q3_mirror_options){0});
    const arena_guest *ann = arena_join(game, FAST);
    log_link *link = game->match.link;
    memory_log_lose(link, Q3_MATCH_STREAM);
    memory_log_lose(link, game->match.level);
    arena_place(game, 100, NEAR_X);
    arena_play(game, 4);
    assert_true(arena_sees(ann, 100));
    assert_int_equal(ann->client->gamestates, 1);
    uint64_t epoch;
    uint64_t maps;
    memory_log_look(link, game->match.level, &epoch, &maps);
    assert_int_equal(maps, 1);

    /* With its game server too, and so with frames numbered afresh. */
    arena_play(game, 100);
    memory_log_lose(link, Q3_MATCH_STREAM);
    game->match.number = 0;
    arena_replace_server(game);
    arena_play(game, 20);
    assert_int_equal(ann->client->gamestates, 2);
    arena_destroy(game);
}

TEST(spectators_need_no_slot_switch_players_and_can_take_a_free_slot)
{
    arena *game = arena_create((q3_mirror_options){0});
    game->slot_count = 2;
    const arena_guest *ann = arena_join(game, FAST);
    arena_join(game, FAST);
    q3_match_set_string(&game->match, Q3_FIRST_PLAYER_INFO + 1, "n\\^1Bob\\t\\0");
    q3_match_set_string(&game->match, Q3_SCOREBOARD, "scores 2");
    arena_guest *third = arena_join(game, FAST);
    assert_int_equal(followed_slot(third), 0);
    command(game, third, "follow bob");
    assert_int_equal(followed_slot(third), 1);
    third->move.buttons = Q3_BUTTON_ATTACK;
    arena_play(game, 2);
    assert_int_equal(followed_slot(third), 0);
    command(game, third, "score");
    assert_int_equal(arena_count(third->commands, "scores 2"), 1);
    q3_match_set_string(&game->match, Q3_INTERMISSION, "1");
    arena_play(game, 1);
    assert_int_equal(arena_count(third->commands, "scores 2"), 2);

    command(game, third, "team free");
    assert_int_equal(arena_count(third->commands, "No slot is free"), 1);
    q3_client_leave(ann->client);
    arena_play(game, 2);
    assert_int_equal(followed_slot(third), 1);
    command(game, third, "team free");
    arena_await(game, third);
    assert_int_equal(third->client->slot, 0);
    assert_int_equal(third->client->newest->player.words[Q3_PLAYER_FLAGS], 0);
    arena_destroy(game);
}

static void tell_both(arena *game, const char *text)
{
    q3_match_tell(&game->match, 0, text);
    q3_match_tell(&game->match, 1, text);
}

TEST(spectators_hear_only_what_is_public_and_see_it_late)
{
    arena *game = arena_create((q3_mirror_options){.delay_ms = 2000});
    const arena_guest *ann = arena_join(game, FAST);
    const arena_guest *bob = arena_join(game, FAST);
    const arena_guest *spectator = arena_join(game, WATCHING);
    arena_play(game, 50);
    assert_int_equal(ann->client->newest->time_ms - spectator->client->newest->time_ms, 2000);
    tell_both(game, "chat \"Ann: open\"");
    tell_both(game, "chat \"\x19[Ann]: secret\"");
    tell_both(game, "tchat \"Ann: secret\"");
    q3_match_tell(&game->match, 0, "chat \"only secret\"");
    arena_play(game, 39);
    assert_int_equal(arena_count(ann->commands, "secret"), 3);
    assert_int_equal(arena_count(bob->commands, "secret"), 2);
    assert_int_equal(arena_count(spectator->commands, "open"), 0);
    arena_play(game, 3);
    assert_int_equal(arena_count(spectator->commands, "open"), 1);
    assert_int_equal(arena_count(spectator->commands, "secret"), 0);

    arena_change_level(game);
    arena_play(game, 30);
    assert_int_equal(spectator->client->gamestates, 1);
    arena_play(game, 30);
    assert_int_equal(spectator->client->gamestates, 2);
    assert_int_equal(spectator->client->state, Q3_CLIENT_PLAYING);
    arena_destroy(game);
}

TEST(a_client_gets_its_rate_and_the_game_only_so_many_commands)
{
    arena *game = arena_create((q3_mirror_options){0});
    arena_guest *slow = arena_join(game, "\\rate\\4000");
    arena_guest *seldom = arena_join(game, FAST "\\snaps\\5");
    slow->bytes = seldom->snapshots = 0;
    for (int frame = 0; frame < 200; frame++) {
        stir(game);
        q3_client_command(seldom->client, "say spam");
        arena_play(game, 1);
    }
    assert_in_range(slow->bytes, 30000, 42000);
    assert_true(slow->client->newest->flags & Q3_SNAPSHOT_RATE_DELAYED);
    assert_int_equal(seldom->snapshots, 50);
    assert_in_range(arena_count(game->requests, "spam"), 20, 28);
    arena_destroy(game);
}

TEST(clients_are_told_why_they_must_go)
{
    arena *game = arena_create((q3_mirror_options){.most_viewers = 2});
    const arena_guest *ann = arena_join(game, FAST);
    const arena_guest *bob = arena_join(game, FAST);
    const arena_guest *late = arena_connect(game, FAST);
    arena_play(game, 3);
    assert_string_equal(late->client->complaint, "This mirror is full.");
    q3_match_answer(&game->match, Q3_EVENT_DROPPED, game->scene.slots[0].session, "was kicked");
    arena_play(game, 1);
    assert_string_equal(ann->client->complaint, "was kicked");
    q3_mirror_close(game->mirror);
    arena_play(game, 1);
    assert_string_equal(bob->client->complaint, "the mirror has closed");
    assert_int_equal(game->scene.slots[1].status, Q3_SLOT_FREE);
    arena_destroy(game);
}

TEST(a_client_may_change_its_port_and_a_silent_one_loses_its_slot)
{
    arena *game = arena_create((q3_mirror_options){0});
    arena_guest *ann = arena_join(game, FAST);
    ann->place.port++;
    arena_await(game, ann);
    game->loss = 1;
    arena_play(game, 25000 / ARENA_FRAME_MS);
    assert_int_equal(game->scene.slots[0].player.words[Q3_PLAYER_PING], Q3_NO_PING);
    arena_play(game, 6000 / ARENA_FRAME_MS);
    assert_int_equal(game->scene.slots[0].status, Q3_SLOT_FREE);
    arena_destroy(game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_snapshot_shows_the_scene_exactly_under_loss),
        cmocka_unit_test(doors_walls_portals_and_audiences_decide_what_is_seen),
        cmocka_unit_test(a_burst_of_commands_arrives_once_and_in_order),
        cmocka_unit_test(players_survive_a_lost_gamestate_a_new_level_and_a_new_server),
        cmocka_unit_test(a_match_outlives_its_log),
        cmocka_unit_test(spectators_need_no_slot_switch_players_and_can_take_a_free_slot),
        cmocka_unit_test(spectators_hear_only_what_is_public_and_see_it_late),
        cmocka_unit_test(a_client_gets_its_rate_and_the_game_only_so_many_commands),
        cmocka_unit_test(clients_are_told_why_they_must_go),
        cmocka_unit_test(a_client_may_change_its_port_and_a_silent_one_loses_its_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* One player in a crowd that does not fit their bandwidth, against the true state. */
#include "test.h"

#include "cluster/mirror/state.h"
#include "parade.h"
#include "sim/oracle.h"
#include "sim/stand.h"

enum { BUDGET = 64000 / 25, NEAREST = 32, IN_VIEW = MARCHERS + 2 };

typedef struct fixture {
    loaded_game *game;
    test_stand *stand;
    world_ledger *ledger;
    stand_player *player;
    throng_client *client;

    uint32_t bytes; /* Sent in the last tick. */
    GChecksum *checksum;
    /* A link that is full drops what does not fit its queue. */
    uint32_t link_bytes_a_tick, link_room, dropped_bytes;
} fixture;

static void tap(stand_player *to, const uint8_t *payload, size_t size)
{
    fixture *made = to->user;
    made->bytes += size;
    g_checksum_update(made->checksum, payload, (gssize)size);
    if (!made->link_bytes_a_tick)
        return;
    bool fits = size <= made->link_room;
    to->down.loss = fits ? 0 : 1;
    made->link_room -= fits ? size : 0;
    made->dropped_bytes += fits ? 0 : size;
}

/* Returns the mean bytes a tick. */
static uint32_t run(fixture *made, uint32_t ticks)
{
    uint32_t total = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        made->bytes = 0;
        made->link_room = MIN(made->link_room + made->link_bytes_a_tick, 4 * PACKET_MAX_BYTES);
        stand_run_ticks(made->stand, 1);
        ledger_update(made->ledger);
        assert_true(made->bytes <= BUDGET);
        total += made->bytes;
    }
    return total / ticks;
}

static uint32_t count_changes(const fixture *made, int32_t kind)
{
    uint32_t count = 0;
    for (throng_change change; throng_client_next_change(made->client, &change);)
        count += change.kind == kind;
    return count;
}

/* Returns once the view has filled. */
static void set_up_zones(fixture *made, uint64_t secret_seed, uint32_t zones)
{
    *made = (fixture){.game = parade_load(), .checksum = g_checksum_new(G_CHECKSUM_MD5)};
    parade.secret_seed = secret_seed;
    made->stand = stand_create(
        &(stand_options){.game = made->game, .seed = 1, .zones = zones, .nodes = zones});
    made->stand->wiretap = tap;
    made->ledger = ledger_create(made->game->schema, made->stand->log);
    made->player = stand_join(made->stand, "Ada", NULL);
    made->player->user = made;
    made->client = made->player->client;
    run(made, 40);
    assert_int_equal(count_changes(made, THRONG_ENTITY_ENTERED), IN_VIEW);
}

static void set_up(fixture *made, uint64_t secret_seed)
{
    set_up_zones(made, secret_seed, 1);
}

static void tear_down(fixture *made)
{
    assert_int_equal(throng_client_count(made->client, THRONG_COUNT_MALFORMED), 0);
    g_checksum_free(made->checksum);
    ledger_destroy(made->ledger);
    stand_destroy(made->stand);
    game_free(made->game);
}

static throng_vec3 true_place(const fixture *made, throng_id id)
{
    return entity_position(ledger_find(made->ledger, id));
}

static float metres_wrong(const fixture *made, throng_id id)
{
    throng_value seen = throng_client_entity(made->client, id);
    assert_non_null(seen.field);
    return throng_vec3_distance(throng_value_vector(seen, "position"), true_place(made, id));
}

static bool is_fresh(const fixture *made, throng_id id)
{
    return metres_wrong(made, id) < 0.02F;
}

/* Returns how many of the rest are stale. */
static uint32_t assert_near_and_important_are_fresh(const fixture *made)
{
    assert_true(is_fresh(made, parade.target));
    for (int member = 0; member < PARTY_MEMBERS; member++)
        assert_true(is_fresh(made, parade.party[member]));
    throng_vec3 eye = true_place(made, throng_client_avatar(made->client));
    float distances[IN_VIEW] = {0};
    float nearest_stale = INFINITY;
    uint32_t stale = 0;
    assert_int_equal(throng_client_entity_count(made->client), IN_VIEW);
    for (uint32_t index = 0; index < IN_VIEW; index++) {
        throng_id id = throng_client_entity_at(made->client, index);
        bool is_placed = ledger_find(made->ledger, id)->type->position;
        distances[index] = is_placed ? throng_vec3_distance(eye, true_place(made, id)) : INFINITY;
        if (is_placed && !is_fresh(made, id)) {
            nearest_stale = fminf(nearest_stale, distances[index]);
            stale++;
        }
    }
    uint32_t nearer = 0;
    for (uint32_t index = 0; index < IN_VIEW; index++)
        nearer += distances[index] < nearest_stale;
    assert_true(nearer > NEAREST);
    return stale;
}

TEST(the_near_and_the_important_come_in_every_tick_and_the_far_glide)
{
    fixture made;
    set_up(&made, 0);
    throng_id ids[IN_VIEW];
    for (uint32_t index = 0; index < IN_VIEW; index++)
        ids[index] = throng_client_entity_at(made.client, index);
    static throng_pose poses[2][IN_VIEW];
    uint32_t standing = 0;
    for (int tick = 0; tick < 30; tick++) {
        run(&made, 1);
        assert_true(assert_near_and_important_are_fresh(&made) > MARCHERS / 2);
        throng_client_poses(made.client, ids, IN_VIEW, throng_client_draw_tick(made.client),
                            poses[tick % 2]);
        for (uint32_t index = 0; tick && index < IN_VIEW; index++) {
            float step = throng_vec3_distance(poses[0][index].position, poses[1][index].position);
            assert_true(step < 2.5F * parade_stride);
            standing += step < parade_stride / 10;
            assert_true(metres_wrong(&made, ids[index]) < 8 * parade_stride);
        }
    }
    assert_true(standing < 30 * MARCHERS / 100);
    tear_down(&made);
}

TEST(nothing_leaves_as_a_view_goes_whole_and_is_thinned_again)
{
    fixture made;
    set_up(&made, 0);
    made.player->down.loss = made.player->up.loss = 0.05;
    for (int tick = 0; tick < 260; tick++) {
        parade.halted = tick < 180;
        if (tick == 180) {
            assert_int_equal(made.player->seat->crowd.phase, CROWD_OFF);
            assert_int_equal(oracle_count_mismatches(made.game, made.ledger, made.client, NULL), 0);
        }
        run(&made, 1);
        assert_int_equal(count_changes(&made, THRONG_ENTITY_LEFT), 0);
    }
    made.player->down.loss = 0;
    run(&made, 3);
    assert_true(assert_near_and_important_are_fresh(&made) > MARCHERS / 2);
    tear_down(&made);
}

static void run_until_phase(fixture *made, crowd_phase phase, uint32_t in_view)
{
    const crowd_state *crowd = &made->player->seat->crowd;
    for (int tick = 0, after = 0; after < 5; tick++) {
        assert_true(tick < 1000);
        run(made, 1);
        assert_int_equal(throng_client_entity_count(made->client), in_view);
        after += crowd->phase == phase && !crowd->is_handing_over;
    }
}

TEST(nothing_leaves_as_a_view_is_thinned_on_a_poor_link)
{
    fixture made;
    set_up(&made, 0);
    parade.halted = true;
    run_until_phase(&made, CROWD_OFF, IN_VIEW);
    parade.halted = false;
    made.player->down.loss = 0.7;
    run_until_phase(&made, CROWD_ON, IN_VIEW);
    tear_down(&made);
}

TEST(those_between_shards_stay_in_view_as_it_changes_over)
{
    fixture made;
    set_up_zones(&made, 0, 2);
    const mirror_player *seat = made.player->seat;
    const stand_process *running = stand_node_of(made.stand, seat->avatar->source);
    for (uint32_t index = 0; index < made.stand->processes.count; index++) {
        stand_process *each = made.stand->processes.items[index];
        each->paused_until_us = each->mirror || each == running ? 0 : UINT64_MAX;
    }
    run(&made, 20);
    uint32_t adrift = 0;
    TABLE_EACH (&seat->mirror->table, entity)
        adrift += entity->standing == ENTITY_ADRIFT;
    assert_true(adrift > 0);
    parade.halted = true;
    run_until_phase(&made, CROWD_OFF, IN_VIEW);
    parade.halted = false;
    for (int beat = 0; beat < 10; beat++)
        mirror_note_beat(seat->mirror, made.game->tick_us, true);
    run_until_phase(&made, CROWD_ON, IN_VIEW);
    tear_down(&made);
}

/* Together they are several times what the stream holds. */
TEST(large_entities_are_sent_once_and_stay_as_a_view_goes_whole)
{
    fixture made;
    set_up(&made, 0);
    const mirror_player *seat = made.player->seat;
    for (parade.colour = 1; parade.colour < 3; parade.colour++) {
        run(&made, 150);
        assert_int_equal(seat->stream.pending.count, 0);
    }
    parade.colour = 2;
    parade.halted = true;
    made.player->down.loss = 0.1;
    run_until_phase(&made, CROWD_OFF, IN_VIEW + BANNERS);
    assert_int_equal(oracle_count_mismatches(made.game, made.ledger, made.client, NULL), 0);
    tear_down(&made);
}

static char *checksum_of_all_sent(uint64_t secret_seed)
{
    fixture made;
    set_up(&made, secret_seed);
    parade.shouting = true;
    run(&made, 8);
    char *checksum = g_strdup(g_checksum_get_string(made.checksum));
    tear_down(&made);
    return checksum;
}

/* Spies dart about beside the player and shout, and one is marked as important. */
TEST(no_byte_of_a_crowd_depends_on_anything_hidden)
{
    g_autofree char *one = checksum_of_all_sent(1);
    g_autofree char *other = checksum_of_all_sent(2);
    assert_string_equal(one, other);
}

TEST(a_mirror_short_of_time_sheds_the_far_crowd_and_recovers)
{
    fixture made;
    set_up(&made, 0);
    throng_mirror *mirror = made.player->mirror->mirror;
    const play_quality *reported = &mirror_get_status(mirror)->quality;
    assert_int_equal(reported->shed_percent, 0);
    for (int tick = 0; tick < 20; tick++) {
        mirror_note_beat(mirror, made.game->tick_us, true);
        run(&made, 1);
        assert_near_and_important_are_fresh(&made);
    }
    assert_in_range(made.bytes, BUDGET / 4, BUDGET * 2 / 5);
    assert_int_equal(reported->shed_percent, 100);
    for (int beat = 0; beat < 60; beat++)
        mirror_note_beat(mirror, made.game->tick_us / 10, false);
    assert_true(run(&made, 5) > BUDGET * 9 / 10);
    assert_int_equal(reported->shed_percent, 0);
    tear_down(&made);
}

TEST(a_full_link_gets_fewer_bytes_and_a_noisy_one_does_not)
{
    fixture made;
    set_up(&made, 0);
    made.link_bytes_a_tick = BUDGET / 2;
    run(&made, 50);
    made.dropped_bytes = 0;
    uint32_t bytes = run(&made, 80);
    assert_in_range(bytes, BUDGET * 3 / 10, BUDGET * 11 / 20);
    assert_true(made.dropped_bytes / 80 < bytes / 10);
    tear_down(&made);

    set_up(&made, 0);
    made.player->down.loss = 0.25;
    run(&made, 80);
    assert_true(run(&made, 50) > BUDGET * 8 / 10);
    tear_down(&made);
}

TEST(a_din_is_cut_to_the_nearest_and_drowns_no_other_event)
{
    enum { TICKS = 15 };
    fixture made;
    set_up(&made, 0);
    uint32_t shouts = 0;
    uint32_t horns = 0;
    for (int tick = 0; tick < TICKS + 2; tick++) {
        parade.shouting = tick < TICKS;
        run(&made, 1);
        assert_near_and_important_are_fresh(&made);
        throng_vec3 eye = true_place(&made, throng_client_avatar(made.client));
        for (throng_value event; (event = throng_client_next_event(made.client)).field;) {
            bool is_horn = strcmp(throng_value_name(event), "horn") == 0;
            assert_true(is_horn ||
                        throng_vec3_distance(throng_value_vector(event, "at"), eye) < 30);
            horns += is_horn;
            shouts += !is_horn;
        }
    }
    assert_int_equal(horns, TICKS);
    assert_in_range(shouts, 20 * TICKS, MARCHERS * TICKS / 10);
    tear_down(&made);
}

/* An argument asks for the slow ones. */
int main(int count, __attribute__((unused)) char **arguments)
{
    const struct CMUnitTest slow[] = {
        cmocka_unit_test(nothing_leaves_as_a_view_is_thinned_on_a_poor_link),
        cmocka_unit_test(those_between_shards_stay_in_view_as_it_changes_over),
        cmocka_unit_test(large_entities_are_sent_once_and_stay_as_a_view_goes_whole),
        cmocka_unit_test(a_full_link_gets_fewer_bytes_and_a_noisy_one_does_not),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_near_and_the_important_come_in_every_tick_and_the_far_glide),
        cmocka_unit_test(nothing_leaves_as_a_view_goes_whole_and_is_thinned_again),
        cmocka_unit_test(no_byte_of_a_crowd_depends_on_anything_hidden),
        cmocka_unit_test(a_mirror_short_of_time_sheds_the_far_crowd_and_recovers),
        cmocka_unit_test(a_din_is_cut_to_the_nearest_and_drowns_no_other_event),
    };
    return count > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
                     : cmocka_run_group_tests(tests, NULL, NULL);
}

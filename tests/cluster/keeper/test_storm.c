/* The real keeper and store on the simulated stand. Players come and go, gifts come in and
   withdrawals go out, while nodes, the keeper and the whole world are killed. No coin may be lost
   or doubled. With a number as its argument it runs that many seeds. */
#include "cluster/keeper/keeper.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/wire/patch.h"
#include "sim/stand.h"
#include "test.h"

#include <glib/gstdio.h>

enum { CUSTOMERS = 4, STORM_STEPS = 2500, GIFT = 10, CHANGE = 1 };

static uint64_t seeds = 4;
static uint32_t refunds_made;

typedef struct storm {
    loaded_game *game;
    store *kept;
    rng random;
    test_stand *stand;
    throng_keeper *keeper;
    GHashTable *withdrawals; /* As the service has seen them. */
    uint32_t gifts[CUSTOMERS];
} storm;

static uint32_t draw(storm *run, uint32_t limit)
{
    return (uint32_t)random_below(&run->random, limit);
}

static const char *account_of(uint32_t index)
{
    return (const char *[]){"a", "b", "c", "d"}[index];
}

static void restart_keeper(storm *run)
{
    keeper_destroy(run->keeper);
    log_service *way = &run->stand->processes.items[0]->service;
    run->keeper = keeper_create(run->game, way, run->kept);
}

static void end_world(storm *run)
{
    g_clear_pointer(&run->keeper, keeper_destroy);
    stand_destroy(run->stand);
}

static void begin_world(storm *run)
{
    run->stand = stand_create(&(stand_options){run->game, draw(run, 1000), 1 + draw(run, 4), 2,
                                               .kept = run->kept, .has_own_keeper = true});
    for (uint32_t index = 0; index < run->stand->processes.count; index++)
        run->stand->processes.items[index]->log_delay_us = draw(run, 3) * draw(run, 30000);
    for (uint32_t index = 0; index < CUSTOMERS; index++)
        stand_join(run->stand, account_of(index), NULL)->wants_to_play = draw(run, 2);
    restart_keeper(run);
}

static backend_message gold_for(const storm *run, const char *account, const char *type,
                                uint32_t gold, buffer *payload)
{
    put_varint(payload, schema_find_type(run->game->schema, type)->index);
    patch_write_whole(payload, &gold, 1);
    backend_message made = {.payload = cursor_over(payload->items, payload->count)};
    g_strlcpy(made.account, account, sizeof made.account);
    return made;
}

/* Sends the next gift, or the last again. */
static void give(storm *run, uint32_t index, bool again)
{
    if (!keeper_get_status(run->keeper)->ready || (again && !run->gifts[index]))
        return;
    g_autofree char *key = g_strdup_printf("%u-%u", index, run->gifts[index] += !again);
    buffer payload = {0};
    backend_message gift = gold_for(run, account_of(index), "gift", GIFT, &payload);
    assert_int_equal(keeper_deliver(run->keeper, key, "", &gift, NULL),
                     again ? DELIVERY_REPEATED : DELIVERY_STORED);
    free(payload.items);
}

/* The service acts once on each id, and half its answers are lost. */
static void serve_requests(storm *run)
{
    due_requests due = {0};
    keeper_take_requests(run->keeper, 8, 200000, &due);
    for (uint32_t index = 0; index < due.count; index++) {
        due_request *request = &due.items[index];
        g_hash_table_add(run->withdrawals, g_strdup(request->id));
        request->payload.count = 0;
        backend_message answer =
            gold_for(run, request->sent.account, "answer", CHANGE, &request->payload);
        if (draw(run, 2))
            keeper_settle_request(run->keeper, request->id, &answer);
        free(request->payload.items);
    }
    free(due.items);
}

static void step(storm *run)
{
    stand_step(run->stand);
    /* The date leaps about, by years. */
    keeper_update(run->keeper, run->stand->now_us, random_next(&run->random) >> 12);
    assert_false(keeper_get_status(run->keeper)->problem.code);
    serve_requests(run);
}

static void come_back(stand_player *player)
{
    if (!player->wants_to_play)
        throng_client_restart(player->client);
    player->wants_to_play = true;
}

static void do_something(storm *run)
{
    uint32_t index = draw(run, CUSTOMERS);
    stand_player *player = run->stand->players.items[index];
    throng_director *director = stand_director(run->stand);
    stand_process *node = stand_node_of(run->stand, 1 + draw(run, 3));
    uint32_t roll = draw(run, 1500);
    if (roll < 3) {
        end_world(run);
        begin_world(run);
    } else if (roll < 5) {
        restart_keeper(run);
    } else if (roll < 7 && node) {
        stand_crash(node);
        stand_add(run->stand, PROCESS_NODE);
    } else if (roll < 10 && node) {
        node->paused_until_us = run->stand->now_us + draw(run, 900000);
    } else if (roll < 14 && director) {
        director_split(director, 2 + draw(run, 3), &(uint32_t){0}, NULL);
    } else if (roll < 60 && player->wants_to_play) {
        stand_leave(player);
    } else if (roll < 60) {
        come_back(player);
    } else if (roll < 80) {
        keeper_kick(run->keeper, account_of(index), "go");
    } else if (roll < 200) {
        give(run, index, roll < 110);
    } else if (roll < 300) {
        throng_value_set_text(throng_client_begin_input(player->client, "order"), "word",
                              "withdraw");
        throng_client_send_input(player->client);
    }
}

static uint32_t field_of(const throng_entity *entity, const char *name)
{
    const schema_field *field = schema_find_child(&entity->type->root, name, strlen(name));
    return field ? entity->words[field->offset] : 0;
}

static void run_for(storm *run, uint32_t seconds, bool playing)
{
    for (uint32_t steps = 0; steps < seconds * 1000000 / STAND_STEP_US; steps++) {
        for (uint32_t index = 0; index < CUSTOMERS; index++) {
            stand_player *player = run->stand->players.items[index];
            if (playing)
                come_back(player);
            else
                stand_leave(player);
        }
        step(run);
    }
}

/* What came back to avatars as they last left. Counts those that have reached theirs. */
static uint32_t count_waiting_refunds(storm *run)
{
    uint32_t waiting = 0;
    store_begin(run->kept, STORE_READ);
    store_rows *rows = STORE_QUERY(
        run->kept, "SELECT payload FROM world_deliveries WHERE key LIKE 'returned event %'");
    while (store_next(rows)) {
        cursor payload = store_blob(rows, 0);
        uint32_t gold = 0;
        refunds_made += !payload.left;
        take_varint(&payload);
        waiting += patch_read_whole(&payload, &gold, 1) ? gold : 0;
    }
    assert_true(store_commit(run->kept, NULL));
    return waiting;
}

/* Everyone plays until all that waited has reached them, and then leaves, so that no gold moves. */
static void audit(storm *run)
{
    run_for(run, 8, true);
    run_for(run, 4, false);
    run_for(run, 3, true);
    run_for(run, 4, false);
    throng_id teller = keeper_find_listed(run->keeper, listing_hash_name("teller"));
    uint32_t gold = field_of(keeper_find(run->keeper, teller), "gold") + count_waiting_refunds(run);
    uint32_t gifts = 0;
    uint32_t answers = 0;
    for (uint32_t index = 0; index < CUSTOMERS; index++) {
        buffer family = {0};
        assert_true(
            keeper_read_account(run->keeper, account_of(index), &(account_ban){0}, &family, NULL));
        entity_table table = {run->game->schema};
        family_reader reader = family_begin(cursor_over(family.items, family.count));
        assert_int_equal(reader.ids.left, 2 * sizeof(throng_id));
        const throng_entity *customer = family_next(&reader, &table);
        gold += field_of(customer, "gold") + field_of(family_next(&reader, &table), "gold");
        assert_int_equal(field_of(customer, "gifts"), run->gifts[index]);
        gifts += run->gifts[index];
        answers += field_of(customer, "answers");
        table_release(&table);
        free(family.items);
    }
    uint32_t withdrawals = g_hash_table_size(run->withdrawals);
    assert_true(gifts > 50 && withdrawals > 0);
    assert_int_equal(answers, withdrawals);
    assert_int_equal(gold, gifts * GIFT - withdrawals * (3 - CHANGE));
}

TEST(nothing_is_lost_or_doubled)
{
    loaded_game *game = game_load(BUILD_DIR "/worlds/bank", "restless=1\nrefunds=1", NULL);
    assert_non_null(game);
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        print_message("seed %lu\n", seed);
        g_autofree char *folder = g_dir_make_tmp("throng-storm-XXXXXX", NULL);
        g_autofree char *file = g_build_filename(folder, "world.db", NULL);
        storm run = {game, keeper_open_store(NULL, folder, NULL), random_stream(seed, 0),
                     .withdrawals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        /* Only the process is killed here, so there is no need to wait for the disk. */
        STORE_RUN(run.kept, "PRAGMA synchronous = OFF");
        begin_world(&run);
        for (uint32_t steps = 0; steps < STORM_STEPS; steps++) {
            do_something(&run);
            step(&run);
        }
        audit(&run);
        end_world(&run);
        g_hash_table_unref(run.withdrawals);
        store_close(run.kept);
        g_remove(file);
        g_remove(folder);
    }
    assert_true(refunds_made > 0);
    game_free(game);
}

int main(int count, char **arguments)
{
    seeds = count > 1 ? g_ascii_strtoull(arguments[1], NULL, 10) : seeds;
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_is_lost_or_doubled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

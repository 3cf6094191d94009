/* Every version of a world's store opens whole. The samples are hamlet.db and hamlet.sql: Ann is in
   the open world, with a request to the shop unanswered; Dan is in the cellar, an instance; Bob has
   left, and 25 gold wait for him; 7 wait for Eve, who has never played; and Cat is banned.

   With an argument it opens that data folder or PostgreSQL URL, which stores.mjs has filled. */
#include "cluster/keeper/keeper.h"
#include "formats/hamlet.h"
#include "model/entities/listing.h"
#include "test.h"

#include <glib/gstdio.h>

static const char *given_place;

typedef struct scene {
    store *kept;
    loaded_game *game;
    test_stand *stand;
    throng_keeper *keeper;
} scene;

static void run_for(scene *world, uint32_t seconds)
{
    for (uint32_t step = 0; step < seconds * 1000000 / STAND_STEP_US; step++) {
        stand_step(world->stand);
        keeper_update(world->keeper, world->stand->now_us, world->stand->now_us);
    }
}

static void begin(scene *world, const char *settings)
{
    world->game = hamlet_load_with(settings);
    world->stand =
        stand_create(&(stand_options){world->game, .kept = world->kept, .has_own_keeper = true});
    world->keeper = keeper_create(world->game, world->stand->log, world->kept);
}

static void end(scene *world)
{
    keeper_save_soon(world->keeper);
    run_for(world, 1);
    assert_false(keeper_get_status(world->keeper)->problem.code);
    assert_int_equal(keeper_get_status(world->keeper)->damaged, 0);
    keeper_destroy(world->keeper);
    stand_destroy(world->stand);
    game_free(world->game);
}

static const throng_entity *hero_of(const scene *world, const char *account)
{
    const throng_entity *hero = keeper_find(
        world->keeper, keeper_find_listed(world->keeper, listing_hash_account(account)));
    assert_non_null(hero);
    return hero;
}

static uint32_t gold_of(const scene *world, const char *account)
{
    const throng_entity *hero = hero_of(world, account);
    assert_int_equal(entity_attachments(hero, ATTACHED_CHILD).count, 1);
    return hero->words[schema_find_child(&hero->type->root, "gold", 4)->offset];
}

static throng_id instance_of(const scene *world, const char *account)
{
    return entity_wide(hero_of(world, account), HEAD_INSTANCE);
}

static void assert_what_waited(scene *world)
{
    account_ban ban;
    assert_true(keeper_read_account(world->keeper, "cat", &ban, NULL, NULL));
    assert_string_equal(ban.reason, "cheating");
    const backend_message gift = {.account = "ann"};
    assert_int_equal(keeper_deliver(world->keeper, "gift-0", "digest", &gift, NULL),
                     DELIVERY_REPEATED);
    due_requests due = {0};
    keeper_take_requests(world->keeper, 8, 1, &due);
    assert_true(due.count == 1 && due.items);
    assert_string_equal(due.items->sent.service, "shop");
    free(due.items->payload.items);
    free(due.items);
}

static void assert_it_goes_on(const char *url, const char *folder)
{
    throng_error error;
    scene world = {.kept = keeper_open_store(url, folder, &error)};
    if (!world.kept)
        fail_msg("%s", error.message);
    const char *const accounts[] = {"ann", "bob", "dan", "eve"};
    const uint32_t gold[] = {110, 125, 100, 107};
    begin(&world, "grace_seconds=100");
    for (size_t index = 0; index < COUNT_OF(accounts); index++)
        stand_join(world.stand, accounts[index], NULL);
    run_for(&world, 2);
    for (size_t index = 0; index < COUNT_OF(accounts); index++)
        assert_int_equal(gold_of(&world, accounts[index]), gold[index]);
    assert_what_waited(&world);
    throng_id cellar = instance_of(&world, "dan");
    assert_true(cellar && !instance_of(&world, "ann"));
    end(&world);

    /* An area is known by its name, wherever world.yaml lists it. Timers have kept their delay. */
    begin(&world, "grace_seconds=100\ninstances={attic: {}, cellar: {}}");
    stand_player *bob = stand_join(world.stand, "bob", NULL);
    run_for(&world, 1);
    hamlet_order(bob->client, ORDER_ENTER);
    run_for(&world, 48);
    assert_int_equal(instance_of(&world, "bob"), cellar);
    assert_int_equal(gold_of(&world, "dan"), 100);
    run_for(&world, 8);
    assert_int_equal(gold_of(&world, "dan"), 150);
    assert_int_equal(gold_of(&world, "bob"), 175);
    end(&world);
    store_close(world.kept);
}

TEST(each_sample_opens_whole)
{
    for (int version = 1; version <= 2; version++) {
        g_autofree char *sample =
            g_strdup_printf(SOURCE_DIR "/tests/formats/v%d/hamlet.db", version);
        g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
        g_autofree char *copy = g_build_filename(folder, "world.db", NULL);
        g_autofree char *lock = g_strconcat(copy, "-lock", NULL);
        g_autofree char *bytes = NULL;
        size_t size = 0;
        assert_true(g_file_get_contents(sample, &bytes, &size, NULL));
        assert_true(g_file_set_contents(copy, bytes, (gssize)size, NULL));
        assert_it_goes_on(NULL, folder);
        g_remove(copy);
        g_remove(lock);
        g_rmdir(folder);
    }
}

TEST(the_given_store_opens_whole)
{
    assert_it_goes_on(g_str_has_prefix(given_place, "postgres:") ? given_place : NULL, given_place);
}

int main(int count, char **arguments)
{
    given_place = count > 1 ? arguments[1] : NULL;
    const struct CMUnitTest samples[] = {cmocka_unit_test(each_sample_opens_whole)};
    const struct CMUnitTest given[] = {cmocka_unit_test(the_given_store_opens_whole)};
    return given_place ? cmocka_run_group_tests(given, NULL, NULL)
                       : cmocka_run_group_tests(samples, NULL, NULL);
}

/* Generated accessors, and what clients then read. */
#include "trial.h"

static const trial_every_kind sample = {
    .flag = true,
    .byte = 255,
    .small = 65535,
    .medium = UINT32_MAX,
    .large = UINT64_MAX - 1,
    .signed_byte = -128,
    .signed_small = -32768,
    .signed_medium = INT32_MIN,
    .signed_large = INT64_MIN + 1,
    .real = -1.23456F,
    .turn = -1,
    .spot = {1.5F, -2.25F, 3},
    .push = {0.001F, 0, -7},
    .twist = {0, 0.6F, 0, 0.8F},
    .other = UINT64_C(5) << 40,
    .colour = TRIAL_COLOUR_BLUE,
    .word = "eight ch",
    .blob = {"a\0b\xff!", 5},
    .row = {-1, 0, 127},
    .pairs = {2, {{TRIAL_COLOUR_GREEN, -3}, {TRIAL_COLOUR_RED, 4}}},
    .prices = {1, {{"apples", 2.5F}}},
};

static void assert_exactly_the_sample(trial_every_kind got)
{
    assert_true(got.flag && got.byte == 255 && got.small == 65535 && got.medium == UINT32_MAX);
    assert_true(got.signed_byte == -128 && got.signed_small == -32768);
    assert_true(got.signed_medium == INT32_MIN && got.signed_large == sample.signed_large);
    assert_true(got.large == sample.large && got.other == sample.other);
    assert_true(got.real == sample.real && got.turn == -1 && got.colour == TRIAL_COLOUR_BLUE);
    assert_true(got.spot.y == -2.25F && got.push.x == 0.001F && got.twist.w == 0.8F);
    assert_string_equal(got.word, sample.word);
    assert_int_equal(got.blob.size, 5);
    assert_memory_equal(got.blob.data, sample.blob.data, 5);
    assert_memory_equal(got.row, sample.row, sizeof got.row);
    assert_true(got.pairs.count == 2 && got.pairs.items[0].count == -3);
    assert_true(got.prices.count == 1 && got.prices.items[0].value == 2.5F);
    assert_string_equal(got.prices.items[0].key, "apples");
}

static void assert_nearly_the_sample(throng_value got)
{
    static const struct {
        const char *path;
        double value, tolerance;
    } numbers[] = {
        {"flag", 1},
        {"byte", 255},
        {"small", 65535},
        {"medium", UINT32_MAX},
        {"signed_byte", -128},
        {"signed_small", -32768},
        {"signed_medium", INT32_MIN},
        {"real", -1.23456, 0.0005},
        {"turn", 2 * M_PI - 1, M_PI / 1024},
        {"spot.y", -2.25},
        {"push.x", 0.001, 1e-9},
        {"twist.w", 0.8, 1.0 / 8192},
        {"row.0", -1},
        {"pairs.0.count", -3},
        {"prices.0.value", 2.5},
    };
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        double number = throng_value_number(got, numbers[index].path);
        if (fabs(number - numbers[index].value) > numbers[index].tolerance)
            fail_msg("%s is %g", numbers[index].path, number);
    }
    assert_int_equal(throng_value_id(got, "large"), sample.large);
    assert_int_equal(throng_value_id(got, "signed_large"), sample.signed_large);
    assert_int_equal(throng_value_id(got, "other"), sample.other);
    assert_string_equal(throng_value_text(got, "colour"), "blue");
    assert_string_equal(throng_value_text(got, "word"), sample.word);
    assert_string_equal(throng_value_text(got, "prices.0.key"), "apples");
    assert_memory_equal(throng_value_bytes(got, "blob"), sample.blob.data, 5);
}

TEST(every_kind_of_field_is_exact_on_servers_and_quantised_on_clients)
{
    stand_player *ada = join_as("ada");
    throng_world *world = on_zone(50, 50);
    throng_id chest = trial_chest_spawn(world)->id;
    throng_send(world, 0, chest, trial_parcel(.all = sample));
    throng_tell(world, 0, avatar_of(ada), trial_parcel(.all = sample));
    run_ticks(SETTLE_TICKS);

    assert_exactly_the_sample(trial_chest_all(trial_chest_see(on_zone(350, 50), chest)));
    assert_nearly_the_sample(throng_value_at(seen(ada, chest), "all"));
    assert_nearly_the_sample(throng_value_at(throng_client_next_event(ada->client), "all"));
}

TEST(what_is_too_long_is_cut)
{
    trial_chest *chest = trial_chest_spawn(on_shard(HOME_SHARD));
    trial_chest_set_word(chest, "1234567\xc3\xa9");
    assert_string_equal(trial_chest_word(chest), "1234567");
    trial_chest_set_word(chest, NULL);
    assert_string_equal(trial_chest_word(chest), "");
    trial_chest_set_blob(chest, (throng_bytes){"1234567", 7});
    assert_int_equal(trial_chest_blob(chest).size, 5);
    trial_chest_set_all(chest, (trial_every_kind){.pairs.count = 99});
    assert_int_equal(trial_chest_all(chest).pairs.count, 4);
    assert_true(trial_chest_row_set(chest, 1, (trial_pair){.count = 7}));
    assert_false(trial_chest_row_set(chest, 2, (trial_pair){.count = 8}));
    assert_int_equal(trial_chest_row_at(chest, 1).count, 7);
    assert_int_equal(trial_chest_row_at(chest, 2).count, 0);
}

static trial_chest *make_full_chest(void)
{
    trial_chest *chest = trial_chest_spawn(on_shard(HOME_SHARD));
    for (int16_t count = 1; count <= 200; count++)
        assert_true(trial_chest_slots_add(chest, (trial_pair){TRIAL_COLOUR_GREEN, count}));
    return chest;
}

TEST(a_list_keeps_its_order_and_says_when_it_is_full)
{
    trial_chest *chest = make_full_chest();
    assert_false(trial_chest_slots_add(chest, (trial_pair){0}));
    assert_true(trial_chest_slots_remove(chest, 0));
    assert_int_equal(trial_chest_slots_count(chest), 199);
    assert_int_equal(trial_chest_slots_at(chest, 0).count, 2);
    assert_int_equal(trial_chest_slots_at(chest, 198).count, 200);
    assert_int_equal(trial_chest_slots_at(chest, 199).count, 0);
    assert_false(trial_chest_slots_set(chest, 199, (trial_pair){0}));
    assert_false(trial_chest_slots_remove(chest, 199));
    trial_chest_slots_clear(chest);
    assert_int_equal(trial_chest_slots_count(chest), 0);
    assert_int_equal(trial_chest_slots_at(chest, 0).count, 0);
}

TEST(a_map_finds_replaces_and_removes_by_key)
{
    stand_player *ada = join_as("ada");
    trial_chest *chest = trial_chest_spawn(on_shard(HOME_SHARD));
    throng_id id = chest->id;
    assert_true(trial_chest_prices_set(chest, "egg", 1));
    assert_true(trial_chest_prices_set(chest, "eggs", 2));
    assert_true(trial_chest_prices_set(chest, "", 3));
    assert_false(trial_chest_prices_set(chest, "ham", 4));
    assert_int_equal(trial_chest_prices_get(chest, "ham"), 0);
    assert_true(trial_chest_prices_set(chest, "eggs", 5));
    assert_true(trial_chest_prices_remove(chest, "egg"));
    assert_false(trial_chest_prices_remove(chest, "egg"));
    assert_false(trial_chest_prices_has(chest, "egg"));
    assert_int_equal(trial_chest_prices_get(chest, ""), 3);
    assert_true(trial_chest_prices_remove(chest, ""));
    assert_false(trial_chest_prices_has(chest, ""));
    assert_string_equal(trial_chest_prices_key_at(chest, 0), "eggs");
    run_ticks(SETTLE_TICKS);
    assert_int_equal(throng_value_count(seen(ada, id), "prices"), 1);
    assert_int_equal(throng_value_number(seen(ada, id), "prices.0.value"), 5);
}

static uint64_t bytes_in_settling(const stand_player *player)
{
    uint64_t before = throng_client_count(player->client, THRONG_COUNT_BYTES);
    run_ticks(SETTLE_TICKS);
    return throng_client_count(player->client, THRONG_COUNT_BYTES) - before;
}

TEST(changing_one_item_of_200_sends_under_16_bytes)
{
    stand_player *ada = join_as("ada");
    throng_id id = make_full_chest()->id;
    run_ticks(25);
    on_owner(id);
    uint64_t idle = bytes_in_settling(ada);
    trial_chest_slots_set(trial_chest_edit(on_owner(id), id), 150,
                          (trial_pair){TRIAL_COLOUR_BLUE, -30000});
    assert_in_range(bytes_in_settling(ada) - idle, 1, 15);
    assert_true(throng_value_number(seen(ada, id), "slots.150.count") == -30000);
    assert_int_equal(throng_value_count(seen(ada, id), "slots"), 200);
}

int run_field_tests(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL(every_kind_of_field_is_exact_on_servers_and_quantised_on_clients),
        TRIAL(what_is_too_long_is_cut),
        TRIAL(a_list_keeps_its_order_and_says_when_it_is_full),
        TRIAL(a_map_finds_replaces_and_removes_by_key),
        TRIAL(changing_one_item_of_200_sends_under_16_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

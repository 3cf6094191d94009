/* What a client is sent: snapshots, and the schema and geometry of a welcome. */
#include "formats/hamlet.h"
#include "fuzz/fuzz.h"
#include "model/geometry/boxes.h"
#include "model/schema/json.h"
#include "model/wire/packet.h"
#include "model/wire/patch.h"

static buffer welcome, later; /* A blob for each payload. */

static void read_value(throng_value value)
{
    static const char *const paths[] = {"", "x", "w", "0.key", "0.value", "1"};
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        const char *path = paths[index];
        throng_value_number(value, path);
        throng_value_id(value, path);
        throng_value_vector(value, path);
        g_free(g_strconcat(throng_value_class(value, path), throng_value_text(value, path), NULL));
    }
    uint32_t count = throng_value_count(value, "");
    if (throng_value_bytes(value, ""))
        g_free(g_memdup2(throng_value_bytes(value, ""), count));
    /* The first few, and the last. */
    for (uint32_t index = 0; index < count;
         index = index < 8 ? index + 1 : MAX(index + 1, count - 1)) {
        char path[12];
        g_snprintf(path, sizeof path, "%u", index);
        throng_value part = throng_value_at(value, path);
        if (part.field)
            read_value(part);
    }
}

static void run_frame(throng_client *client)
{
    if (throng_client_step_is_due(client))
        hamlet_steer(client);
    while (throng_client_next_step(client).field)
        throng_client_move(client, (throng_vec3){0.25F, 0.5F});
    for (uint32_t index = 0; index < throng_client_entity_count(client); index++)
        throng_client_pose(client, throng_client_entity_at(client, index),
                           throng_client_draw_tick(client));
    uint8_t reply[PACKET_MAX_BYTES];
    throng_client_reply(client, reply);
}

static void deliver(throng_client *client, cursor payloads, double *seconds)
{
    while (payloads.left) {
        cursor payload = take_blob(&payloads);
        g_autofree uint8_t *copy = fuzz_copy(payload);
        throng_client_set_time(client, *seconds += 0.04);
        throng_client_deliver(client, copy, payload.left);
        run_frame(client);
        if (throng_client_state(client) >= THRONG_CLIENT_LOST)
            throng_client_restart(client);
    }
}

static void play(cursor first, cursor in)
{
    throng_client_options options = {sizeof options, .expects = "hero.gold:number"};
    throng_client *client = throng_client_create(&options, NULL);
    double seconds = 0;
    throng_client_restart(client);
    deliver(client, first, &seconds);
    hamlet_order(client, ORDER_GREET);
    deliver(client, in, &seconds);
    hamlet_order(client, ORDER_GREET);
    for (uint32_t index = 0; index < throng_client_entity_count(client); index++)
        read_value(throng_client_entity(client, throng_client_entity_at(client, index)));
    for (throng_value event; (event = throng_client_next_event(client)).field;)
        read_value(event);
    read_value(throng_client_predicted(client));
    throng_client_destroy(client);
}

static void from_the_start(cursor in)
{
    play((cursor){0}, in);
}

static void after_the_welcome(cursor in)
{
    play(fuzz_over(welcome), in);
}

/* A schema, and then a patch for each type. Recordings and saves hold schemas too, hence the JSON.
 */
static void wire_schema(cursor in)
{
    schema *described = schema_read(&in);
    for (uint32_t index = 0; described && index < described->types.count; index++) {
        const schema_field *root = &described->types.items[index].root;
        g_autofree uint32_t *words = g_new0(uint32_t, MAX(root->words, 1));
        patch_read(&in, words, root->words, NULL);
        read_value((throng_value){root, words});
        if (root->words < 1000)
            json_decref(value_to_json(root, words));
    }
    schema_free(described);
}

static void wire_geometry(cursor in)
{
    throng_geometry *map = geometry_read(&in);
    if (!map)
        return;
    throng_geometry_ray(map, (throng_vec3){1, 1}, (throng_vec3){199, 99});
    throng_geometry_move(map, (throng_vec3){78, 50}, (throng_vec3){9, 1}, 0.5F);
    throng_geometry_fits(map, (throng_vec3){81, 50}, 0.5F);
    geometry_free(map);
}

fuzz_parser *const fuzz_parsers[] = {from_the_start, after_the_welcome, wire_schema, wire_geometry,
                                     NULL};

static void overhear(stand_player *to, const uint8_t *payload, size_t size)
{
    if (to == to->stand->players.items[0])
        put_blob(throng_client_avatar(to->client) ? &later : &welcome, payload, size);
}

static void seed_snapshots(const loaded_game *game)
{
    test_stand *stand = stand_create(&(stand_options){game, .zones = 2});
    stand->wiretap = overhear;
    throng_client *ann = hamlet_join(stand, "ann")->client;
    throng_client *bob = hamlet_join(stand, "bob")->client;
    for (uint32_t verb = ORDER_SEND; verb <= ORDER_HIDE; verb++) {
        hamlet_steer(ann);
        hamlet_order(bob, verb);
        stand_run_ticks(stand, 1);
    }
    hamlet_order(ann, ORDER_CROSS);
    hamlet_order(bob, ORDER_ENTER);
    stand_run_ticks(stand, 8);
    stand_destroy(stand);
    fuzz_seed(after_the_welcome, fuzz_over(later));
    buffer all = {0};
    put_bytes(&all, welcome.items, welcome.count);
    put_bytes(&all, later.items, later.count);
    fuzz_seed(from_the_start, fuzz_over(all));
    free(all.items);
}

void fuzz_prepare(void)
{
    loaded_game *game = hamlet_load();
    seed_snapshots(game);
    buffer bytes = {0};
    schema_write(game->schema, ACCESS_SERVER, &bytes);
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        uint32_t words[SCHEMA_MAX_INPUT_WORDS];
        memset(words, 1, sizeof words);
        patch_write_whole(&bytes, words, game->schema->types.items[index].root.words);
    }
    fuzz_seed(wire_schema, fuzz_over(bytes));
    bytes.count = 0;
    geometry_write(game->geometry, &bytes);
    fuzz_seed(wire_geometry, fuzz_over(bytes));
    free(bytes.items);
    game_free(game);
}

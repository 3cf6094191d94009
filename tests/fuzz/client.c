/* What a client is sent: snapshots, the schema and geometry of a welcome, and answers to joins. */
#include "formats/hamlet.h"
#include "fuzz/fuzz.h"
#include "model/geometry/boxes.h"
#include "model/schema/json.h"
#include "model/wire/packet.h"
#include "model/wire/patch.h"

#include <sodium.h>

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

static void play(const char *expects, cursor first, cursor in)
{
    throng_client_options options = {sizeof options, .expects = expects};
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
    play("hero.gold:number", (cursor){0}, in);
}

static void of_any_game(cursor in)
{
    play(NULL, (cursor){0}, in);
}

static void after_the_welcome(cursor in)
{
    play(NULL, fuzz_over(welcome), in);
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

/* A line for each: a status, and a body. That is too short for a token, so nothing connects. */
static void join_answers(cursor in)
{
    enum { MOST_BODY_BYTES = 2000 };
    g_autofree char *text = fuzz_text(in);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 16);
    const throng_join_options options = {sizeof options, "http://world.example", "Ann",
                                         .requirements = "{\"latency_ms\": 80}"};
    throng_client *client = throng_client_create(NULL, NULL);
    throng_client_join(client, &options, NULL);
    throng_http_request request;
    for (int index = 0; lines[index] && throng_client_next_request(client, &request); index++) {
        g_assert_true(g_str_has_prefix(request.url, "http"));
        char *rest;
        int32_t status = (int32_t)(g_ascii_strtoull(lines[index], &rest, 10) % 1000);
        size_t size = MIN(strlen(rest), MOST_BODY_BYTES);
        g_autofree uint8_t *body = fuzz_copy(cursor_over(rest, size));
        throng_client_answer(client, request.id, status, body, size, 0.01);
        throng_client_set_time(client, 100.0 * (index + 1));
    }
    throng_client_destroy(client);
}

fuzz_parser *const fuzz_parsers[] = {from_the_start, after_the_welcome, wire_schema, wire_geometry,
                                     of_any_game,    join_answers,      NULL};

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

/* They have what the hamlet lacks: crowds, areas, doors and releases. */
static void seed_from_vectors(void)
{
    enum { MOST_SEED_BYTES = 4096 };
    json_auto_t *vectors = json_load_file(SOURCE_DIR "/tests/clients/vectors.json", 0, NULL);
    const json_t *cases = json_object_get(vectors, "cases");
    for (size_t index = 0; index < json_array_size(cases); index++) {
        const json_t *steps = json_object_get(json_array_get(cases, index), "steps");
        buffer payloads = {0};
        for (size_t step = 0; step < json_array_size(steps); step++) {
            const json_t *hex = json_object_get(json_array_get(steps, step), "deliver");
            uint8_t payload[PACKET_MAX_BYTES];
            size_t size;
            if (hex && !sodium_hex2bin(payload, sizeof payload, json_string_value(hex),
                                       json_string_length(hex), NULL, &size, NULL))
                put_blob(&payloads, payload, size);
        }
        if (payloads.count <= MOST_SEED_BYTES)
            fuzz_seed(of_any_game, fuzz_over(payloads));
        free(payloads.items);
    }
}

void fuzz_prepare(void)
{
    seed_from_vectors();
    fuzz_seed_text(join_answers,
                   "200 {\"regions\":{\"eu\":{\"ping_url\":\"http://a\"}}}\n200\n200\n200\n"
                   "202 {\"queue\":\"7\",\"position\":3}\n307 {\"url\":\"https://b/c\"}\n"
                   "200 {\"connect_token\":\"AA==\",\"credential\":\"1.\\u0041\",\"account\":\"a\","
                   "\"contract\":{\"region\":[\"eu\"]}}\n422 {\"error\":\"no\\n\"}\n401");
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

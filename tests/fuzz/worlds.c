/* The files that describe a world, and the JSON that a studio's backend or a player sends it. */
#include "cluster/steering/policy.h"
#include "cluster/steering/scheduler.h"
#include "fuzz/fuzz.h"
#include "model/game/loader.h"
#include "model/geometry/map.h"
#include "model/schema/convert.h"
#include "model/schema/json.h"
#include "model/schema/tools.h"

#include <throng/generated.h>

static schema *example;

static void use_type(const schema *described, const schema_type *type)
{
    g_autofree uint32_t *words = g_new0(uint32_t, type->root.words + 1);
    json_decref(value_to_json(&type->root, words));
    conversion change = {described, example};
    const schema_type *later = convert_type(&change, type);
    g_autofree uint32_t *converted = later ? g_new0(uint32_t, later->root.words + 1) : NULL;
    if (later)
        convert_words(&change, type, words, later, converted);
}

static void schema_file(cursor in)
{
    throng_error error;
    yaml_value *root = yaml_read_text("schema.yaml", (const char *)in.at, in.left, &error);
    schema *described = root ? schema_parse(root, &error) : NULL;
    yaml_free(root);
    if (!described)
        return;
    g_free(schema_emit_c(described, "schema.yaml", &error));
    g_free(schema_emit_typescript(described));
    g_free(schema_emit_csharp(described));
    g_free(schema_emit_gdscript(described));
    g_strfreev(schema_expectations(described));
    for (uint32_t index = 0; index < described->types.count; index++)
        use_type(described, &described->types.items[index]);

    /* Clients and later releases must be able to read whatever is accepted. */
    for (access_level access = ACCESS_OWNER; access <= ACCESS_SERVER; access++) {
        buffer wire = {0};
        schema_write(described, access, &wire);
        cursor written = fuzz_over(wire);
        schema *again = schema_read(&written);
        g_assert_nonnull(again);
        schema_free(again);
        free(wire.items);
    }
    schema_free(described);
}

static void map_file(cursor in)
{
    throng_error error;
    yaml_value *root = yaml_read_text("map.yaml", (const char *)in.at, in.left, &error);
    throng_geometry *map = geometry_create((throng_vec3){0, 0, -99}, (throng_vec3){400, 300, 99});
    if (root && map_parse(root, map, &error)) {
        geometry_finish(map);
        throng_geometry_ray(map, (throng_vec3){1, 1, 0}, (throng_vec3){399, 299, 0});
        throng_geometry_move(map, (throng_vec3){10, 290, 0}, (throng_vec3){30, -3, 0}, 0.5F);
        buffer wire = {0};
        geometry_write(map, &wire);
        cursor written = fuzz_over(wire);
        throng_geometry *again = geometry_read(&written);
        g_assert_nonnull(again);
        geometry_free(again);
        free(wire.items);
    }
    geometry_free(map);
    yaml_free(root);
}

/* The settings and the callbacks keep it from opening any file outside our folder. */
static void world_file(cursor in)
{
    g_autofree char *text = g_strndup((const char *)in.at, in.left);
    bool may_name_paths = strlen(text) < in.left || strpbrk(text, "/\\") || strstr(text, "..");
    g_autofree char *settings =
        g_strconcat("schema=schema.yaml\nmap=map.yaml",
                    may_name_paths ? "\nareas=null\ninstances=null" : "", NULL);
    fuzz_write("world.yaml", in);
    throng_error error;
    loaded_game *game = game_load_with(fuzz_folder(), settings, &(throng_game){0}, &error);
    steering_policy policy;
    if (game)
        policy_read(game, &policy, &error);
    game_free(game);
}

static const void *load_sheet(throng_loader *loader)
{
    const schema *described = loader->game->schema;
    uint32_t hash = schema_sheet_hash(described, described->sheets.items);
    const throng_sheet *rows = throng_sheet_load(loader, "beast", hash, "beasts.csv");
    for (uint32_t index = 0; index < throng_sheet_count(rows); index++)
        g_assert_cmpuint(throng_sheet_find(rows, throng_sheet_row(rows, index)), ==, index);
    return rows;
}

static void designers_table(cursor in)
{
    static const char world[] = "avatar: hero";
    fuzz_write("world.yaml", cursor_over(world, strlen(world)));
    fuzz_write("beasts.csv", in);
    throng_error error;
    game_free(game_load_with(fuzz_folder(), NULL, &(throng_game){.load = load_sheet}, &error));
}

static void json_text(cursor in)
{
    json_auto_t *given = json_loadb((const char *)in.at, in.left, JSON_DECODE_ANY, NULL);
    if (!given)
        return;
    throng_error error;
    buffer payload = {0};
    if (payload_from_json(example, given, &payload, &error)) {
        json_auto_t *again = payload_to_json(example, fuzz_over(payload));
        g_assert_nonnull(again);
    }
    free(payload.items);
    join_requirements needs;
    requirements_read(given, &needs, &error);
    world_offer offer = {0};
    if (offer_from_json(given, &offer))
        json_decref(offer_to_json(&offer));
    free(offer.online.items);
}

fuzz_parser *const fuzz_parsers[] = {schema_file, map_file,        world_file,
                                     json_text,   designers_table, NULL};

static void write_text(const char *name, const char *text)
{
    fuzz_write(name, cursor_over(text, strlen(text)));
}

static void seed_json(void)
{
    fuzz_seed_text(json_text, "{\"type\":\"parcel\",\"fields\":{\"all\":{\"flag\":true,\"byte\":7,"
                              "\"large\":\"18446744073709551615\",\"signed_large\":-5,\"real\":1.5,"
                              "\"turn\":3,\"spot\":{\"x\":1,\"y\":2,\"z\":3},\"other\":\"9\","
                              "\"twist\":{\"w\":1},\"colour\":\"red\",\"word\":\"h\\u00e9\","
                              "\"blob\":\"AQI=\",\"row\":[1,-2,3],\"prices\":{\"axe\":2.5},"
                              "\"pairs\":[{\"colour\":\"blue\",\"count\":-4}]}}}");
    fuzz_seed_text(json_text, "{\"queue\":\"7\",\"requirements\":{\"genre\":\"rpg\","
                              "\"latency_ms\":80,\"pings\":{\"eu\":20},\"friends\":[\"ann\"]}}");
    fuzz_seed_text(json_text, "{\"game\":\"a\",\"genre\":\"b\",\"difficulty\":\"c\",\"players\":3,"
                              "\"bandwidth\":1,\"snapshot_rate\":25,\"room\":{\"eu\":9},"
                              "\"online\":\"AQAAAAIAAAA=\"}");
}

void fuzz_prepare(void)
{
    example = schema_load(SOURCE_DIR "/tests/cluster/shard/world/schema.yaml", NULL);
    write_text("map.yaml", "boxes: []\n");
    write_text(
        "schema.yaml",
        "name: a\ninputs: {steer: {turn: angle}}\nentities:\n"
        "  hero: {fields: {position: position, health: u8, reload: u8}}\n"
        "enums: {mood: [calm, very_cross]}\nsheets:\n  beast:\n    key: name\n"
        "    fields: {name: {type: string, max: 5}, id: i64, tame: bool, at: vector,\n"
        "      moods: {type: list, of: mood, max: 2}, dice: {type: array, of: u8, length: 2}}\n");
    fuzz_seed_text(designers_table, "Beasts\nName,id,tame,at x,at y,at z,moods,dice\n"
                                    "wolf,-9,x,1.5,2,3,calm|Very cross,1;6\nbat,7,,0,0,1e3,,2;2\n");
    fuzz_seed_text(schema_file, "name: a\nenums: {m: [x, y]}\nentities:\n"
                                "  clan: {scope: members, fields: {m: {type: m, default: y},\n"
                                "    at: {type: vector, default: [0, 0, 1]}}}\n"
                                "inputs: {use: {rate: 4}}\nsheets: {s: {key: m, fields: {m: m}}}\n"
                                "tables: {t: {key: [m, i], page: 2, account: o, indexes: {b: -i},\n"
                                "  fields: {m: m, i: u64, o: {type: string, max: 128}}}}\n");
    fuzz_seed_text(world_file,
                   "avatar: hero\ngame_version: 2\n"
                   "accounts: {characters: 5, unique_names: true, guest_days: 9}\n"
                   "areas: {town: map.yaml, mine: dropped}\n"
                   "instances: {cave: {map: map.yaml, bounds: [0, 0, 9, 9], linger_seconds: 3}}\n");

    fuzz_seed_file(schema_file, "tests/cluster/shard/world/schema.yaml");
    fuzz_seed_file(schema_file, "tests/cluster/keeper/schema.yaml");
    fuzz_seed_file(schema_file, "examples/starter/schema.yaml");
    fuzz_seed_text(schema_file, "name: a\nstructs: {s: &s {x: {type: float, precision: 0.1}}}\n"
                                "entities: {rock: {fields: *s}}\nrenamed: {stone: rock}\n"
                                "dropped: [rock.y]\n");
    fuzz_seed_file(map_file, "tests/cluster/shard/world/map.yaml");
    fuzz_seed_text(map_file, "materials:\n  wall: {tile: '#', height: 4, blocks: all}\n"
                             "  hedge: {tile: h, blocks: movement}\n"
                             "tile_size: 4\ntiles: |\n  ##.h\n  #..h\n");
    fuzz_seed_file(world_file, "examples/realm/world.yaml");
    fuzz_seed_text(world_file, "avatar: hero\ntick_rate: 30\nsteering:\n"
                               "  rules: {dense_crowd: split}\n  hosters:\n"
                               "    own: {kind: nomad, url: 'http://h', region: eu, price: 3}\n"
                               "scheduler: {worlds: ['http://w']}\n");
    seed_json();
}

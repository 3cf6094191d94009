#include "random_game.h"

#include "base/random.h"
#include "model/entities/entity.h"

#include <glib/gstdio.h>
#include <throng/generated.h>

random_game_controls controls;

enum {
    TYPES = 4,
    PLACELESS = TYPES - 1,
    COUNT_INPUT = TYPES,
    LETTER_EVENT,
    GROUPS = 3,
    SIDE = 100
};
enum { LAST_COUNT = HEAD_WORDS, MOST_ENTITIES = 110 };

/* The schema ------------------------------------------------------------------------------------
 */

static const char *pick(rng *random, const char *const *choices, size_t count)
{
    return choices[random_below(random, count)];
}

static void write_field(GString *text, rng *random, uint32_t number, bool of_entity)
{
    static const char *const items[] = {"bool",       "u8",     "i16",   "u32",
                                        "i64",        "float",  "angle", "vector",
                                        "quaternion", "entity", "mood",  "{type: string, max: 9}"};
    static const char *const accesses[] = {"all", "all", "group", "owner", "server"};
    const char *item = pick(random, items, COUNT_OF(items));
    g_string_append_printf(text, "      f%u: {type: ", number);
    uint32_t most = 1 + random_below(random, random_chance(random, 0.15) && of_entity ? 300 : 5);
    uint64_t shape = random_below(random, 9);
    if (shape == 0)
        g_string_append_printf(text, "array, length: %u, of: %s", most, item);
    else if (shape == 1)
        g_string_append_printf(text, "list, max: %u, of: %s", most, of_entity ? "part" : item);
    else if (shape == 2)
        g_string_append_printf(text, "map, max: %u, key: u16, of: %s", most, item);
    else if (shape == 3)
        g_string_append_printf(text, "%s, max: %u", random_chance(random, 0.5) ? "bytes" : "string",
                               most * 4);
    else
        g_string_append(text, *item == '{' ? "position" : item);
    if (of_entity)
        g_string_append_printf(text, ", visible: %s", pick(random, accesses, COUNT_OF(accesses)));
    g_string_append(text, "}\n");
}

static char *write_schema(rng *random)
{
    GString *text =
        g_string_new("name: random\nenums: {mood: [calm, cross, glad]}\nstructs:\n  part:\n");
    for (uint32_t number = 0; number < 2; number++)
        write_field(text, random, number, false);
    g_string_append(text, "entities:\n");
    for (uint32_t type = 0; type < TYPES; type++) {
        g_string_append_printf(text, "  t%u:\n    view_radius: %u\n    fields:\n", type,
                               type == 2 ? 70 : 40);
        g_string_append(text, "      last_count: {type: u32, visible: server}\n");
        if (type != PLACELESS)
            g_string_append(text, "      position: position\n");
        for (uint32_t number = 0; number < 6; number++)
            write_field(text, random, number, true);
    }
    g_string_append(text, "inputs: {count: {number: u32}}\n"
                          "events: {letter: {number: u32, body: {type: bytes, max: 6000}}}\n");
    return g_string_free(text, FALSE);
}

/* The game --------------------------------------------------------------------------------------
 */

static throng_place anywhere(throng_world *world)
{
    return (throng_place){{throng_random(world, 0, SIDE), throng_random(world, 0, SIDE),
                           throng_random(world, 0, 10)}};
}

static throng_id any_group(throng_world *world)
{
    return throng_find_name(world,
                            (char[]){(char)('a' + throng_random_below(world, GROUPS + 2)), 0});
}

/* Few distinct values, so that words often change back to what they were. */
static void change_word(throng_entity *entity, uint32_t index, uint32_t choice)
{
    const schema_field *field = entity->type->words[index].field;
    bool real = field->kind >= FIELD_FLOAT && field->kind <= FIELD_QUATERNION;
    uint32_t word = real ? word_from_float((float)choice * 0.37F)
                         : choice * 0x01020304 % (choice < 3 ? 2 : UINT32_MAX);
    throng_entity_write(entity, index, &word, 1);
}

static void change_words(throng_world *world, throng_entity *entity, uint32_t how_many)
{
    uint32_t span = entity->type->root.words - LAST_COUNT - 1;
    for (; how_many; how_many--)
        change_word(entity, LAST_COUNT + 1 + throng_random_below(world, span),
                    throng_random_below(world, 4));
}

static void change_collection(throng_world *world, throng_entity *entity)
{
    const schema_field *field =
        &entity->type->root.children
             .items[throng_random_below(world, entity->type->root.children.count)];
    if (field->kind != FIELD_LIST && field->kind != FIELD_MAP)
        return;
    throng_items items = {field->offset, schema_item_words(field), field->capacity,
                          field->kind == FIELD_MAP};
    uint32_t count = throng_random_below(world, field->capacity + 1);
    throng_entity_write(entity, field->offset, &count, 1);
    throng_items_remove(entity, items, throng_random_below(world, count + 1));
}

static throng_entity *spawn(throng_world *world)
{
    uint32_t type = throng_random_below(world, TYPES);
    throng_entity *entity =
        throng_entity_spawn(world, type, type == PLACELESS ? (throng_place){0} : anywhere(world));
    change_words(world, entity, throng_random_below(world, 2) * entity->type->root.words);
    return entity;
}

static void act(throng_world *world, throng_entity *entity, bool crowded)
{
    throng_id id = entity->id;
    bool is_avatar = throng_account(world, id);
    bool is_group = entity_attachments(entity, ATTACHED_NAME).count && !is_avatar;
    switch (throng_random_below(world, 30)) {
    case 0: /* One goes and another comes, in one tick. */
        if (!is_avatar && !is_group && throng_destroy(world, id) && !crowded)
            spawn(world);
        break;
    case 1:
        if (!crowded)
            throng_set_parent(world, spawn(world)->id, is_avatar ? id : 0);
        break;
    case 2:
        throng_teleport(world, id, anywhere(world));
        break;
    case 3:
        throng_set_seen_by(world, id, any_group(world));
        break;
    case 4:
        throng_set_group(world, id, any_group(world));
        break;
    case 5:
        if (throng_random_below(world, 2))
            throng_group_add(world, any_group(world), id);
        else
            throng_group_remove(world, any_group(world), id);
        break;
    case 6:
        throng_set_owner(
            world, id,
            throng_find_account(world, (char[]){(char)('0' + throng_random_below(world, 6)), 0}));
        break;
    case 7:
        throng_set_view_radius(world, id, throng_random(world, -20, 80));
        break;
    case 8:
        change_collection(world, entity);
        break;
    case 9:
        change_words(world, entity, entity->type->root.words);
        break;
    default:
        change_words(world, entity, 1);
    }
}

/* Most keep a course, so that prediction is tried, and the rest wobble. */
static void wander(throng_world *world, const throng_entity *entity)
{
    float course = (float)(random_mix(entity->id + throng_tick(world) / 20) % 628) / 100;
    float wobble = entity->id % 3 ? 0 : throng_random(world, -1, 1);
    throng_move(world, entity->id,
                throng_vec3_polar(course + wobble, (float)(entity->id % 5) * 0.3F));
}

/* Draws nothing from the world's own random numbers, so that all else stays the same. */
static void change_secrets(throng_entity *entity, uint64_t tick)
{
    bool unseen = entity_wide(entity, HEAD_SEEN_BY) == entity->id;
    rng random = random_stream(controls.secret_seed, entity->id + tick);
    for (uint32_t index = LAST_COUNT + 1; index < entity->type->root.words; index++) {
        access_level access = entity->type->words[index].access;
        bool hidden = unseen || access == ACCESS_SERVER ||
                      (access != ACCESS_ALL && !entity_wide(entity, HEAD_OWNER));
        if (hidden && random_chance(&random, 0.1))
            change_word(entity, index, random_below(&random, 4));
    }
    if (unseen && entity->type->position)
        throng_entity_set_position(entity,
                                   (throng_vec3){random_between(&random, 0, SIDE), SIDE / 2.0F});
}

static void tick(throng_world *world)
{
    uint32_t population = 0;
    for (uint32_t type = 0; type < TYPES; type++) {
        for (throng_entity *entity = throng_entity_first(world, type); entity;
             entity = throng_entity_next(entity))
            population++;
    }
    for (uint32_t type = 0; type < TYPES; type++) {
        for (throng_entity *entity = throng_entity_first(world, type); entity;
             entity = throng_entity_next(entity)) {
            if (controls.secret_changes)
                change_secrets(entity, throng_tick(world));
            if (controls.busyness > 0)
                wander(world, entity);
            if (throng_random(world, 0, 1) < controls.busyness)
                act(world, entity, population > MOST_ENTITIES);
        }
    }
}

static void start(throng_world *world, const char *area, throng_id instance)
{
    (void)area;
    (void)instance;
    for (int number = 0; number < GROUPS; number++)
        throng_set_name(world, spawn(world)->id, (char[]){(char)('a' + number), 0});
    for (int number = 0; number < 90; number++) {
        throng_id id = spawn(world)->id;
        throng_set_seen_by(world, id, number % 5 ? 0 : id);
    }
}

static void join(throng_world *world, throng_id avatar, const char *name)
{
    (void)name;
    throng_teleport(world, avatar, anywhere(world));
}

static void pack_letter(const void *number, uint32_t *words)
{
    words[0] = *(const uint32_t *)number;
    words[1] = controls.letter_bytes;
    memset(words + 2, (int)(words[0] % 255 + 1), controls.letter_bytes);
}

static void input(throng_world *world, const throng_event *event)
{
    throng_entity *avatar = throng_entity_edit(world, 0, event->to);
    controls.inputs++;
    controls.inputs_in_order &= event->words[0] == avatar->words[LAST_COUNT] + 1;
    throng_entity_write(avatar, LAST_COUNT, event->words, 1);
    if (controls.letter_bytes)
        throng_tell(world, 0, avatar->id,
                    (throng_payload){LETTER_EVENT, pack_letter, event->words});
}

loaded_game *random_game_load(uint64_t seed, const char *settings)
{
    controls = (random_game_controls){.inputs_in_order = true};
    rng random = random_stream(seed, 7);
    g_autofree char *folder = g_dir_make_tmp("throng-test-XXXXXX", NULL);
    g_autofree char *world_path = g_build_filename(folder, "world.yaml", NULL);
    g_autofree char *schema_path = g_build_filename(folder, "schema.yaml", NULL);
    g_autofree char *text = write_schema(&random);
    g_file_set_contents_full(world_path,
                             "{avatar: t0, bounds: [0, 0, 100, 100], view_radius: 40, reach: 5}",
                             -1, 0, 0600, NULL);
    g_file_set_contents_full(schema_path, text, -1, 0, 0600, NULL);
    const throng_game callbacks = {.start = start, .join = join, .input = input, .tick = tick};
    throng_error error;
    loaded_game *game = game_load_with(folder, settings, &callbacks, &error);
    if (!game)
        g_error("%s\n%s", error.message, text);
    g_remove(world_path);
    g_remove(schema_path);
    g_remove(folder);
    return game;
}

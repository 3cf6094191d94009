#include "model/game/latency.h"

#include "base/suggest.h"
#include "model/game/game.h"

enum { MOST_REWIND_MS = 2000 };

static bool read_step(loaded_game *game, const yaml_value *name, throng_error *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (uint32_t index = 0; index < game->schema->types.count; index++) {
        const schema_type *type = schema_type_at(game->schema, index, ROLE_INPUT);
        if (type && g_ascii_strcasecmp(type->root.name, name->text) == 0)
            game->latency.step = type;
        if (type)
            g_strv_builder_add(builder, type->root.name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return game->latency.step ||
           yaml_fail(name, error, "predict names '%s', which is no input of the schema; %s",
                     name->text, suggest(name->text, (const char *const *)names).text);
}

static const schema_field *find_field(const schema_type *avatar, const yaml_value *name,
                                      throng_error *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (uint32_t index = 0; index < avatar->root.children.count; index++) {
        const schema_field *field = &avatar->root.children.items[index];
        if (g_ascii_strcasecmp(field->name, name->text) == 0)
            return field;
        g_strv_builder_add(builder, field->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    yaml_fail(name, error, "%s has no field '%s' to predict; %s", avatar->root.name, name->text,
              suggest(name->text, (const char *const *)names).text);
    return NULL;
}

static bool add_field(latency_settings *latency, const schema_field *field, const yaml_value *at,
                      throng_error *error)
{
    for (uint32_t index = 0; index < latency->field_count; index++) {
        if (latency->fields[index] == field)
            return true;
    }
    if (field->access == ACCESS_SERVER)
        return yaml_fail(at, error, "no client sees %s; to predict it, make it 'visible: owner'",
                         field->name);
    if (field->kind > FIELD_ENTITY && field->kind != FIELD_ENUM)
        return yaml_fail(at, error,
                         "%s cannot be predicted; use numbers, bools, enums, entities, vectors "
                         "and quaternions",
                         field->name);
    latency->words += field->words;
    if (latency->words > MAX_PREDICTED_WORDS)
        return yaml_fail(at, error, "with %s, predicted fields take more than %d bytes; list fewer",
                         field->name, MAX_PREDICTED_WORDS * 4);
    latency->fields[latency->field_count++] = field;
    return true;
}

static bool read_prediction(loaded_game *game, const yaml_value *predict, throng_error *error)
{
    bool brief = predict->kind == YAML_TEXT;
    if (!brief && !yaml_expect_keys(predict, (const char *[]){"input", "fields", NULL}, error))
        return false;
    const yaml_value *input = brief ? predict : yaml_find(predict, "input");
    const yaml_value *names = brief ? NULL : yaml_find(predict, "fields");
    if (!input)
        return yaml_fail(predict, error,
                         "predict needs the input that moves an avatar, as in 'predict: steer'");
    bool ok = read_step(game, input, error) && yaml_expect(names, YAML_LIST, error) &&
              add_field(&game->latency, game->avatar->position, predict, error);
    for (uint32_t index = 0; ok && names && index < names->count; index++) {
        const schema_field *field = find_field(game->avatar, names->items[index], error);
        ok = field && add_field(&game->latency, field, names->items[index], error);
    }
    return ok;
}

bool latency_settings_read(loaded_game *game, const yaml_value *predict,
                           const yaml_value *rewind_ms, throng_error *error)
{
    return yaml_to_count(rewind_ms, 0, MOST_REWIND_MS, &game->latency.rewind_ms, error) &&
           (!predict || read_prediction(game, predict, error));
}

uint8_t latency_settings_flags(const loaded_game *game)
{
    return (game->latency.rewind_ms ? WELCOME_REWINDS : 0) |
           (game->latency.step ? WELCOME_PREDICTS : 0);
}

void latency_settings_write(const loaded_game *game, buffer *out)
{
    const latency_settings *latency = &game->latency;
    if (!latency->step)
        return;
    put_varint(out, latency->step->index);
    put_varint(out, game->avatar->index);
    put_f64(out, game->avatar->radius);
    put_varint(out, latency->field_count);
    for (uint32_t index = 0; index < latency->field_count; index++)
        put_text(out, latency->fields[index]->name);
}

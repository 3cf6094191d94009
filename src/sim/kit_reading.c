/* Reading a test's world, and holding it to the game's invariant. */
#include "sim/kit.h"

#include "base/error.h"

static bool take_moment(const throng_test *test, throng_error *error)
{
    kit_reading *reading = test->reading;
    if (!reading->is_current)
        reading->is_current = moment_take(&reading->moment, test->ledger, test->stand->options.kept,
                                          test->game.name, error);
    return reading->is_current;
}

static const world_moment *moment_of(const throng_test *test)
{
    throng_error error;
    if (!take_moment(test, &error))
        throng_test_fail(test, "%s", error.message);
    return &test->reading->moment;
}

bool kit_check(const throng_test *test, throng_error *violation)
{
    if (!test->invariant)
        return true;
    if (!take_moment(test, violation))
        return false;
    throng_error *broken = &test->reading->broken;
    *broken->message = 0;
    return test->invariant(test) ||
           error_set(violation, THRONG_FAILED, "the game's invariant is broken%s%s",
                     *broken->message ? ": " : "", broken->message);
}

bool throng_test_broken(const throng_test *test, const char *format, ...)
{
    throng_error *broken = &test->reading->broken;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(broken->message, sizeof broken->message, format, arguments);
    va_end(arguments);
    return false;
}

static const schema_type *any_type(const throng_test *test, uint32_t type)
{
    if (type >= test->game.schema->types.count)
        throng_test_fail(test, "the schema has no type %u; pass a generated constant", type);
    return &test->game.schema->types.items[type];
}

const schema_type *kit_type(const throng_test *test, uint32_t type, type_role role)
{
    static const char *const roles[] = {"an entity", "an input", "an event"};
    const schema_type *found = any_type(test, type);
    if (found->role != role)
        throng_test_fail(test, "%s is %s, and not %s", found->root.name, roles[found->role],
                         roles[role]);
    return found;
}

const void *throng_test_entity(const throng_test *test, uint32_t type, throng_id entity)
{
    const schema_type *wanted = kit_type(test, type, ROLE_ENTITY);
    const throng_entity *found = id_map_get(&moment_of(test)->by_id, entity);
    return found && found->type == wanted ? found : NULL;
}

const void *throng_test_entity_at(const throng_test *test, uint32_t type, uint32_t index)
{
    const moment_part *part =
        &moment_of(test)->types.items[kit_type(test, type, ROLE_ENTITY)->index];
    return index < part->entities.count ? part->entities.items[index] : NULL;
}

const throng_event *throng_test_event_at(const throng_test *test, uint32_t type, uint32_t index)
{
    const moment_part *part =
        &moment_of(test)->types.items[kit_type(test, type, ROLE_EVENT)->index];
    return index < part->events.count ? &part->events.items[index] : NULL;
}

const throng_event *throng_test_row_at(const throng_test *test, uint32_t type, uint32_t index)
{
    const schema_table *table = schema_table_of(test->game.schema, type);
    if (!table || table->answer != type)
        throng_test_fail(test, "%s is no table's answer", any_type(test, type)->root.name);
    const moment_part *part = &moment_of(test)->types.items[type];
    return index < part->rows.count ? &part->rows.items[index] : NULL;
}

uint32_t throng_test_count(const throng_test *test, uint32_t type)
{
    const moment_part *part = &moment_of(test)->types.items[any_type(test, type)->index];
    return part->entities.count + part->events.count;
}

uint32_t throng_test_shard(const throng_test *test, throng_id entity)
{
    const throng_entity *found = ledger_find(test->ledger, entity);
    return found ? found->source : 0;
}

uint64_t throng_test_tick(const throng_test *test)
{
    uint64_t tick = 0;
    for (uint32_t index = 0; index < test->ledger->shards.count; index++)
        tick = MAX(tick, test->ledger->shards.items[index]->head.tick);
    return tick;
}

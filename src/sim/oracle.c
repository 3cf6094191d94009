#include "sim/oracle.h"

#include "base/error.h"

static bool is_in(const throng_entity *avatar, throng_id group)
{
    return group == avatar->id || entity_attachment(avatar, ATTACHED_GROUP, group);
}

static bool is_in_range(const loaded_game *game, const throng_entity *avatar,
                        const throng_entity *root)
{
    float own = word_to_float(avatar->words[HEAD_VIEW_RADIUS]);
    float radius = root->type->view_radius > 0 ? root->type->view_radius : game->view_radius;
    radius *= own > 0 ? own / game->view_radius : 1;
    throng_vec3 offset = throng_vec3_sub(entity_position(root), entity_position(avatar));
    return !root->type->position ||
           (throng_vec3_dot(offset, offset) <= radius * radius &&
            entity_wide(root, HEAD_INSTANCE) == entity_wide(avatar, HEAD_INSTANCE));
}

access_level oracle_access(const loaded_game *game, const world_ledger *ledger,
                           const throng_entity *avatar, const throng_entity *entity)
{
    if (entity->type == &game->schema->builtin || !is_in_range(game, avatar, table_root(entity)))
        return ACCESS_SERVER;
    for (const throng_entity *at = entity; at;
         at = ledger_find(ledger, entity_wide(at, HEAD_PARENT))) {
        throng_id group = entity_wide(at, HEAD_SEEN_BY);
        if (group && !is_in(avatar, group) && entity_wide(at, HEAD_OWNER) != avatar->id)
            return ACCESS_SERVER;
        if (entity_is_scoped(at) && !entity_attachment(avatar, ATTACHED_COPY, at->id))
            return ACCESS_SERVER;
    }
    if (entity_wide(entity, HEAD_OWNER) == avatar->id)
        return ACCESS_OWNER;
    return is_in(avatar, entity_wide(entity, HEAD_GROUP)) ? ACCESS_GROUP : ACCESS_ALL;
}

/* The index of the first wrong word, or -1. */
static int find_wrong_word(const throng_entity *truth, access_level access, const uint32_t *seen)
{
    for (uint32_t index = 0; index < truth->type->root.words; index++) {
        const schema_word *word = &truth->type->words[index];
        if (seen[index] != (word->access <= access ? quantise_word(word, truth->words[index]) : 0))
            return (int)index;
    }
    return -1;
}

/* A player keeps what no shard owns just now, and a copy until they hear that it has gone. */
static bool is_in_passing(const world_ledger *ledger, const throng_entity *avatar, throng_id id)
{
    bool is_known = entity_attachment(avatar, ATTACHED_COPY, id);
    for (uint32_t index = 0; !is_known && index < ledger->shards.count; index++)
        is_known = table_find(&ledger->shards.items[index]->table, id);
    return is_known && !ledger_find(ledger, id);
}

uint32_t oracle_count_mismatches(const loaded_game *game, const world_ledger *ledger,
                                 throng_client *client, throng_error *first)
{
    const throng_entity *avatar = ledger_find(ledger, throng_client_avatar(client));
    if (!avatar) {
        error_set(first, THRONG_FAILED, "the client has no avatar");
        return 1;
    }
    uint32_t mismatches = 0;
    uint32_t rightly_present = 0;
    for (uint32_t index = 0; index < ledger->shards.count; index++) {
        TABLE_EACH (&ledger->shards.items[index]->table, entity) {
            access_level access = entity->standing == ENTITY_FOLLOWED
                                      ? oracle_access(game, ledger, avatar, entity)
                                      : ACCESS_SERVER;
            if (access == ACCESS_SERVER)
                continue;
            const uint32_t *seen = throng_client_entity(client, entity->id).words;
            int wrong = seen ? find_wrong_word(entity, access, seen) : 0;
            rightly_present += seen != NULL;
            if (wrong >= 0 && mismatches++ == 0)
                error_set(first, THRONG_FAILED, "%s %" G_GUINT64_FORMAT " is %s at word %d",
                          entity->type->root.name, entity->id, seen ? "wrong" : "missing", wrong);
        }
    }
    uint32_t extra = throng_client_entity_count(client) - rightly_present;
    throng_id id;
    for (uint32_t index = 0; extra && (id = throng_client_entity_at(client, index)); index++) {
        const throng_entity *truth = ledger_find(ledger, id);
        if (is_in_passing(ledger, avatar, id))
            extra--;
        else if (!truth || oracle_access(game, ledger, avatar, truth) == ACCESS_SERVER)
            error_set(first, THRONG_FAILED, "the client has %" G_GUINT64_FORMAT ", which is %s", id,
                      truth ? "out of its sight" : "no more");
    }
    return mismatches + extra;
}

/* A new world. Its shards' streams are opened with their parts of the last save, in pieces, before
   any layout names them. So nobody meets half a world, and each shard begins as after a crash. */
#include "cluster/director/state.h"

#include "base/random.h"
#include "cluster/post/desk_records.h"
#include "model/entities/family.h"
#include "model/entities/listing.h"
#include "model/wire/frame.h"

enum { LEAST_ZONES_FOR_DIRECTORIES = 8, ZONES_A_DIRECTORY = 4, MOST_UNACCEPTED_PIECES = 16 };

typedef struct seedling {
    uint32_t id;
    frame_writer piece;
    buffer local; /* Messages for its first tick, that are in no piece yet. */
    uint64_t pieces, local_records;
} seedling;

typedef struct sowing {
    throng_director *director;
    id_map shards, owners; /* Seedlings, by their own ids and by those of their entities. */
} sowing;

/* Home's, if there is no such shard. */
static seedling *find_seedling(const sowing *self, uint64_t shard)
{
    seedling *found = id_map_get(&self->shards, shard);
    return found ? found : id_map_get(&self->shards, HOME_SHARD);
}

static void end_piece(sowing *self, seedling *shard, bool is_last)
{
    if (shard->local.count) {
        shard->local_records++;
        records_state(RECORD_LOCAL, shard->local_records,
                      cursor_over(shard->local.items, shard->local.count), &shard->piece.records);
        shard->local.count = 0;
    }
    shard->pieces++;
    log_entry entry = {.stream = shard->id,
                       .epoch = 1,
                       .number = shard->pieces,
                       .keyframe = is_last,
                       .opens = shard->pieces == 1 ? LOG_ANY_MARK : 0};
    frame_finish(&shard->piece,
                 &(frame_head){.generation = self->director->plan.releases.generation},
                 &entry.frame);
    *ARRAY_PUSH(self->director->seed.entries) = entry;
}

static void end_piece_if_full(sowing *self, seedling *shard)
{
    if (frame_writer_size(&shard->piece) + shard->local.count >= OPENING_PIECE_BYTES)
        end_piece(self, shard, false);
}

static void sow_entity(sowing *self, seedling *shard, const throng_entity *entity, cursor state)
{
    frame_part part = entity_is_at_border(entity) ? PART_BORDER_KEYFRAME : PART_INTERIOR_KEYFRAME;
    buffer *out = frame_add(&shard->piece, part, OP_WHOLE, entity->id);
    put_varint(out, entity->words[HEAD_HANDOFFS]);
    put_blob(out, state.at, state.left);
    end_piece_if_full(self, shard);
    id_map_put(&self->owners, entity->id, shard);

    const entity_place place = {.shard = shard->id, .handoffs = entity->words[HEAD_HANDOFFS]};
    seedling *directory =
        find_seedling(self, layout_directory_of(&self->director->plan, entity->id));
    records_state(RECORD_PLACE, entity->id, cursor_over(&place, sizeof place),
                  &directory->piece.records);
    end_piece_if_full(self, directory);
}

static void sow_account(sowing *self, const throng_entity *entity)
{
    const attachment *own = entity_attachment(entity, ATTACHED_ACCOUNT, 0);
    if (!own)
        return;
    uint64_t hash = listing_hash_account((const char *)own->bytes);
    seedling *desk =
        find_seedling(self, layout_directory_of(&self->director->plan, desk_for(hash)));
    buffer record = {0};
    const attachment *granted = entity_attachment(entity, ATTACHED_VISIT, 0);
    const account_visit visit = visit_read(granted ? attachment_bytes(granted) : (cursor){0});
    desk_write_account(entity->id, (const char *)own->bytes, &visit, &record);
    records_state(RECORD_ACCOUNT, hash, cursor_over(record.items, record.count),
                  &desk->piece.records);
    end_piece_if_full(self, desk);
    free(record.items);
}

static void sow_family(sowing *self, const message *handoff)
{
    seedling *shard = find_seedling(self, handoff->to);
    entity_table table = {.schema = self->director->options.game->schema};
    for (family_reader family = family_begin(handoff->body); family.ids.left;) {
        cursor state = take_blob((cursor[]){family.entities});
        const throng_entity *entity = family_next(&family, &table);
        if (!entity || id_map_get(&self->owners, entity->id))
            continue;
        sow_entity(self, shard, entity, state);
        sow_account(self, entity);
    }
    table_release(&table);
}

/* Each goes where its target is, so that nothing sent later can overtake it. */
static void sow_message(sowing *self, const message *saved)
{
    seedling *owner = id_map_get(&self->owners, saved->to);
    if (id_is_desk(saved->to))
        owner = find_seedling(self, layout_directory_of(&self->director->plan, saved->to));
    owner = owner ? owner : find_seedling(self, HOME_SHARD);
    put_bytes(&owner->local, saved->whole.at, saved->whole.left);
    end_piece_if_full(self, owner);
}

static void sow_piece(sowing *self, const buffer *piece, bool wants_families)
{
    cursor rest = cursor_over(piece->items, piece->count);
    for (message each; message_read(&rest, &each);) {
        if (wants_families && each.route == ROUTE_HANDOFF)
            sow_family(self, &each);
        else if (!wants_families && each.route < ROUTE_HANDOFF)
            sow_message(self, &each);
    }
}

static void sow(throng_director *director, const saved_world *saved)
{
    uint32_t count = director->plan.shards.count;
    g_autofree seedling *shards = g_new0(seedling, count);
    sowing self = {.director = director};
    for (uint32_t index = 0; index < count; index++) {
        shards[index].id = director->plan.shards.items[index].id;
        id_map_put(&self.shards, shards[index].id, &shards[index]);
    }
    for (uint32_t index = 0; index < saved->count; index++)
        sow_piece(&self, &saved->items[index], true);
    for (uint32_t index = 0; index < saved->count; index++)
        sow_piece(&self, &saved->items[index], false);
    for (seedling *shard = shards; shard < shards + count; shard++) {
        end_piece(&self, shard, true);
        frame_writer_release(&shard->piece);
        free(shard->local.items);
    }
    free(self.owners.entries);
    free(self.shards.entries);
}

static void lay_out(throng_director *director)
{
    const director_options *options = &director->options;
    layout *plan = &director->plan;
    uint32_t asked = options->game->directory_shards;
    uint32_t usual =
        options->zones < LEAST_ZONES_FOR_DIRECTORIES ? 0 : options->zones / ZONES_A_DIRECTORY;
    plan->directories = asked ? asked : usual;
    changes_lay_out_zones(director, MAX(options->zones, 1));
    plan->first_directory = plan->last_shard + 1;
    for (uint32_t added = 0; added < plan->directories; added++)
        changes_add_shard(director, plan->shards.count, (layout_shard){.role = SHARD_DIRECTORY});
    for (uint32_t index = 0; index < plan->shards.count; index++)
        plan->shards.items[index].custody.is_new = false;
}

bool founding_begin(throng_director *director)
{
    const director_options *options = &director->options;
    layout *plan = &director->plan;
    plan->nonce = random_mix(options->id | (uint64_t)director->worlds_founded << 32) | 1;
    director->worlds_founded++;
    plan->first_tick = options->first_tick;
    plan->seed = options->seed;
    plan->game_hash = options->game->hash;
    memcpy(plan->key_digest, options->key_digest, sizeof plan->key_digest);
    g_strlcpy(plan->name, options->game->name, sizeof plan->name);
    lay_out(director);
    saved_world saved = {0};
    bool ok = !options->recall || options->recall(options->user, plan, &saved);
    plan->is_restored = saved.count > 0;
    if (ok)
        sow(director, &saved);
    saved_world_release(&saved);
    return ok;
}

bool founding_advance(throng_director *director)
{
    world_seed *seed = &director->seed;
    log_link *link = director->options.link;
    for (; seed->sent < seed->entries.count && seed->sent < seed->accepted + MOST_UNACCEPTED_PIECES;
         seed->sent++)
        link->log->append(link, &seed->entries.items[seed->sent]);
    if (seed->accepted < seed->entries.count)
        return false;
    founding_release(director);
    return true;
}

void founding_release(throng_director *director)
{
    for (uint32_t index = 0; index < director->seed.entries.count; index++)
        log_entry_release(&director->seed.entries.items[index]);
    free(director->seed.entries.items);
    director->seed = (world_seed){0};
}

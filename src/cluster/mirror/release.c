/* Going on under a new release. If players know all that they need to, nothing changes for them.
   Otherwise each is welcomed again, and their view is filled afresh once they have heard that. */
#include "cluster/mirror/state.h"

#include "model/schema/lineage.h"

enum { MOST_LACKING_US = 10000000 };

/* The names that clients of earlier builds know these fields by. */
static void write_former_names(const schema *described, const schema_field *parent,
                               const char *path, buffer *out, uint32_t *count)
{
    for (uint32_t index = 0; parent->kind != FIELD_ENUM && index < parent->children.count;
         index++) {
        const schema_field *field = &parent->children.items[index];
        if (field->access == ACCESS_SERVER)
            continue;
        g_autofree char *inner = g_strconcat(path, ".", field->name, NULL);
        for (uint32_t at = 0; at < described->changes.count; at++) {
            const schema_change *said = &described->changes.items[at];
            if (!*said->owner || strcmp(said->owner, parent->type_name) != 0 ||
                strcmp(said->new_name, field->name) != 0 ||
                schema_find_child(parent, said->name, strlen(said->name)))
                continue;
            put_text(out, inner);
            put_text(out, said->name);
            (*count)++;
        }
        write_former_names(described, field, inner, out, count);
    }
}

void release_begin(throng_mirror *mirror)
{
    const schema *described = mirror->game->schema;
    buffer names = {0};
    uint32_t count = 0;
    for (uint32_t index = 0; described->changes.count && index < described->types.count; index++) {
        const schema_field *root = &described->types.items[index].root;
        write_former_names(described, root, root->name, &names, &count);
    }
    mirror->past.count = 0;
    if (count || described->generation) {
        put_varint(&mirror->past, described->generation);
        put_varint(&mirror->past, count);
        put_bytes(&mirror->past, names.items, names.count);
    }
    free(names.items);
}

static void write_what_is_seen(const loaded_game *game, buffer *out)
{
    put_u32(out, game->schema->generation);
    put_u32(out, game->hash);
    put_f32(out, game->view_radius);
    put_u8(out, latency_settings_flags(game));
    latency_settings_write(game, out);
    for (uint32_t index = 0; index < game->schema->types.count; index++)
        put_f32(out, game->schema->types.items[index].view_radius);
}

static bool look_alike(const loaded_game *game, const loaded_game *other)
{
    buffer first = {0};
    buffer second = {0};
    write_what_is_seen(game, &first);
    write_what_is_seen(other, &second);
    bool alike = first.count == second.count && memcmp(first.items, second.items, first.count) == 0;
    free(first.items);
    free(second.items);
    return alike;
}

/* The datagrams on their way keep their numbers, and no longer tell of anything. */
static void empty_view(mirror_player *player)
{
    player_view *view = &player->view;
    sent_log sent = view->sent;
    for (uint32_t index = 0; sent.datagrams && index < SENT_DATAGRAMS; index++)
        sent.datagrams[index].note_count = 0;
    view->sent = (sent_log){0};
    view_release(view);
    *view = (player_view){.acknowledged_beat = view->acknowledged_beat, .sent = sent};
    free(player->crowd.rosters.items);
    free(player->crowd.important.items);
    player->crowd = (crowd_state){0};
    player->parked.count = 0;
    player->own_handle = NO_HANDLE;
    player->eye = (viewpoint){0};
}

static void outdate(mirror_player *player)
{
    empty_view(player);
    player->removed_beats += player->avatar && player->avatar->destroyed;
    player->avatar = NULL;
    g_clear_pointer(&player->rated_until_us, free);
    if (player->phase != WELCOMING && player->phase != PLAYING)
        return;
    player->phase = WELCOMING;
    player->is_outdated = true;
    /* So that nothing is predicted from words that the client cannot read yet. */
    player->told.visit = (player->told.visit + 1) % VISITS;
    player->told.area = NULL;
    g_clear_pointer(&player->told.maps.entries, free);
    player->told.maps = (id_map){0};
}

static void rebuild_scene(throng_mirror *mirror)
{
    uint32_t beat = mirror->scene.beat;
    scene_release(&mirror->scene);
    layers_release(&mirror->layers);
    rosters_release(&mirror->rosters);
    nearby_release(&mirror->nearby);
    mirror->scene = (scene){.game = mirror->game, .beat = beat};
    mirror->layers = (layers){0};
    mirror->rosters = (rosters){0};
    mirror->nearby = (nearby_events){0};
    layers_init(&mirror->layers, mirror->game);
    table_settle(&mirror->table);
    TABLE_EACH (&mirror->table, entity) {
        entity->slot = 0;
        entity->replaced = true;
        table_note_change(entity);
    }
}

static void take_game(throng_mirror *mirror, const loaded_game *game)
{
    bool is_seamless = look_alike(mirror->game, game);
    mirror_flush(mirror);
    for (uint32_t index = 0; index < mirror->players.count; index++) {
        told_area *told = &mirror->players.items[index]->told;
        if (told->area)
            told->area = areas_at(&game->areas, &mirror->table, told->instance);
        if (!is_seamless)
            outdate(mirror->players.items[index]);
    }
    table_take_schema(&mirror->table, game->schema);
    game_free(mirror->game);
    mirror->game = game_share(game);
    mirror->scene.game = game;
    release_begin(mirror);
    mirror->next_status_us = 0;
    if (is_seamless)
        return;
    rebuild_scene(mirror);
    for (uint32_t index = 0; index < mirror->players.count; index++) {
        mirror_player *player = mirror->players.items[index];
        if (player->is_outdated && !player->removed_beats)
            player->avatar = table_find(&mirror->table, player->avatar_id);
    }
}

void release_review(throng_mirror *mirror, uint64_t now_us)
{
    uint64_t wanted =
        mirror->plan.nonce ? mirror->plan.releases.running.number : mirror->game->release;
    const loaded_game *game =
        wanted != mirror->game->release ? game_find(mirror->releases, wanted) : NULL;
    if (game && !lineage_includes(game->schema, mirror->game->schema)) {
        mirror->lost = true; /* The world has gone back past this mirror's schema. */
        return;
    }
    if (game)
        take_game(mirror, game);
    if (wanted == mirror->game->release)
        mirror->lacking_us = 0;
    else if (!mirror->lacking_us)
        mirror->lacking_us = now_us;
    else
        mirror->lost = now_us - mirror->lacking_us > MOST_LACKING_US;
}

const schema_type *release_convert_input(throng_mirror *mirror, const schema_type *type,
                                         uint32_t *words)
{
    mirror->scratch.count = 0;
    payload_write(type, words, &mirror->scratch);
    cursor payload = cursor_over(mirror->scratch.items, mirror->scratch.count);
    type = payload_read(mirror->game->schema, &payload, &mirror->words, NULL);
    if (!type || type->role != ROLE_INPUT)
        return NULL;
    /* As if it had been sent now, so that it keeps to the present ranges. */
    for (uint32_t index = 0; index < type->root.words; index++)
        words[index] = quantise_word(&type->words[index], mirror->words.items[index]);
    return dequantise_input(&type->root, words) ? type : NULL;
}

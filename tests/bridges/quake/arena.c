#include "bridges/quake/arena.h"

#include "cluster/log/memory_log.h"
#include "quake/match/request.h"
#include "test.h"

static void put_lump(buffer *file, int lump, const void *bytes, uint32_t size)
{
    memcpy(file->items + 8 + 8 * lump, (uint32_t[]){file->count, size}, 8);
    put_bytes(file, bytes, size);
}

buffer arena_map_file(void)
{
    static const float planes[2][4] = {{1, 0, 0, 0}, {1, 0, 0, -1000}};
    static const int32_t nodes[2][9] = {{0, ~0, 1}, {1, ~1, ~2}};
    static const int32_t leaves[3][12] = {{0, 0}, {1, 1}, {2, 1}};
    static const uint8_t visibility[] = {3, 0, 0, 0, 1, 0, 0, 0, 0x3, 0x7, 0x6};
    buffer file = {0};
    put_bytes(&file, "IBSP", 4);
    put_u32(&file, 46);
    put_bytes(&file, (uint32_t[17][2]){0}, sizeof(uint32_t[17][2]));
    put_lump(&file, 2, planes, sizeof planes);
    put_lump(&file, 3, nodes, sizeof nodes);
    put_lump(&file, 4, leaves, sizeof leaves);
    put_lump(&file, 16, visibility, sizeof visibility);
    return file;
}

static void send_to_guest(void *user, const address *to, const uint8_t *bytes, size_t size)
{
    arena *game = user;
    for (arena_guest *guest = game->guests; guest < game->guests + game->guest_count; guest++) {
        if (!address_equal(&guest->place, to))
            continue;
        guest->bytes += size;
        if (!guest->deaf && !random_chance(&game->random, game->loss))
            q3_client_receive(guest->client, cursor_over(bytes, size));
        return;
    }
    game->stranger_bytes += size;
    game->stranger_packet.count = 0;
    put_bytes(&game->stranger_packet, bytes, size);
    put_u8(&game->stranger_packet, 0);
}

static void send_to_mirror(void *user, const uint8_t *bytes, size_t size)
{
    arena_guest *guest = user;
    arena *game = guest->host;
    guest->last_packet.count = 0;
    put_bytes(&guest->last_packet, bytes, size);
    /* A client that is told to leave answers from inside the mirror's sending. */
    if (!random_chance(&game->random, game->loss) && !guest->client->complaint)
        q3_mirror_receive(game->mirror, &guest->place, cursor_over(bytes, size), game->now_us);
}

void arena_change_level(arena *game)
{
    buffer file = arena_map_file();
    buffer parts = {0};
    assert_true(q3_map_extract(cursor_over(file.items, file.count), &parts));
    free(file.items);
    q3_match_begin_level(&game->match, parts);
    q3_match_set_string(&game->match, Q3_SERVER_INFO, "\\mapname\\rooms\\sv_hostname\\Test");
    game->scene.outline.time_ms = 400;
    for (int slot = 0; slot < Q3_SLOTS; slot++)
        game->scene.slots[slot].status = MIN(game->scene.slots[slot].status, Q3_SLOT_LOADING);
}

void arena_replace_server(arena *game)
{
    game->match.mark = LOG_ANY_MARK;
    game->match.must_open = true;
    q3_match_claim(&game->match, &(q3_frame){game->match.epoch, game->match.level},
                   game->match.number);
    memset(game->scene.slots, 0, sizeof game->scene.slots);
    arena_change_level(game);
}

arena *arena_create(q3_mirror_options options)
{
    arena *game = g_new0(arena, 1);
    game->now_us = 1000000;
    game->slot_count = Q3_SLOTS;
    game->requests = g_ptr_array_new_with_free_func(g_free);
    game->log = memory_log_create();
    log_link *link = game->match.link = game->log->open(game->log, (log_waker){0});
    link->log->listen(link, Q3_MATCH_STREAM);
    arena_replace_server(game);
    options.most_viewers = options.most_viewers ? options.most_viewers : ARENA_GUESTS;
    options.send = send_to_guest;
    options.user = game;
    game->mirror = q3_mirror_create(&options);
    game->mirror_link = game->log->open(game->log, (log_waker){0});
    q3_mirror_attach(game->mirror, game->mirror_link);
    arena_play(game, 2);
    return game;
}

void arena_destroy(arena *game)
{
    q3_mirror_destroy(game->mirror);
    for (arena_guest *guest = game->guests; guest < game->guests + game->guest_count; guest++) {
        assert_int_equal(guest->client->errors, 0);
        q3_client_destroy(guest->client);
        g_ptr_array_unref(guest->commands);
        free(guest->last_packet.items);
    }
    game->mirror_link->log->close(game->mirror_link);
    game->match.link->log->close(game->match.link);
    game->log->destroy(game->log);
    q3_match_release(&game->match);
    g_ptr_array_unref(game->requests);
    free(game->stranger_packet.items);
    g_free(game);
}

static q3_slot *find_slot(arena *game, uint64_t session)
{
    for (uint32_t slot = 0; slot < game->slot_count; slot++) {
        if (game->scene.slots[slot].session == session)
            return &game->scene.slots[slot];
    }
    return NULL;
}

static void admit(arena *game, const q3_request *request)
{
    q3_slot *slot = request->kind == Q3_REQUEST_PLAY ? find_slot(game, 0) : NULL;
    if (slot)
        *slot = (q3_slot){
            request->session, Q3_SLOT_LOADING, {{[Q3_PLAYER_SLOT] = slot - game->scene.slots}}};
    else
        q3_match_answer(&game->match, Q3_EVENT_WATCH, request->session, "");
}

static void serve(arena *game, q3_request request)
{
    q3_slot *slot = find_slot(game, request.session);
    if (request.kind != Q3_REQUEST_MOVES)
        g_ptr_array_add(game->requests,
                        g_strndup((const char *)request.body.at, request.body.left));
    if (!slot && request.kind <= Q3_REQUEST_WATCH)
        admit(game, &request);
    if (slot && request.kind == Q3_REQUEST_LEAVE)
        *slot = (q3_slot){0};
    if (!slot || request.kind != Q3_REQUEST_MOVES || take_u32(&request.body) != game->match.level)
        return;
    slot->player.words[Q3_PLAYER_PING] = take_u16(&request.body);
    for (q3_move move; request.body.left; slot->status = Q3_SLOT_PLAYING) {
        take_bytes(&request.body, &move, sizeof move);
        slot->player.words[Q3_PLAYER_TIME] = move.time_ms;
    }
}

static void run_game(arena *game)
{
    log_news_list news = {0};
    game->match.link->log->poll(game->match.link, &news);
    for (uint32_t index = 0; index < news.count; index++) {
        assert_true(q3_match_take(&game->match, &news.items[index]));
        if (news.items[index].kind != NEWS_MESSAGES)
            continue;
        cursor batch = log_cursor(news.items[index].bytes);
        for (cursor requests; q3_requests_find(&batch, &requests);) {
            for (q3_request request; q3_request_read(&requests, &request);)
                serve(game, request);
        }
    }
    log_news_release(&news);
    game->scene.outline.time_ms += ARENA_FRAME_MS;
    *q3_match_next_scene(&game->match) = game->scene;
    q3_match_append(&game->match);
}

static void step_mirror(arena *game)
{
    game->now_us += ARENA_FRAME_MS * 1000 / 2;
    while (q3_mirror_step(game->mirror, game->now_us) == Q3_MIRROR_BUSY)
        continue;
}

void arena_play(arena *game, int frames)
{
    for (; frames > 0; frames--) {
        for (arena_guest *guest = game->guests; guest < game->guests + game->guest_count; guest++) {
            guest->move.time_ms += ARENA_FRAME_MS;
            q3_client_send(guest->client, game->now_us, &guest->move, 1);
        }
        step_mirror(game);
        run_game(game);
        step_mirror(game);
    }
}

void arena_await(arena *game, const arena_guest *guest)
{
    arena_play(game, 1);
    uint64_t snapshots = guest->snapshots;
    for (int frames = 0; guest->snapshots == snapshots; frames++) {
        assert_true(frames < 2000);
        arena_play(game, 1);
    }
}

static void on_command(void *user, const char *command)
{
    g_ptr_array_add(((arena_guest *)user)->commands, g_strdup(command));
}

static void on_snapshot(void *user, const q3_snapshot *snapshot, size_t bytes)
{
    (void)snapshot;
    (void)bytes;
    ((arena_guest *)user)->snapshots++;
}

arena_guest *arena_connect(arena *game, const char *userinfo)
{
    uint32_t index = game->guest_count++;
    arena_guest *guest = &game->guests[index];
    *guest = (arena_guest){game,
                           {{203, 0, 113, 1 + index}, 27960, 4},
                           q3_client_create(&(q3_client_options){userinfo, 7, false, send_to_mirror,
                                                                 on_command, on_snapshot, guest}),
                           .commands = g_ptr_array_new_with_free_func(g_free)};
    return guest;
}

arena_guest *arena_join(arena *game, const char *userinfo)
{
    arena_guest *guest = arena_connect(game, userinfo);
    arena_await(game, guest);
    return guest;
}

q3_thing *arena_place(arena *game, uint32_t number, float x)
{
    q3_set_add(&game->scene.outline.present, number);
    game->scene.things[number].box = (q3_box){{{x - 10, -10, -10}}, {{x + 10, 10, 10}}};
    return &game->scene.things[number];
}

void arena_stand(arena *game, uint32_t slot, float x)
{
    memcpy(&game->scene.slots[slot].player.words[Q3_PLAYER_ORIGIN], &x, sizeof x);
    arena_place(game, slot, x);
}

bool arena_sees(const arena_guest *guest, uint32_t number)
{
    const q3_snapshot *snapshot = guest->client->newest;
    for (uint32_t index = 0; index < snapshot->entities.count; index++) {
        if (snapshot->entities.items[index].words[0] == number)
            return true;
    }
    return false;
}

uint32_t arena_count(const GPtrArray *texts, const char *part)
{
    uint32_t count = 0;
    for (guint index = 0; index < texts->len; index++)
        count += strstr(texts->pdata[index], part) != NULL;
    return count;
}

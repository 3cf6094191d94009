/* What servers read from the log: layouts, frames, and messages, with statuses among them. Each
   input goes into the log of a running world, as if one of its servers had written it. */
#include "cluster/log/memory_log.h"
#include "cluster/steering/steering.h"
#include "formats/hamlet.h"
#include "fuzz/fuzz.h"
#include "model/wire/backend_message.h"

enum { SHARDS = 3, MIRROR_INBOX = SHARDS + 1 };

static loaded_game *game;
static steering_policy policy;

/* The world acts as one that has a store. */
static bool recall(void *user, layout *plan, saved_world *saved)
{
    (void)user;
    (void)saved;
    plan->run = 1;
    return true;
}

static test_stand *begin(void)
{
    test_stand *stand =
        stand_create(&(stand_options){game, .zones = SHARDS - 1, .nodes = 2, .recall = recall});
    stand_player *player = stand_join(stand, "ann", NULL);
    player->ticket.is_new = true;
    while (!throng_client_entity_count(player->client))
        stand_run_ticks(stand, 1);
    return stand;
}

static log_link *open_link(const test_stand *stand)
{
    log_link *link = stand->log->open(stand->log, (log_waker){0});
    link->log->enter(link, director_get_layout(stand_director(stand))->nonce);
    return link;
}

/* Takes the entry. The stream's own writer then finds that its next entry is already there. */
static void append(test_stand *stand, log_entry entry)
{
    log_link *link = open_link(stand);
    memory_log_look(link, entry.stream, &entry.epoch, &entry.number);
    entry.number++;
    link->log->append(link, &entry);
    link->log->close(link);
}

static void steer(test_stand *stand)
{
    throng_director *director = stand_director(stand);
    if (!director)
        return;
    steering *steerer = steering_create(&policy, game, director, 1, NULL);
    steering_step(steerer, 1000, 1000);
    json_decref(steering_describe(steerer));
    steering_destroy(steerer);
}

/* The shard that moves reads its stream again, and takes what it finds for its own. */
static void finish(test_stand *stand, uint32_t moved_shard)
{
    throng_director *director = stand_director(stand);
    if (director)
        director_move(director, moved_shard, 0, NULL);
    stand_run_ticks(stand, 2);
    hamlet_order(stand->players.items[0]->client, ORDER_SEND);
    hamlet_order(stand->players.items[0]->client, ORDER_CROSS);
    stand_run_ticks(stand, 4);
    stand_destroy(stand);
}

static void whole_layout(cursor in)
{
    layout plan = {0};
    if (!layout_read(in, &plan, NULL))
        return;
    layout_release(&plan);
    test_stand *stand = begin();
    log_entry entry = {DIRECTOR_ADDRESS};
    put_bytes(&entry.frame, in.at, in.left);
    append(stand, entry);
    finish(stand, 0);
}

/* u8 shard, frame */
static void whole_frame(cursor in)
{
    log_entry entry = {HOME_SHARD + take_u8(&in) % SHARDS};
    frame read;
    if (!frame_read(in, &read))
        return;
    test_stand *stand = begin();
    put_bytes(&entry.frame, in.at, in.left);
    append(stand, entry);
    finish(stand, entry.stream);
}

static uint32_t inbox_at(const test_stand *stand, uint32_t index)
{
    return index == MIRROR_INBOX ? stand->players.items[0]->mirror->id : index;
}

static void put_message(buffer *out, cursor without_size)
{
    put_u32(out, without_size.left + sizeof(uint32_t));
    put_bytes(out, without_size.at, without_size.left);
}

/* u8 inbox, a message without its size */
static void one_message(cursor in)
{
    test_stand *stand = begin();
    uint32_t inbox = inbox_at(stand, take_u8(&in) % (MIRROR_INBOX + 1));
    buffer push = {0};
    put_message(&push, in);
    log_link *link = open_link(stand);
    link->log->push(link, inbox, fuzz_over(push));
    link->log->close(link);
    free(push.items);
    if (inbox == DIRECTOR_ADDRESS) {
        stand_step(stand);
        stand_step(stand);
        steer(stand);
    }
    finish(stand, 0);
}

/* u8 shard, a message without its size. It comes as the next batch from another shard. */
static void one_batch(cursor in)
{
    uint32_t shard = HOME_SHARD + take_u8(&in) % SHARDS;
    uint32_t source = HOME_SHARD + shard % SHARDS;
    test_stand *stand = begin();
    buffer batch = {0};
    buffer push = {0};
    put_message(&batch, in);
    uint32_t start = message_begin(&push, ROUTE_POST, MESSAGE_BATCHES, shard, source);
    put_varint(&push, 0);
    put_varint(&push, 0);
    put_u32(&push, 0);
    /* Of all these numbers, the shard takes those from its next on. */
    for (uint32_t number = 1; number <= 4; number++) {
        put_u32(&push, number);
        put_blob(&push, batch.items, number == 4 ? batch.count : 0);
    }
    message_end(&push, start);
    log_link *link = open_link(stand);
    link->log->push(link, shard, fuzz_over(push));
    link->log->close(link);
    free(push.items);
    free(batch.items);
    finish(stand, 0);
}

fuzz_parser *const fuzz_parsers[] = {whole_layout, whole_frame, one_message, one_batch, NULL};

/* Keeps one of each kind and size. */
static void seed_each(fuzz_parser *parser, uint8_t place, cursor messages)
{
    static bool seen[UINT8_MAX + 1][256];
    buffer input = {0};
    for (message each; message_read(&messages, &each);) {
        take_u32(&each.whole);
        input.count = 0;
        put_u8(&input, place);
        put_bytes(&input, each.whole.at, each.whole.left);
        if (!seen[each.kind][each.whole.left % 256])
            fuzz_seed(parser, fuzz_over(input));
        seen[each.kind][each.whole.left % 256] = true;
    }
    free(input.items);
}

static void seed_messages(uint32_t inbox, cursor push)
{
    seed_each(one_message, MIN(inbox, MIRROR_INBOX), push);
    message first;
    if (!message_read(&push, &first) || first.kind != MESSAGE_BATCHES)
        return;
    take_varint(&first.body);
    take_varint(&first.body);
    take_u32(&first.body);
    while (first.body.left) {
        take_u32(&first.body);
        seed_each(one_batch, inbox - HOME_SHARD, take_blob(&first.body));
    }
}

static void seed_news(const log_news *news)
{
    static bool seen[SHARDS + 1][64];
    cursor bytes = log_cursor(news->bytes);
    if (news->kind == NEWS_MESSAGES) {
        seed_messages(news->stream, bytes);
    } else if (news->stream == DIRECTOR_ADDRESS) {
        fuzz_seed(whole_layout, bytes);
    } else if (!seen[news->stream][bytes.left / 16 % 64]) {
        seen[news->stream][bytes.left / 16 % 64] = true;
        buffer input = {0};
        put_u8(&input, news->stream - HOME_SHARD);
        put_bytes(&input, bytes.at, bytes.left);
        fuzz_seed(whole_frame, fuzz_over(input));
        free(input.items);
    }
}

static void listen_for(test_stand *stand, log_link *const *links, int ticks)
{
    log_news_list news = {0};
    for (; ticks > 0; ticks--) {
        for (int address = 0; address <= SHARDS + 1; address++)
            links[address]->log->poll(links[address], &news);
        stand_run_ticks(stand, 1);
    }
    for (uint32_t index = 0; index < news.count; index++) {
        if (news.items[index].bytes)
            seed_news(&news.items[index]);
    }
    log_news_release(&news);
}

/* What only a keeper sends. */
static void seed_from_keeper(throng_id avatar)
{
    buffer body = {0};
    buffer batch = {0};
    const uint8_t note[] = {HAMLET_NOTE, 0};
    backend_message_write(
        &(backend_message){1, .account = "ann", .payload = cursor_over(note, sizeof note)}, &body);
    message_write(&batch, ROUTE_SYSTEM, MESSAGE_DELIVERY, DIRECTORY_ID, 0, fuzz_over(body));
    message_write(&batch, ROUTE_SYSTEM, MESSAGE_KICK, avatar, 0, cursor_over("go", 2));
    body.count = 0;
    put_u64(&body, 1);
    message_write(&batch, ROUTE_SYSTEM, MESSAGE_STORED, DIRECTORY_ID, 0, fuzz_over(body));
    put_blob(&body, NULL, 0);
    put_u32(&body, MIRROR_ADDRESS_BIT | 4);
    ticket_write(&(join_ticket){9, .account = "cat"}, &body);
    message_write(&batch, ROUTE_SYSTEM, MESSAGE_FETCHED, FIRST_DESK, 0, fuzz_over(body));
    seed_messages(HOME_SHARD, fuzz_over(batch));
    batch.count = 0;
    body.count = 0;
    fault_write(&(game_fault){.call.entity = avatar, .id = 1, .shard = 2, .node = 2, .build = 1},
                &body);
    message_write(&batch, ROUTE_DIRECT, MESSAGE_FAULT, DIRECTOR_ADDRESS, 0, fuzz_over(body));
    seed_messages(DIRECTOR_ADDRESS, fuzz_over(batch));
    free(body.items);
    free(batch.items);
}

void fuzz_prepare(void)
{
    game = hamlet_load();
    policy_read(game, &policy, NULL);
    test_stand *stand = begin();
    stand_player *ann = stand->players.items[0];
    log_link *links[SHARDS + 2];
    for (uint32_t address = 0; address < COUNT_OF(links); address++) {
        log_link *link = open_link(stand);
        links[address] = link;
        link->log->follow(link, address % (SHARDS + 1));
        link->log->listen(link, inbox_at(stand, address));
    }
    seed_from_keeper(throng_client_avatar(ann->client));
    stand_join(stand, "bob", NULL)->ticket.is_new = true;
    for (uint32_t verb = ORDER_CROSS; verb <= ORDER_HIDE; verb++) {
        hamlet_order(ann->client, verb);
        listen_for(stand, links, 4);
    }
    stand_leave(stand->players.items[1]);
    listen_for(stand, links, 8);
    for (uint32_t address = 0; address < COUNT_OF(links); address++)
        links[address]->log->close(links[address]);
    stand_destroy(stand);
}

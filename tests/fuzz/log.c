/* What servers read from the log: layouts, frames, and messages, with statuses among them. Each
   input goes into the log of a running world, as if one of its servers had written it. */
#include "cluster/steering/steering.h"
#include "formats/hamlet.h"
#include "fuzz/fuzz.h"
#include "model/wire/backend_message.h"

enum { SHARDS = 3, UNUSED_STREAM = 99 };

static loaded_game *game;
static steering_policy policy;

/* The world acts as one that has a store. */
static bool recall(void *user, layout *plan, buffer *messages)
{
    (void)user;
    (void)messages;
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

/* Takes the entry. The stream's own writer then finds that its next entry is already there. */
static void append(test_stand *stand, log_entry entry)
{
    memory_log_peek(stand->log, entry.stream, &entry.epoch, &entry.number);
    entry.number++;
    log_link *link = stand->log->open(stand->log, (log_waker){0});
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

/* A message without its size. */
static void one_message(cursor in)
{
    log_entry entry = {UNUSED_STREAM};
    put_u32(&entry.messages, in.left + sizeof(uint32_t));
    put_bytes(&entry.messages, in.at, in.left);
    test_stand *stand = begin();
    append(stand, entry);
    if (take_u8(&in) == ROUTE_DIRECT) {
        stand_step(stand);
        stand_step(stand);
        steer(stand);
    }
    finish(stand, 0);
}

fuzz_parser *const fuzz_parsers[] = {whole_layout, whole_frame, one_message, NULL};

/* Keeps one of each kind and size. */
static void seed_messages(cursor batch)
{
    static bool seen[UINT8_MAX + 1][256];
    for (message each; message_read(&batch, &each);) {
        take_u32(&each.whole);
        if (!seen[each.kind][each.whole.left % 256])
            fuzz_seed(one_message, each.whole);
        seen[each.kind][each.whole.left % 256] = true;
    }
}

static void seed_news(const log_news *news)
{
    static bool seen[SHARDS + 1][64];
    cursor bytes = log_cursor(news->bytes);
    if (news->kind == NEWS_MESSAGES) {
        seed_messages(bytes);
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
    message_write(&batch, ROUTE_SYSTEM, MESSAGE_FETCHED, DIRECTORY_ID, 0, fuzz_over(body));
    message_write(&batch, ROUTE_DIRECT, MESSAGE_CULPRIT, DIRECTOR_ADDRESS, avatar,
                  cursor_over((uint32_t[]){HOME_SHARD + 1, 7, 0}, 12));
    seed_messages(fuzz_over(batch));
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
        log_link *link = links[address] = stand->log->open(stand->log, (log_waker){0});
        link->log->follow(link, address % (SHARDS + 1));
        link->log->read_inbox(link, address <= SHARDS ? address : ann->mirror->id, 0);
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

/* What a player sends a mirror, and what comes of it in a running world. */
#include "formats/hamlet.h"
#include "fuzz/fuzz.h"
#include "model/wire/packet.h"

enum { MOST_REPLIES = 12 };

static loaded_game *game;

static stand_player *begin(void)
{
    return hamlet_join(stand_create(&(stand_options){game}), "ann");
}

/* A blob for each tick. */
static void replies(cursor in)
{
    stand_player *player = begin();
    player->stalled = true;
    for (int count = 0; in.left && player->seat && count < MOST_REPLIES; count++) {
        cursor reply = take_blob(&in);
        g_autofree uint8_t *copy = fuzz_copy(reply);
        mirror_receive(player->seat, copy, reply.left);
        stand_run_ticks(player->stand, 1);
    }
    stand_run_ticks(player->stand, 2);
    stand_destroy(player->stand);
}

/* One input, which needs no reply around it to change its size. */
static void input(cursor in)
{
    const uint8_t no_acknowledgements[11] = {0};
    buffer reply = {0};
    buffer blob = {0};
    put_bytes(&reply, no_acknowledgements, sizeof no_acknowledgements);
    put_u16(&reply, 1);
    put_blob(&reply, in.at, in.left);
    put_blob(&blob, reply.items, reply.count);
    replies(fuzz_over(blob));
    free(reply.items);
    free(blob.items);
}

fuzz_parser *const fuzz_parsers[] = {replies, input, NULL};

void fuzz_prepare(void)
{
    game = hamlet_load();
    stand_player *player = begin();
    buffer sent = {0};
    for (uint32_t verb = ORDER_CROSS; verb <= ORDER_HIDE; verb += 2) {
        hamlet_order(player->client, verb);
        hamlet_steer(player->client);
        uint8_t reply[PACKET_MAX_BYTES];
        size_t size = throng_client_reply(player->client, reply);
        put_blob(&sent, reply, size);
        for (cursor inputs = cursor_over(reply + 13, size - 13);
             verb == ORDER_CROSS && inputs.left;)
            fuzz_seed(input, take_blob(&inputs));
        stand_run_ticks(player->stand, 1);
    }
    fuzz_seed(replies, fuzz_over(sent));
    free(sent.items);
    stand_destroy(player->stand);
}

/* Quake III's packets in both directions, a match's frames, the shim's requests, and map files.

   The protocol's scrambling depends only on the place in a packet, so a changed bit gets through.
 */
#include "bridges/quake/arena.h"
#include "fuzz/fuzz.h"
#include "quake/match/request.h"
#include "quake/mirror/state.h"
#include "quake/protocol/adaptive.h"
#include "quake/shim/shim.h"

static const char userinfo[] = "\\name\\Ann\\rate\\25000\\snaps\\20";
static const address stranger = {{127, 0, 0, 9}, 5000, 4};

/* Its first guest plays, and its second watches. */
static arena *begin(void)
{
    g_random_set_seed(1);
    arena *game = arena_create((q3_mirror_options){0});
    game->slot_count = 1;
    arena_place(game, 70, NEAR_X)->entity.words[Q3_ENTITY_TYPE] = Q3_TYPE_ITEM;
    arena_place(game, 71, MIDDLE_X)->show = Q3_SHOW_PORTAL;
    arena_connect(game, userinfo);
    arena_await(game, arena_connect(game, "\\name\\Bob"));
    return game;
}

static void finish(arena *game)
{
    arena_play(game, 2);
    for (uint32_t index = 0; index < game->guest_count; index++)
        game->guests[index].client->errors = 0;
    arena_destroy(game);
}

static void knock(arena *game, const address *from, cursor packet)
{
    g_autofree uint8_t *copy = fuzz_copy(packet);
    q3_mirror_receive(game->mirror, from, cursor_over(copy, packet.left), game->now_us);
}

/* The same packet, from each guest and from a stranger. */
static void packet_to_mirror(cursor in)
{
    arena *game = begin();
    knock(game, &game->guests[0].place, in);
    knock(game, &game->guests[1].place, in);
    knock(game, &stranger, in);
    finish(game);
}

/* A userinfo to connect with, and then a command on each line. */
static void text_to_mirror(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 8);
    arena *game = begin();
    for (char **line = lines + 1; *lines && *line; line++) {
        q3_client_command(game->guests[0].client, *line);
        q3_client_command(game->guests[1].client, *line);
    }
    arena_connect(game, *lines ? *lines : "");
    arena_play(game, 3);
    finish(game);
}

static void packed_text(cursor in)
{
    char text[Q3_TEXT_BYTES];
    if (!q3_adaptive_unpack(in, text, sizeof text))
        return;
    g_auto(GStrv) words = q3_split(q3_clean_text(text));
    g_free(q3_info_with(q3_word(words, 0), "ip", "localhost"));
    q3_info_number(q3_word(words, 0), "rate", 0);
    q3_names_player(q3_word(words, 1), 3, q3_word(words, 0));
}

static void lose(void *user, const uint8_t *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
}

/* A blob for each packet. */
static void packets_to_client(cursor in)
{
    q3_client *client = q3_client_create(&(q3_client_options){userinfo, 7, .send = lose});
    while (in.left) {
        cursor packet = take_blob(&in);
        g_autofree uint8_t *copy = fuzz_copy(packet);
        q3_client_receive(client, cursor_over(copy, packet.left));
    }
    q3_client_send(client, 1, &(q3_move){0}, 1);
    q3_client_destroy(client);
}

static void match_frame(cursor in)
{
    q3_frame read;
    if (!q3_frame_read(in, &read))
        return;
    arena *game = begin();
    log_entry entry = {Q3_MATCH_STREAM, game->match.epoch, game->match.number + 1};
    put_bytes(&entry.frame, in.at, in.left);
    game->match.link->log->append(game->match.link, &entry);
    arena_play(game, 1);
    knock(game, &stranger, cursor_over(Q3_CONNECTIONLESS "getstatus", 13));
    finish(game);
}

static game_shim shim;

/* It has three slots, one of them private, and every text that it is asked for is the same. */
static intptr_t play_engine(intptr_t number, ...)
{
    va_list arguments;
    va_start(arguments, number);
    const char *name = va_arg(arguments, const char *);
    char *place = va_arg(arguments, char *);
    va_end(arguments);
    if (number == ENGINE_SETTING_TEXT || number == ENGINE_GET_STRING)
        g_strlcpy(place, "\\n\\Ann", Q3_TEXT_BYTES);
    if (number != ENGINE_SETTING_NUMBER)
        return 0;
    return strcmp(name, "sv_maxclients") == 0 ? 3 : 1;
}

/* A real game pastes a player's words into console commands. */
static intptr_t play_game(G_GNUC_UNUSED int number, ...)
{
    for (char **word = shim.words; word && *word; word++)
        g_assert_null(strpbrk(*word, ";\r\n"));
    return 0;
}

static void shim_requests(cursor in)
{
    static q3_player players[Q3_SLOTS];
    shim = (game_shim){play_engine, play_game, .players = (uint8_t *)players,
                       .player_stride = sizeof *players};
    for (q3_request request; q3_request_read(&in, &request);)
        shim_serve(&shim, &request);
    shim_tend_players(&shim);
    shim_reconnect_players(&shim);
    q3_match_release(&shim.match);
}

static void match_requests(cursor in)
{
    for (cursor requests; q3_requests_find(&in, &requests);)
        shim_requests(requests);
}

static void map_file(cursor in)
{
    buffer parts = {0};
    q3_map *map = q3_map_extract(in, &parts) ? q3_map_load(fuzz_over(parts)) : NULL;
    for (int x = FAR_X; map && x <= NEAR_X; x += 1000) {
        q3_footprint footprint;
        q3_map_measure(map, &(q3_box){{{FAR_X, -99, -99}}, {{(float)x, 99, 99}}}, &footprint);
        q3_map_may_see(map, q3_map_locate(map, (q3_point){{(float)x}}).cluster, &footprint);
    }
    q3_map_free(map);
    free(parts.items);
}

fuzz_parser *const fuzz_parsers[] = {packet_to_mirror,  text_to_mirror, packed_text,
                                     packets_to_client, match_frame,    match_requests,
                                     map_file,          shim_requests,  NULL};

static q3_mirror_options real_options;
static buffer overheard;

static void overhear(void *game, const address *to, const uint8_t *bytes, size_t size)
{
    if (address_equal(to, &((arena *)game)->guests[2].place))
        put_blob(&overheard, bytes, size);
    real_options.send(game, to, bytes, size);
}

static void seed_news(const log_news *news)
{
    if (news->kind == NEWS_FRAME)
        fuzz_seed(match_frame, log_cursor(news->bytes));
    else if (news->kind == NEWS_MESSAGES)
        fuzz_seed(match_requests, log_cursor(news->bytes));
}

static void seed_from_a_match(void)
{
    arena *game = begin();
    log_link *link = game->log->open(game->log, (log_waker){0});
    link->log->follow(link, Q3_MATCH_STREAM);
    link->log->listen(link, Q3_MATCH_STREAM);
    real_options = game->mirror->options;
    game->mirror->options.send = overhear;
    q3_client_command(game->guests[0].client, "say hello");
    arena_play(game, 1);
    fuzz_seed(packet_to_mirror, fuzz_over(game->guests[0].last_packet));
    fuzz_seed(packet_to_mirror, fuzz_over(game->guests[1].last_packet));
    arena_join(game, userinfo);
    q3_match_tell(&game->match, -1, "print \"Fight\"");
    q3_match_set_string(&game->match, Q3_FIRST_PLAYER_INFO, "n\\Ann");
    q3_match_answer(&game->match, Q3_EVENT_DROPPED, game->scene.slots[0].session, "kicked");
    arena_stand(game, 0, MIDDLE_X);
    arena_play(game, 2);
    fuzz_seed(packets_to_client, fuzz_over(overheard));

    log_news_list news = {0};
    link->log->poll(link, &news);
    for (uint32_t index = 0; index < news.count; index++)
        seed_news(&news.items[index]);
    log_news_release(&news);
    link->log->close(link);
    finish(game);
}

static void seed_shim(void)
{
    buffer requests = {0};
    q3_request_write(&requests, Q3_REQUEST_PLAY, 1, userinfo);
    q3_request_write(&requests, Q3_REQUEST_PLAY, 2, "\\password\\x");
    q3_request_write(&requests, Q3_REQUEST_WATCH, 3, userinfo);
    q3_request_write_moves(&requests, 1, 0, 20, (q3_move[]){{.time_ms = 1}, {.time_ms = 2}}, 2);
    q3_request_write(&requests, Q3_REQUEST_COMMAND, 1, "callvote map \"a;b\"");
    q3_request_write(&requests, Q3_REQUEST_USERINFO, 1, "\\name\\Bob");
    q3_request_write(&requests, Q3_REQUEST_CONSOLE, 0, "status");
    q3_request_write(&requests, Q3_REQUEST_CONSOLE, 0, "say hello");
    q3_request_write(&requests, Q3_REQUEST_LEAVE, 2, "left");
    q3_request_write(&requests, Q3_REQUEST_CONSOLE, 0, "kick ann");
    fuzz_seed(shim_requests, fuzz_over(requests));
    free(requests.items);
}

void fuzz_prepare(void)
{
    seed_shim();
    seed_from_a_match();
    fuzz_seed_text(packet_to_mirror, Q3_CONNECTIONLESS "getchallenge 123 Quake3Arena");
    fuzz_seed_text(packet_to_mirror, Q3_CONNECTIONLESS "getinfo xxx");
    fuzz_seed_text(packet_to_mirror, Q3_CONNECTIONLESS "getstatus");
    fuzz_seed_text(text_to_mirror, "\\name\\Cat\\rate\\9000\nuserinfo \"\\name\\x\\snaps\\40\"\n"
                                   "follow ^1ann\nfollownext\nscore\ndonedl\ndisconnect");
    buffer bytes = arena_map_file();
    fuzz_seed(map_file, fuzz_over(bytes));
    bytes.count = 0;
    put_bytes(&bytes, Q3_CONNECTIONLESS "connect ", 12);
    q3_adaptive_pack(&bytes, "\"\\name\\^1Ann\\ip\\x\\rate\\1\" ann");
    fuzz_seed(packet_to_mirror, fuzz_over(bytes));
    fuzz_seed(packed_text, cursor_over(bytes.items + 12, bytes.count - 12));
    free(bytes.items);
}

#include "scene.h"

#include "test.h"

#include <hiredis/hiredis.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PASSWORD "open sesame%"

enum { PATIENCE_US = 30000000 };

static int free_port(void)
{
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(descriptor, (struct sockaddr *)&place, size), 0);
    getsockname(descriptor, (struct sockaddr *)&place, &size);
    close(descriptor);
    return ntohs(place.sin_port);
}

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_redis(log_scene *scene)
{
    g_autofree char *port = g_strdup_printf("%d", scene->server.port);
    g_autofree char *file = g_strdup_printf("test-log-%s.rdb", port);
    char *arguments[] = {"redis-server", "--bind", "127.0.0.1",     "--port", port, "--save", "",
                         "--dbfilename", file,     "--requirepass", PASSWORD, NULL};
    assert_true(
        g_spawn_async(BUILD_DIR, arguments, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                      end_with_parent, NULL, &scene->redis, NULL));
    int64_t end_us = g_get_monotonic_time() + PATIENCE_US;
    for (; !redis_log_check(&scene->server, NULL); g_usleep(2000))
        assert_true(g_get_monotonic_time() < end_us);
    g_autofree char *loaded = g_build_filename(BUILD_DIR, file, NULL);
    unlink(loaded);
}

static void kill_redis(log_scene *scene)
{
    kill(scene->redis, SIGKILL);
    waitpid(scene->redis, NULL, 0);
}

void scene_restart_redis(log_scene *scene)
{
    kill_redis(scene);
    start_redis(scene);
}

long long scene_ask_redis(log_scene *scene, const char *command)
{
    redisContext *context = redisConnect(scene->server.host, scene->server.port);
    freeReplyObject(redisCommand(context, "AUTH %s", PASSWORD));
    freeReplyObject(redisCommand(context, "SELECT %d", scene->server.database));
    redisReply *reply = redisCommand(context, command, NULL);
    assert_true(reply && reply->type != REDIS_REPLY_ERROR);
    long long number = reply->integer;
    freeReplyObject(reply);
    redisFree(context);
    return number;
}

static void free_party(void *freed)
{
    party *who = freed;
    who->link->log->close(who->link);
    g_string_free(who->heard, TRUE);
    g_free(who);
}

static void open_log(log_scene *scene)
{
    scene->log =
        scene->redis ? redis_log_create(&scene->loop, &scene->server) : memory_log_create();
    scene->parties = g_ptr_array_new_with_free_func(free_party);
    scene->director = party_join(scene);
    scene->layouts = 0;
}

static void close_log(log_scene *scene)
{
    g_ptr_array_unref(scene->parties);
    scene->log->destroy(scene->log);
    uv_run(&scene->loop, UV_RUN_DEFAULT);
}

void scene_begin_again(log_scene *scene)
{
    close_log(scene);
    open_log(scene);
}

void scene_set_epoch(log_scene *scene, uint32_t stream, uint32_t epoch)
{
    log_entry entry = {DIRECTOR_ADDRESS, 1, ++scene->layouts};
    *ARRAY_PUSH(entry.epochs) = (log_epoch){stream, epoch};
    party_write(scene->director, entry, "accepted");
}

static int begin(log_scene *scene, void **state)
{
    uv_loop_init(&scene->loop);
    open_log(scene);
    for (uint32_t shard = 1; shard <= 3; shard++)
        scene_set_epoch(scene, shard, 1);
    *state = scene;
    return 0;
}

int scene_in_memory(void **state)
{
    return begin(g_new0(log_scene, 1), state);
}

int scene_in_redis(void **state)
{
    signal(SIGPIPE, SIG_IGN);
    log_scene *scene = g_new0(log_scene, 1);
    g_autofree char *url =
        g_strdup_printf("redis://:open%%20sesame%%25@127.0.0.1:%d/2", free_port());
    assert_true(redis_address_parse(url, &scene->server, NULL));
    start_redis(scene);
    return begin(scene, state);
}

int scene_end(void **state)
{
    log_scene *scene = *state;
    close_log(scene);
    if (scene->redis)
        kill_redis(scene);
    int status = uv_loop_close(&scene->loop);
    g_free(scene);
    return status;
}

party *party_join(log_scene *scene)
{
    party *who = g_new(party, 1);
    *who = (party){scene, scene->log->open(scene->log, (log_waker){0}), g_string_new(NULL)};
    g_ptr_array_add(scene->parties, who);
    return who;
}

party *party_start_shard(log_scene *scene, uint32_t shard, throng_id entity)
{
    party *writer = party_join(scene);
    log_entry entry = {shard, 1, 1, 1};
    *ARRAY_PUSH(entry.spawned) = entity;
    party_write(writer, entry, "accepted");
    return writer;
}

party *party_follow(log_scene *scene, uint32_t stream)
{
    party *who = party_join(scene);
    who->link->log->follow(who->link, stream);
    return who;
}

party *party_read_inbox(log_scene *scene, uint32_t inbox, uint64_t position)
{
    party *who = party_join(scene);
    who->link->log->read_inbox(who->link, inbox, position);
    return who;
}

static void describe_batch(GString *out, cursor batch)
{
    static const char *const routes[] = {"event",    "input",   "system",
                                         "returned", "handoff", "direct"};
    for (message read; message_read(&batch, &read);) {
        if (read.kind == MESSAGE_STRANDED) {
            g_string_append(out, "stranded: ");
            describe_batch(out, read.body);
            continue;
        }
        if (read.route == ROUTE_HANDOFF && take_u32(&read.body))
            g_string_append_printf(out, "handoff %u;", (unsigned)take_u64(&read.body));
        else
            g_string_append_printf(out, "%s %u>%u %.*s;", routes[read.route], (unsigned)read.from,
                                   (unsigned)read.to, (int)MIN(read.body.left, 8), read.body.at);
    }
}

static void listen_once(party *who, int64_t end_us)
{
    static const char *const kinds[] = {"restart", "frame",  "caught up", "",    "accepted",
                                        "closed",  "fenced", "cut",       "lost"};
    if (g_get_monotonic_time() > end_us)
        fail_msg("heard only \"%s\"", who->heard->str);
    uv_run(&who->scene->loop, UV_RUN_NOWAIT);
    log_news_list news = {0};
    who->link->log->poll(who->link, &news);
    for (uint32_t index = 0; index < news.count; index++) {
        const log_news *item = &news.items[index];
        if (item->kind == NEWS_FRAME)
            assert_int_equal(take_u64((cursor[]){log_cursor(item->bytes)}), item->number);
        if (item->kind == NEWS_MESSAGES) {
            describe_batch(who->heard, log_cursor(item->bytes));
            who->position = item->number;
        } else if (item->kind == NEWS_CUT) {
            for (cursor in = log_cursor(item->bytes); in.left;) {
                uint32_t stream = take_u32(&in);
                g_string_append_printf(who->heard, "%u at %u;", stream, (unsigned)take_u64(&in));
                describe_batch(who->heard, take_span(&in, take_u32(&in)));
            }
        } else if (item->kind == NEWS_RESTART || item->kind == NEWS_LOST) {
            g_string_append_printf(who->heard, "%s;", kinds[item->kind]);
        } else {
            g_string_append_printf(who->heard, "%s %u;", kinds[item->kind], (unsigned)item->number);
        }
    }
    if (!news.count)
        g_usleep(100);
    log_news_release(&news);
}

void party_expect(party *who, const char *expected)
{
    int64_t end_us = g_get_monotonic_time() + PATIENCE_US;
    while (who->heard->len < strlen(expected))
        listen_once(who, end_us);
    assert_string_equal(who->heard->str, expected);
    g_string_truncate(who->heard, 0);
}

char *party_await(party *who, const char *ending)
{
    int64_t end_us = g_get_monotonic_time() + PATIENCE_US;
    while (!g_str_has_suffix(who->heard->str, ending))
        listen_once(who, end_us);
    char *heard = g_strdup(who->heard->str);
    g_string_truncate(who->heard, 0);
    return heard;
}

void party_append(party *who, log_entry entry)
{
    put_u64(&entry.frame, entry.number);
    who->link->log->append(who->link, &entry);
}

void party_write(party *who, log_entry entry, const char *verdict)
{
    g_autofree char *expected = g_strdup_printf("%s %u;", verdict, (unsigned)entry.number);
    party_append(who, entry);
    party_expect(who, expected);
}

void party_send(party *who, message_route route, throng_id to, throng_id from, const char *text)
{
    buffer out = {0};
    add_message(&out, route, to, from, text);
    who->link->log->send(who->link, cursor_over(out.items, out.count));
    free(out.items);
}

void add_message(buffer *out, message_route route, throng_id to, throng_id from, const char *text)
{
    message_write(out, route, MESSAGE_EVENT, to, from, cursor_over(text, strlen(text)));
}

void add_handoff(buffer *out, uint32_t shard, throng_id entity)
{
    uint32_t start = message_begin(out, ROUTE_HANDOFF, MESSAGE_HANDOFF, shard, 0);
    put_u32(out, 1);
    put_u64(out, entity);
    message_end(out, start);
}

/* What Redis replies, alone or as a cluster, and its URL. This file stands in for tcp_client.c, so
   whatever server a reply names, none is reached. */
#include "cluster/log/redis_link.h"
#include "cluster/log/redis_log.h"
#include "fuzz/fuzz.h"

struct tcp_client {
    tcp_client_options options;
    buffer output;
};

static GPtrArray *clients; /* Those that are open, the oldest first. */
static uv_loop_t own_loop;
static GRegex *huge_array;

tcp_client *tcp_client_open(G_GNUC_UNUSED uv_loop_t *loop, const tcp_client_options *options)
{
    tcp_client *client = g_memdup2(&(tcp_client){*options}, sizeof *client);
    g_ptr_array_add(clients, client);
    return client;
}

void tcp_client_close(tcp_client *client)
{
    if (!client)
        return;
    g_ptr_array_remove(clients, client);
    free(client->output.items);
    g_free(client);
}

buffer *tcp_client_output(tcp_client *client)
{
    return &client->output;
}

size_t tcp_client_backlog(G_GNUC_UNUSED const tcp_client *client)
{
    return 0;
}

/* With nothing to say, it hangs up. */
static void reply(uint32_t index, const char *text)
{
    if (index >= clients->len)
        return;
    const tcp_client_options *options = &((tcp_client *)clients->pdata[index])->options;
    if (!*text)
        options->failed(options->user, "it hung up");
    else if (!g_regex_match(huge_array, text, 0, NULL))
        options->received(options->user, cursor_over(text, strlen(text)));
}

static void act(redis_log *log, log_link *link, const char *step)
{
    if (g_ascii_isdigit(*step))
        reply(*step - '0', step + 1);
    else if (*step == 't')
        log->timer->timer_cb(log->timer);
    else if (*step == 'a')
        link->log->append(link, &(log_entry){HOME_SHARD, 1, 1});
    else if (*step == 'f')
        link->log->follow(link, HOME_SHARD);
    else if (*step == 'o')
        link->log->take_over(link, HOME_SHARD, 2);
    else if (*step == 'k')
        link->log->peek(link, HOME_SHARD);
    else if (*step == 'l')
        link->log->listen(link, HOME_SHARD);
    else if (*step == 'p')
        link->log->push(link, HOME_SHARD, cursor_over("hi", 2));
    else if (*step == 's')
        link->log->sweep(link);
}

/* Steps, parted by bars. Each is a letter for what we do, or a connection's digit and its reply. */
static void conversation(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    g_auto(GStrv) steps = g_strsplit(text, "|", 64);
    const redis_address where = {.host = "redis.example", .user = "default", .port = 1};
    log_service *service = redis_log_create(&own_loop, &where);
    log_link *link = service->open(service, (log_waker){0});
    log_news_list news = {0};
    ((redis_log *)service)->requests.last_mark = 1;
    for (char **step = steps; *step; step++) {
        act((redis_log *)service, link, *step);
        link->log->poll(link, &news);
    }
    log_news_release(&news);
    link->log->close(link);
    service->destroy(service);
    uv_run(&own_loop, UV_RUN_NOWAIT);
}

/* Other processes are given what is accepted, written out again. */
static void url(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    redis_address where;
    throng_error error;
    if (redis_address_parse(text, &where, &error))
        g_free(redis_address_format(&where));
}

fuzz_parser *const fuzz_parsers[] = {conversation, url, NULL};

#define HELLO(mode) "*6\n+version\n+7.2\n+mode\n+" mode "\n+role\n+master\n"
#define PIECE "*6\n+5\n:2\n:1\n:1\n+one\n+two\n"

/* Each @ is the stream's channel, and each # the inbox's. */
static void seed(const char *steps)
{
    g_autoptr(GString) text = g_string_new(steps);
    g_string_replace(text, "\n", "\r\n", 0);
    g_string_replace(text, "@", redis_stream_name(0, 0, HOME_SHARD).text, 0);
    g_string_replace(text, "#", redis_inbox_name(0, 0, HOME_SHARD).text, 0);
    fuzz_seed_text(conversation, text->str);
}

void fuzz_prepare(void)
{
    clients = g_ptr_array_new();
    uv_loop_init(&own_loop);
    /* hiredis asks for an array's memory as soon as it has the length. */
    huge_array = g_regex_new("\\d{7}", G_REGEX_RAW, 0, NULL);
    seed("0" HELLO("standalone") "|1" HELLO(
        "standalone") "|f|0" PIECE "|1*3\n+ssubscribe\n+@\n:1\n|0*2\n+5\n:0\n|1*3\n+smessage\n+@\n$"
                      "9\n5 3 three\n"
                      "|l|p|0:1\n|1*3\n+smessage\n+#\n+hi\n*3\n+sunsubscribe\n+#\n:0\n");
    seed("0" HELLO("standalone") "|a|0-NOSCRIPT\n|0:1\n|a|0+9\n|k|0:4\n|o|0" PIECE
                                 "|1*3\n+smessage\n+@\n+5 3 "
                                 "x\n|s|0*2\n+7\n*1\n+throng:x\n|0:1\n|0*2\n+0\n*0\n|0|t|t");
    seed("0" HELLO("cluster") "|0*1\n*4\n:0\n:16383\n*2\n+\n:1\n*2\n+replica\n:2\n|1" HELLO(
        "cluster") "|l|a|0-MOVED 10125 other:3\n|2" HELLO("cluster") "|2-ASK 10125 :1\n|0+OK\n:1\n"
                                                                     "|1-MOVED 10125 "
                                                                     "other:3\n|t|t|t");
    fuzz_seed_text(url, "rediss://u%40:p@[::1]:7/2?ca=a.pem&cert=c&key=k&members=a:1,[::2]");
}

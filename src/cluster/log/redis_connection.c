#include "cluster/log/redis_connection.h"

#include "base/error.h"

#include <hiredis/adapters/libuv.h>

extern const char redis_script[], redis_check_script[];

enum { MOST_SILENT_TURNS = 3000 / REDIS_TURN_MS, COMPLAINT_INTERVAL_MS = 10000 };
enum { TELLING_BYTES = 16 << 10 }; /* Less may only have gone into the system's buffer. */

bool redis_address_parse(const char *url, redis_address *result, throng_error *error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    const char *path = uri ? g_uri_get_path(uri) : "";
    guint64 database = 0;
    if (!uri || strcmp(g_uri_get_scheme(uri), "redis") != 0 || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) ||
        (strlen(path) > 1 && !g_ascii_string_to_unsigned(path + 1, 10, 0, 9999, &database, NULL)))
        return error_set(
            error, THRONG_INVALID,
            "--log is not a Redis URL; write redis://[:PASSWORD@]HOST[:PORT][/DATABASE]");
    *result = (redis_address){.port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : 6379,
                              .database = (int)database};
    g_strlcpy(result->host, g_uri_get_host(uri), sizeof result->host);
    g_strlcpy(result->user,
              g_uri_get_user(uri) && *g_uri_get_user(uri) ? g_uri_get_user(uri) : "default",
              sizeof result->user);
    g_strlcpy(result->password, g_uri_get_password(uri) ? g_uri_get_password(uri) : "",
              sizeof result->password);
    return true;
}

static bool check_reply(redisContext *context, redisReply *reply, throng_error *error)
{
    bool ok = reply && reply->type != REDIS_REPLY_ERROR;
    if (!ok)
        error_set(error, THRONG_FAILED, "%s", reply ? reply->str : context->errstr);
    freeReplyObject(reply);
    return ok;
}

/* A user may have no password, and must still be named. */
static bool signs_in(const redis_address *server)
{
    return *server->password || strcmp(server->user, "default") != 0;
}

/* These wait for the server. Free the context even after a failure. */
static bool connect_now(const redis_address *server, redisContext **made, throng_error *error)
{
    const struct timeval patience = {.tv_sec = 3};
    redisContext *context = redisConnectWithTimeout(server->host, server->port, patience);
    *made = context;
    bool ok =
        context->err ? check_reply(context, NULL, error) : !redisSetTimeout(context, patience);
    if (ok && signs_in(server))
        ok = check_reply(
            context, redisCommand(context, "AUTH %s %s", server->user, server->password), error);
    return ok && check_reply(context, redisCommand(context, "SELECT %d", server->database), error);
}

static bool name_server(const redis_address *server, throng_error *error)
{
    return error_prefix(error, "cannot use Redis at %s:%d", server->host, server->port);
}

static bool run_script(const redis_address *server, const char *script, throng_error *error)
{
    redisContext *context;
    bool ok = connect_now(server, &context, error) &&
              check_reply(context, redisCommand(context, "EVAL %s 0", script), error);
    redisFree(context);
    return ok || name_server(server, error);
}

static char *new_incarnation(void)
{
    return g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
}

static bool read_layout_now(redisContext *context, layout *plan, throng_error *error)
{
    g_autofree char *fresh = new_incarnation();
    redisReply *reply = redisCommand(context, "EVAL %s 0 hello %s", redis_script, fresh);
    g_autofree char *incarnation = reply ? g_strdup(reply->str) : NULL;
    if (!check_reply(context, reply, error))
        return false;
    reply = redisCommand(context, "EVAL %s 0 catch-up %s %d", redis_script, incarnation,
                         DIRECTOR_ADDRESS);
    const redisReply *frames = reply && reply->elements ? reply->element[2] : NULL;
    for (size_t index = 0; frames && index < frames->elements; index++) {
        const redisReply *frame = redis_entry_bytes(frames->element[index]);
        layout_read(cursor_over(frame->str, frame->len), plan, NULL);
    }
    return check_reply(context, reply, error);
}

bool redis_log_read_layout(const redis_address *server, layout *plan, throng_error *error)
{
    layout_release(plan);
    redisContext *context;
    bool ok = connect_now(server, &context, error) && read_layout_now(context, plan, error);
    redisFree(context);
    return ok || name_server(server, error);
}

bool redis_log_check(const redis_address *server, throng_error *error)
{
    return run_script(server, redis_check_script, error);
}

/* Lua that sets `pulse` to something that an active director changes several times a second. */
#define DIRECTOR_PULSE                                                                             \
    "local world = redis.call('HGET', 'throng:world', 'incarnation') or '' "                       \
    "local pulse = world .. (redis.call('HGET', 'throng:' .. world .. ':s:0', 'tail') or '') "

bool redis_log_forget(const redis_address *server, throng_error *error)
{
    if (!run_script(server, DIRECTOR_PULSE "redis.call('HSET', 'throng:world', 'pulse', pulse)",
                    error))
        return false;
    g_usleep(G_USEC_PER_SEC); /* The silence after which a standby takes over. */
    return run_script(server,
                      DIRECTOR_PULSE
                      "local before = redis.call('HGET', 'throng:world', 'pulse') "
                      "redis.call('HDEL', 'throng:world', 'pulse') "
                      "if before ~= pulse then return redis.error_reply('its world has an active "
                      "director; stop that, or leave out --from-save to stand by') end "
                      "redis.call('HDEL', 'throng:world', 'run')",
                      error);
}

redis_command redis_command_begin(const char *name)
{
    redis_command command = {g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(size_t)),
                             g_string_chunk_new(128)};
    redis_command_add(&command, name, strlen(name));
    return command;
}

redis_command redis_command_script(const redis_log *log, const char *request)
{
    redis_command command = redis_command_begin("EVALSHA");
    const char *words[] = {log->script_hash, "0", request, log->incarnation};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        redis_command_add(&command, words[index], strlen(words[index]));
    return command;
}

void redis_command_add(redis_command *command, const void *bytes, size_t size)
{
    g_ptr_array_add(command->words, (void *)(size ? bytes : ""));
    g_array_append_val(command->sizes, size);
}

void redis_command_print(redis_command *command, const char *format, ...)
{
    char word[512];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    redis_command_add(command, g_string_chunk_insert(command->numbers, word), strlen(word));
}

static void on_plain_reply(redisAsyncContext *context, void *reply, void *connection)
{
    (void)context;
    redis_connection_take(connection, reply);
}

void redis_command_send(redis_command *command, redis_connection *connection,
                        redisCallbackFn *callback)
{
    if (connection->context &&
        redisAsyncCommandArgv(connection->context, callback ? callback : on_plain_reply, connection,
                              (int)command->words->len, (const char **)command->words->pdata,
                              (const size_t *)command->sizes->data) == REDIS_OK)
        connection->awaited++;
    g_ptr_array_unref(command->words);
    g_array_unref(command->sizes);
    g_string_chunk_free(command->numbers);
}

void redis_connection_close(redis_connection *connection)
{
    redisAsyncContext *context = g_steal_pointer(&connection->context);
    connection->ready = false;
    connection->awaited = 0;
    connection->silent_turns = 0;
    if (context) {
        context->data = NULL;
        redisAsyncFree(context);
    }
}

static void complain(redis_log *log, const char *complaint)
{
    uint64_t now_ms = uv_now(log->loop);
    if (now_ms >= log->next_complaint_ms) {
        g_printerr("throng: Redis says: %s\n", complaint);
        log->next_complaint_ms = now_ms + COMPLAINT_INTERVAL_MS;
    }
}

bool redis_connection_take(redis_connection *connection, const redisReply *reply)
{
    if (!reply || !connection->context)
        return false;
    connection->awaited--;
    connection->silent_turns = 0;
    if (reply->type != REDIS_REPLY_ERROR)
        return true;
    if (g_str_has_prefix(reply->str, "LOST"))
        connection->log->lost = true;
    else if (!g_str_has_prefix(reply->str, "LOADING"))
        complain(connection->log, reply->str);
    redis_connection_close(connection);
    return false;
}

/* hiredis frees the context itself after these. */
static void on_disconnected(const redisAsyncContext *context, int status)
{
    (void)status;
    redis_connection *connection = context->data;
    if (connection) {
        connection->context = NULL;
        redis_connection_close(connection);
    }
}

static void on_connected(const redisAsyncContext *context, int status)
{
    if (status != REDIS_OK)
        on_disconnected(context, status);
}

static void on_client_id(redisAsyncContext *context, void *reply, void *user)
{
    (void)context;
    redis_connection *connection = user;
    if (redis_connection_take(connection, reply))
        connection->client_id = ((const redisReply *)reply)->integer;
}

static void on_hello(redisAsyncContext *context, void *reply, void *user)
{
    (void)context;
    redis_connection *connection = user;
    redis_log *log = connection->log;
    if (!redis_connection_take(connection, reply))
        return;
    const char *incarnation = ((const redisReply *)reply)->str;
    if (!*log->incarnation)
        g_strlcpy(log->incarnation, incarnation, sizeof log->incarnation);
    log->lost |= strcmp(log->incarnation, incarnation) != 0;
    connection->ready = !log->lost;
    if (connection->ready)
        connection->on_ready(connection->owner);
}

static void send_words(redis_connection *connection, redisCallbackFn *callback,
                       const char *const *words)
{
    redis_command command = redis_command_begin(*words);
    while (*++words)
        redis_command_add(&command, *words, strlen(*words));
    redis_command_send(&command, connection, callback);
}

static void connect_anew(redis_connection *connection)
{
    const redis_log *log = connection->log;
    const redis_address *server = &log->server;
    redisAsyncContext *context = redisAsyncConnect(server->host, server->port);
    if (context->err || redisLibuvAttach(context, log->loop) != REDIS_OK) {
        redisAsyncFree(context);
        return;
    }
    connection->context = context;
    context->data = connection;
    redisAsyncSetConnectCallback(context, on_connected);
    redisAsyncSetDisconnectCallback(context, on_disconnected);

    g_autofree char *database = g_strdup_printf("%d", server->database);
    g_autofree char *fresh = new_incarnation();
    if (signs_in(server))
        send_words(connection, NULL,
                   (const char *[]){"AUTH", server->user, server->password, NULL});
    send_words(connection, NULL, (const char *[]){"SELECT", database, NULL});
    send_words(connection, on_client_id, (const char *[]){"CLIENT", "ID", NULL});
    /* Running the script by its text also loads it, for the requests that name it by its hash. */
    send_words(connection, on_hello,
               (const char *[]){"EVAL", redis_script, "0", "hello", fresh, NULL});
}

/* hiredis 0.14 ignores an error on its socket, which shows only in that libuv stops watching it. */
static bool is_broken(const redisAsyncContext *context)
{
    return context && !uv_is_active((uv_handle_t *)&((redisLibuvEvents *)context->ev.data)->handle);
}

/* Over a slow link, one large request or reply can take longer than we would wait in silence. */
static bool is_moving_bytes(redis_connection *connection)
{
    const redisContext *context = &connection->context->c;
    size_t unsent = sdslen(context->obuf);
    bool is_moving = context->reader->len != connection->unparsed ||
                     unsent + TELLING_BYTES <= connection->unsent;
    connection->unparsed = context->reader->len;
    connection->unsent = unsent;
    return is_moving;
}

void redis_connection_tend(redis_connection *connection)
{
    if (connection->context && is_moving_bytes(connection))
        connection->silent_turns = 0;
    if (is_broken(connection->context) ||
        (connection->awaited && ++connection->silent_turns > MOST_SILENT_TURNS))
        redis_connection_close(connection);
    if (!connection->context && !connection->log->lost)
        connect_anew(connection);
}

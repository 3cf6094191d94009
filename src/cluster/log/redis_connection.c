#include "cluster/log/redis_connection.h"

/* Silence is counted in turns, so that a process that was itself paused blames nobody. */
enum { PING_TURNS = 1000 / REDIS_TURN_MS, MOST_SILENT_TURNS = 3000 / REDIS_TURN_MS };
enum { TELLING_BYTES = 16 << 10 }; /* Less may only have gone into the system's buffer. */
enum { OLDEST_VERSION = 7, MOST_DIGITS = 20 };

typedef struct awaited_reply {
    redis_callback *callback;
    void *user;
} awaited_reply;

/* Commands ------------------------------------------------------------------------------------- */

/* Writes backwards from `end`, and returns the start. */
static char *write_digits(char *end, uint64_t number, int width)
{
    char *start = end;
    for (; number || end - start < MAX(width, 1); number /= 10)
        *--start = (char)('0' + number % 10);
    return start;
}

static void put_head(buffer *out, char kind, size_t count)
{
    char digits[MOST_DIGITS];
    const char *start = write_digits(digits + MOST_DIGITS, count, 0);
    put_u8(out, kind);
    put_bytes(out, start, digits + MOST_DIGITS - start);
    put_bytes(out, "\r\n", 2);
}

void redis_put_bytes(buffer *out, const void *bytes, size_t size)
{
    put_head(out, '$', size);
    put_bytes(out, bytes, size);
    put_bytes(out, "\r\n", 2);
}

void redis_put_text(buffer *out, const char *text)
{
    redis_put_bytes(out, text, strlen(text));
}

void redis_put_number(buffer *out, uint64_t number, int width)
{
    char digits[MOST_DIGITS];
    const char *start = write_digits(digits + MOST_DIGITS, number, width);
    redis_put_bytes(out, start, digits + MOST_DIGITS - start);
}

static bool is_subscriber(const redis_connection *connection)
{
    return connection->is_ready && connection->on_notice;
}

buffer *redis_begin(redis_connection *connection, uint32_t words, redis_callback *callback,
                    void *user)
{
    if (!is_subscriber(connection))
        g_queue_push_tail(&connection->awaited,
                          g_memdup2(&(awaited_reply){callback, user}, sizeof(awaited_reply)));
    buffer *out = tcp_client_output(connection->socket);
    put_head(out, '*', words);
    return out;
}

void redis_send(redis_connection *connection, const char *const *words, redis_callback *callback,
                void *user)
{
    buffer *out = redis_begin(connection, g_strv_length((char **)words), callback, user);
    for (; *words; words++)
        redis_put_text(out, *words);
}

/* Replies -------------------------------------------------------------------------------------- */

static void answer_next(redis_connection *connection, const redisReply *reply)
{
    g_autofree awaited_reply *next = g_queue_pop_head(&connection->awaited);
    if (next && next->callback)
        next->callback(next->user, reply);
}

static void spoil(redis_connection *connection, const char *cause)
{
    if (!connection->is_spoiled)
        connection->dialer->on_trouble(connection->dialer->user, connection->member, cause);
    connection->is_spoiled = true;
}

static void on_received(void *receiver, cursor bytes)
{
    redis_connection *connection = receiver;
    connection->silent_turns = 0;
    redisReaderFeed(connection->reader, (const char *)bytes.at, bytes.left);
    while (!connection->is_spoiled) {
        void *reply = NULL;
        if (redisReaderGetReply(connection->reader, &reply) != REDIS_OK)
            spoil(connection, "it does not answer as Redis does");
        if (!reply)
            break;
        if (is_subscriber(connection))
            connection->on_notice(connection->listener, connection, reply);
        else
            answer_next(connection, reply);
        freeReplyObject(reply);
    }
    if (connection->is_spoiled)
        redis_connection_close(connection);
}

/* Opening and closing -------------------------------------------------------------------------- */

static void on_failed(void *failed, const char *cause)
{
    spoil(failed, cause);
    redis_connection_close(failed);
}

static void on_selected(void *opened, const redisReply *reply)
{
    redis_connection *connection = opened;
    if (redis_is_answer(reply)) {
        connection->is_ready = true;
        connection->era++;
        connection->dialer->on_ready(connection->dialer->user, connection);
    } else if (reply) {
        spoil(connection, reply->str);
    }
}

static const char *fact_of(const redisReply *hello, const char *name)
{
    for (size_t index = 0; index + 1 < hello->elements; index += 2) {
        if (g_strcmp0(hello->element[index]->str, name) == 0 && hello->element[index + 1]->str)
            return hello->element[index + 1]->str;
    }
    return "";
}

/* NULL if it will do. */
static const char *find_fault(const redisReply *hello)
{
    /* That error would repeat the password. */
    bool lacks_hello = redis_is_error(hello, "ERR unknown command");
    if (redis_is_error(hello, "NOAUTH"))
        return "NOAUTH it wants a password; write redis://:PASSWORD@HOST";
    if (!redis_is_answer(hello) && !lacks_hello)
        return hello->str;
    if (g_ascii_strtoull(fact_of(hello, "version"), NULL, 10) < OLDEST_VERSION)
        return "it is too old; use Redis 7.0 or later, or Valkey";
    if (strcmp(fact_of(hello, "mode"), "sentinel") == 0)
        return "it is a sentinel; name the master";
    if (strcmp(fact_of(hello, "mode"), "cluster") != 0 &&
        strcmp(fact_of(hello, "role"), "master") != 0)
        return "it is a replica; name its master";
    return NULL;
}

static void on_hello(void *opened, const redisReply *reply)
{
    redis_connection *connection = opened;
    if (!reply)
        return;
    if (find_fault(reply)) {
        spoil(connection, find_fault(reply));
        return;
    }
    connection->is_cluster = strcmp(fact_of(reply, "mode"), "cluster") == 0;
    g_autofree char *database = g_strdup_printf("%d", connection->dialer->address.database);
    if (connection->dialer->address.database && !connection->on_notice)
        redis_send(connection, (const char *[]){"SELECT", database, NULL}, on_selected, connection);
    else
        on_selected(connection, reply);
}

void redis_connection_open(redis_connection *connection)
{
    if (connection->socket)
        return;
    const redis_address *address = &connection->dialer->address;
    const tcp_client_options options = {.host = connection->member->host,
                                        .port = connection->member->port,
                                        .tls = connection->dialer->tls,
                                        .alias = address->host,
                                        .received = on_received,
                                        .failed = on_failed,
                                        .user = connection};
    connection->socket = tcp_client_open(connection->dialer->loop, &options);
    connection->reader = redisReaderCreate();
    /* A user may have no password, and must still be named. */
    bool signs_in = *address->password || strcmp(address->user, "default") != 0;
    const char *hello[] = {"HELLO",           "2", signs_in ? "AUTH" : NULL, address->user,
                           address->password, NULL};
    redis_send(connection, hello, on_hello, connection);
}

void redis_connection_close(redis_connection *connection)
{
    g_clear_pointer(&connection->socket, tcp_client_close);
    g_clear_pointer(&connection->reader, redisReaderFree);
    connection->is_ready = false;
    connection->is_spoiled = false;
    connection->silent_turns = 0;
    connection->backlog = 0;
    while (connection->awaited.length)
        answer_next(connection, NULL);
}

void redis_connection_tend(redis_connection *connection)
{
    if (!connection->socket)
        return;
    /* Over a slow link, one large request can take longer than we would wait in silence. */
    size_t backlog = tcp_client_backlog(connection->socket);
    bool is_sending = backlog + TELLING_BYTES <= connection->backlog;
    bool is_waiting = connection->awaited.length || is_subscriber(connection);
    connection->backlog = backlog;
    connection->silent_turns = is_waiting && !is_sending ? connection->silent_turns + 1 : 0;
    if (is_subscriber(connection) && connection->silent_turns == PING_TURNS)
        redis_send(connection, (const char *[]){"PING", NULL}, NULL, NULL);
    if (connection->silent_turns > MOST_SILENT_TURNS)
        spoil(connection, "it has not answered for 3 s");
    if (connection->is_spoiled)
        redis_connection_close(connection);
}

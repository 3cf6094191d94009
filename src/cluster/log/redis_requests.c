#include "cluster/log/redis_requests.h"

extern const char redis_script[];

enum { MOST_QUICK_TRIES = 4 }; /* In a turn. Members can disagree about a slot for a while. */

typedef struct request_queue {
    redis_name key;
    redis_requests *owner;
    GQueue requests;
    redis_server *server; /* Where the first `sent` of them are. */
    uint32_t sent;
    bool has_failed;     /* Then the other replies count for nothing, and all are sent again. */
    redis_server *asked; /* Where ASK sent us, for one try. */
    bool lacks_script;
    uint32_t tries;
} request_queue;

static void advance(request_queue *queue);

static void finish_first(request_queue *queue, const redisReply *reply)
{
    g_autofree redis_request *request = g_queue_pop_head(&queue->requests);
    request->answered(request, reply);
    free(request->arguments.items);
}

static void free_queue(void *freed)
{
    request_queue *queue = freed;
    while (queue->requests.length)
        finish_first(queue, NULL);
    g_free(queue);
}

static void note_failure(request_queue *queue, const redisReply *reply)
{
    queue->has_failed = true;
    queue->tries++;
    if (redis_is_error(reply, "NOSCRIPT")) {
        queue->lacks_script = true;
    } else if (reply) {
        redis_server *named = redis_server_heed(queue->server, reply);
        queue->asked = redis_is_error(reply, "ASK ") ? named : NULL;
        queue->tries = named ? queue->tries : MOST_QUICK_TRIES;
    }
}

static void on_reply(void *waiting, const redisReply *reply)
{
    request_queue *queue = waiting;
    queue->sent--;
    if (!queue->has_failed && redis_is_answer(reply)) {
        queue->lacks_script = false;
        finish_first(queue, reply);
    } else if (!queue->has_failed) {
        note_failure(queue, reply);
    }
    queue->has_failed &= queue->sent > 0;
    if (queue->requests.length)
        advance(queue);
    else
        g_hash_table_remove(queue->owner->queues, queue->key.text);
}

/* Each try offers a mark of its own, in case the stream turns out to be void. They count up from a
   random start, far from both 0 and LOG_ANY_MARK. */
static void send_request(request_queue *queue, const redis_request *request)
{
    redis_connection *connection = &queue->server->commands;
    if (queue->asked)
        redis_send(connection, (const char *[]){"ASKING", NULL}, NULL, NULL);
    bool sends_script = queue->lacks_script && !queue->sent;
    buffer *out = redis_begin(connection, 5 + request->argument_count, on_reply, queue);
    redis_put_text(out, sends_script ? "EVAL" : "EVALSHA");
    redis_put_text(out, sends_script ? redis_script : queue->owner->script_hash);
    redis_put_text(out, "1");
    redis_put_text(out, queue->key.text);
    redis_put_number(out, ++queue->owner->last_mark, 0);
    put_bytes(out, request->arguments.items, request->arguments.count);
    queue->sent++;
}

static void advance(request_queue *queue)
{
    redis_server *server =
        queue->asked ? queue->asked : queue->owner->servers->owners[queue->key.slot];
    if (queue->has_failed || queue->tries >= MOST_QUICK_TRIES || !server ||
        !server->commands.is_ready || (queue->sent && server != queue->server))
        return;
    queue->server = server;
    for (const GList *next = g_queue_peek_nth_link(&queue->requests, queue->sent); next;
         next = next->next) {
        const redis_request *request = next->data;
        if (request->waits && queue->sent)
            break;
        send_request(queue, request);
    }
    queue->asked = NULL;
}

void redis_requests_add(redis_requests *requests, const redis_name *key,
                        const redis_request *request)
{
    request_queue *queue = g_hash_table_lookup(requests->queues, key->text);
    if (!queue) {
        queue = g_new(request_queue, 1);
        *queue = (request_queue){*key, requests};
        g_hash_table_insert(requests->queues, queue->key.text, queue);
    }
    g_queue_push_tail(&queue->requests, g_memdup2(request, sizeof *request));
    advance(queue);
}

void redis_requests_resume(redis_requests *requests, bool is_turn)
{
    GHashTableIter queues;
    g_hash_table_iter_init(&queues, requests->queues);
    for (request_queue *queue; g_hash_table_iter_next(&queues, NULL, (void **)&queue);) {
        if (is_turn) {
            queue->tries = 0;
            queue->asked = NULL;
        }
        advance(queue);
    }
}

void redis_requests_open(redis_requests *requests, redis_servers *servers)
{
    uint64_t random;
    if (uv_random(NULL, NULL, &random, sizeof random, 0, NULL))
        g_error("the system gives no random numbers");
    *requests = (redis_requests){
        .servers = servers,
        .queues = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_queue),
        .script_hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, redis_script, -1),
        .last_mark = random >> 1};
}

void redis_requests_close(redis_requests *requests)
{
    g_hash_table_unref(requests->queues);
    g_free(requests->script_hash);
}

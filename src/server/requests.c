#include "server/requests.h"

#include "base/error.h"
#include "model/schema/json.h"
#include "platform/net/web_client.h"

enum { MOST_AT_ONCE = 32, PATIENCE_US = 12000000, LONGEST_WAIT_SECONDS = 60 };

struct request_sender {
    const host_options *options;
    const loaded_game *game; /* During an update. */
    char *own_url;
    CURLM *transfers;
    GQueue flying;   /* Of flight. */
    char *complaint; /* The last, so that an outage is told of once. */
};

typedef struct flight {
    due_request request;
    web_request *web;
} flight;

request_sender *requests_create(const host_options *options, const char *own_url)
{
    request_sender *sender = g_new(request_sender, 1);
    *sender = (request_sender){
        .options = options, .own_url = g_strdup(own_url), .transfers = curl_multi_init()};
    return sender;
}

static void postpone(request_sender *sender, throng_keeper *keeper, const due_request *request,
                     const char *why)
{
    if (g_strcmp0(why, sender->complaint) != 0)
        g_printerr("throng: service %s: %s; its requests wait, and will be sent again\n",
                   request->sent.service, why);
    g_free(sender->complaint);
    sender->complaint = g_strdup(why);
    double seconds = fmin(ldexp(0.5, MIN((int)request->attempts, 10)), LONGEST_WAIT_SECONDS);
    keeper_postpone_request(keeper, request->id, (uint64_t)(seconds * 1e6));
}

static void launch(request_sender *sender, throng_keeper *keeper, due_request request)
{
    const loaded_game *game = sender->game;
    const char *key = sender->options->keys.admin;
    const char *url = game_service_url(game, request.sent.service);
    json_t *body =
        payload_to_json(game->schema, cursor_over(request.payload.items, request.payload.count));
    if (!url || !body) {
        if (body)
            postpone(sender, keeper, &request, "world.yaml no longer names it");
        else /* The schema has dropped its type. */
            keeper_settle_request(keeper, request.id, NULL);
        json_decref(body);
        free(request.payload.items);
        return;
    }
    json_object_update_new(body, json_pack("{ss so ss?}", "id", request.id, "from",
                                           id_to_json(request.sent.entity), "account",
                                           *request.sent.account ? request.sent.account : NULL));
    flight *sent = g_new(flight, 1);
    sent->request = request;
    sent->web = *url == '/' ? web_request_create(sender->own_url, url, key, body)
                            : web_request_signed(url, key, body);
    curl_easy_setopt(sent->web->curl, CURLOPT_PRIVATE, sent);
    curl_multi_add_handle(sender->transfers, sent->web->curl);
    g_queue_push_tail(&sender->flying, sent);
}

/* Other statuses may come from a proxy, or from a deployment that is half done. */
static bool is_refusal(long status)
{
    return status == 400 || status == 409 || status == 410 || status == 422;
}

static bool read_answer(const loaded_game *game, const GString *text, buffer *payload,
                        throng_error *error)
{
    json_error_t problem;
    json_t *answer = json_loadb(text->str, text->len, 0, &problem);
    bool ok = answer ? payload_from_json(game->schema, answer, payload, error)
                     : error_set(error, THRONG_INVALID, "%s", problem.text);
    json_decref(answer);
    return ok || error_prefix(error, "its answer is no event");
}

static void land(request_sender *sender, throng_keeper *keeper, flight *sent, CURLcode result)
{
    long status = 0;
    curl_easy_getinfo(sent->web->curl, CURLINFO_RESPONSE_CODE, &status);
    due_request *request = &sent->request;
    backend_message answer = request->sent;
    answer.returned = is_refusal(status);
    buffer reply = {0};
    throng_error error;
    bool settled = answer.returned || status == 204;
    if (result != CURLE_OK)
        settled = error_set(&error, THRONG_FAILED, "%s", curl_easy_strerror(result));
    else if (!settled && status / 100 == 2)
        settled = read_answer(sender->game, sent->web->answer, &reply, &error);
    else if (!settled)
        error_set(&error, THRONG_FAILED, "it answered with status %ld", status);

    const buffer *payload = answer.returned ? &request->payload : &reply;
    answer.payload = cursor_over(payload->items, payload->count);
    if (settled)
        keeper_settle_request(keeper, request->id, status == 204 ? NULL : &answer);
    else
        postpone(sender, keeper, request, error.message);
    free(reply.items);
}

static void forget(request_sender *sender, flight *sent)
{
    g_queue_remove(&sender->flying, sent);
    curl_multi_remove_handle(sender->transfers, sent->web->curl);
    web_request_free(sent->web);
    free(sent->request.payload.items);
    g_free(sent);
}

void requests_update(request_sender *sender, throng_keeper *keeper, const loaded_game *game)
{
    sender->game = game;
    due_requests due = {0};
    keeper_take_requests(keeper, MOST_AT_ONCE - sender->flying.length, PATIENCE_US, &due);
    for (uint32_t index = 0; index < due.count; index++)
        launch(sender, keeper, due.items[index]);
    free(due.items);

    int count;
    curl_multi_perform(sender->transfers, &count);
    for (const CURLMsg *done; (done = curl_multi_info_read(sender->transfers, &count));) {
        flight *sent;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &sent);
        land(sender, keeper, sent, done->data.result);
        forget(sender, sent);
    }
}

void requests_destroy(request_sender *sender)
{
    while (sender->flying.length)
        forget(sender, sender->flying.head->data);
    curl_multi_cleanup(sender->transfers);
    g_free(sender->own_url);
    g_free(sender->complaint);
    g_free(sender);
}

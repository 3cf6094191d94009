#include "platform/net/web_client.h"

#include "base/error.h"
#include "platform/net/tls.h"

enum { PATIENCE_SECONDS = 10, MOST_ANSWER_BYTES = 64 << 20 };

static size_t keep_answer(char *bytes, size_t one, size_t size, void *kept)
{
    (void)one;
    GString *answer = kept;
    return g_string_append_len(answer, bytes, (gssize)size)->len <= MOST_ANSWER_BYTES ? size : 0;
}

/* `text` may be NULL, and `header` too. */
static web_request *create(const char *url, const char *text, const char *header)
{
    web_request *request = g_new(web_request, 1);
    *request =
        (web_request){curl_easy_init(), curl_slist_append(NULL, "Content-Type: application/json"),
                      g_string_new(NULL)};
    if (header)
        curl_slist_append(request->headers, header);
    CURL *curl = request->curl;
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, request->headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_answer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request->answer);
    if (text)
        curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, text);
    return request;
}

web_request *web_request_foreign(const char *url, const char *key, json_t *body)
{
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    json_decref(body);
    web_request *request = create(url, text, NULL);
    if (key) {
        curl_easy_setopt(request->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(request->curl, CURLOPT_XOAUTH2_BEARER, key);
    }
    return request;
}

web_request *web_request_create(const char *base_url, const char *path, const char *key,
                                json_t *body)
{
    g_autofree char *url = g_build_path("/", base_url, path, NULL);
    web_request *request = web_request_foreign(url, key, body);
    const char *cert = getenv("THRONG_CERT");
    if (cert) {
        /* Only that very key will do, whatever name it is reached by, and whoever signed it. */
        g_autofree char *pin = tls_pin(cert);
        curl_easy_setopt(request->curl, CURLOPT_PINNEDPUBLICKEY, pin ? pin : "sha256//none");
        curl_easy_setopt(request->curl, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(request->curl, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    return request;
}

web_request *web_request_signed(const char *url, const char *key, json_t *body)
{
    g_autofree char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    g_autofree char *signature =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), text, -1);
    g_autofree char *header = g_strconcat("Throng-Signature: sha256=", signature, NULL);
    return create(url, text, header);
}

void web_request_free(web_request *request)
{
    curl_easy_cleanup(request->curl);
    curl_slist_free_all(request->headers);
    g_string_free(request->answer, TRUE);
    g_free(request);
}

json_t *web_request_finish(web_request *request, CURLcode result, throng_error *error)
{
    long status = 0;
    const char *url = "";
    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(request->curl, CURLINFO_EFFECTIVE_URL, &url);
    json_t *answer = json_loadb(request->answer->str, request->answer->len, 0, NULL);
    const char *complaint = json_string_value(json_object_get(answer, "error"));
    if (result != CURLE_OK)
        error_set(
            error,
            result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL ? THRONG_INVALID
                                                                                  : THRONG_FAILED,
            "%s: %s; %s", url, curl_easy_strerror(result),
            result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_PINNEDPUBKEYNOTMATCH
                ? "to trust its certificate, set THRONG_CERT to that file"
                : "is a world running there?");
    else if (status != 200 || !answer)
        error_set(error, status < 500 && status != 429 ? THRONG_INVALID : THRONG_FAILED, "%s: %s",
                  url, complaint ? complaint : "that is not a Throng server's answer");
    if (result != CURLE_OK || status != 200)
        g_clear_pointer(&answer, json_decref);
    web_request_free(request);
    return answer;
}

json_t *web_ask(const char *base_url, const char *path, const char *key, json_t *body,
                throng_error *error)
{
    web_request *request = web_request_create(base_url, path, key, body);
    return web_request_finish(request, curl_easy_perform(request->curl), error);
}

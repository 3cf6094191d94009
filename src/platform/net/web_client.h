/* Asking a Throng server over HTTP. */
#pragma once

#include <throng/base.h>

#include <curl/curl.h>
#include <glib.h>
#include <jansson.h>

typedef struct web_request {
    CURL *curl;
    struct curl_slist *headers;
    GString *answer;
} web_request;

/* Sets up a request for the caller to perform. With a `body`, which it takes, it is a POST.
   `base_url` may lack "http://" or end in a slash. `key` may be NULL. If THRONG_CERT names a
   certificate, that one alone is trusted. */
web_request *web_request_create(const char *base_url, const char *path, const char *key,
                                json_t *body);

/* The same for a server that is not Throng's, which THRONG_CERT has no say about. */
web_request *web_request_foreign(const char *url, const char *key, json_t *body);
/* A POST to somebody else's server, which gets a signature made with `key`, and not the key. */
web_request *web_request_signed(const char *url, const char *key, json_t *body);
void web_request_free(web_request *request);

/* Frees the request. Returns the answer if its status was 200, and otherwise NULL. A refusal is
   THRONG_INVALID; what may work later is THRONG_FAILED. */
json_t *web_request_finish(web_request *request, CURLcode result, throng_error *error);

/* Both of those, waiting in between. */
json_t *web_ask(const char *base_url, const char *path, const char *key, json_t *body,
                throng_error *error);

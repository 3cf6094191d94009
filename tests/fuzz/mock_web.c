#include "fuzz/mock_web.h"

#include "fuzz/fuzz.h"
#include "platform/net/web_client.h"

static cursor answers;

void mock_web_answer_with(cursor texts)
{
    answers = texts;
}

/* With no handle, whatever of libcurl is left can do nothing. */
web_request *web_request_foreign(G_GNUC_UNUSED const char *url, G_GNUC_UNUSED const char *key,
                                 json_t *body)
{
    json_decref(body);
    g_autofree char *answer = fuzz_take_text(&answers);
    return g_memdup2(&(web_request){.answer = g_string_new(answer)}, sizeof(web_request));
}

void web_request_free(web_request *request)
{
    g_string_free(request->answer, TRUE);
    g_free(request);
}

CURLcode curl_easy_perform(G_GNUC_UNUSED CURL *curl)
{
    return CURLE_OK;
}

/* Only the status is ever asked for. */
CURLcode(curl_easy_getinfo)(G_GNUC_UNUSED CURL *curl, CURLINFO info, ...)
{
    va_list arguments;
    va_start(arguments, info);
    *va_arg(arguments, long *) = 200;
    va_end(arguments);
    return CURLE_OK;
}

CURLMsg *curl_multi_info_read(G_GNUC_UNUSED CURLM *multi_handle, int *msgs_in_queue)
{
    static CURLMsg done = {.msg = CURLMSG_DONE};
    *msgs_in_queue = 0;
    return &done;
}

/* The routes that export and erase accounts. Each runs on the keeper's thread. */
#include "base/clock.h"
#include "cluster/accounts/erasure.h"
#include "cluster/accounts/staff.h"
#include "server/api/parts.h"

/* Less than a client is likely to wait. */
enum { ERASURE_PATIENCE_US = 8000000, PAGE_ERASURES = 10000 };

static json_t *export_tables(keeper_job *job, const char *account, throng_error *error)
{
    throng_keeper *keeper = job->keeper;
    const account_book book = keeper_begin(keeper, STORE_READ);
    json_auto_t *all = accounts_summarise(job, &book, account);
    const action_filter actions = {.account = account, .before = INT64_MAX, .most = INT64_MAX};
    json_object_update_new(all, json_pack("{ss so so so so so so}", "world", job->game->name,
                                          "rows", keeper_list_rows(keeper, account), "waiting",
                                          keeper_list_waiting(keeper, account, 0, INT64_MAX),
                                          "delivered", keeper_list_delivered(keeper, account),
                                          "requests", keeper_list_requests(keeper, account),
                                          "faults", keeper_list_faults_of(keeper, account),
                                          "actions", staff_list_actions(&book, actions)));
    return keeper_commit(keeper, error) ? json_incref(all) : NULL;
}

static bool add_avatars(keeper_job *job, const char *account, json_t *characters,
                        throng_error *error)
{
    for (size_t index = 0; index < json_array_size(characters); index++) {
        json_t *each = json_array_get(characters, index);
        uint32_t number = json_integer_value(json_object_get(each, "character"));
        if (!accounts_add_avatar(job, account, number, each, error))
            return false;
    }
    return true;
}

static http_response export_account(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    if (account && !accounts_look(job, account))
        return HTTP_DEFERRED;
    json_auto_t *all = account ? export_tables(job, account, &error) : NULL;
    const other_records *others = &job->options->other_records;
    if (!all || !add_avatars(job, account, json_object_get(all, "characters"), &error) ||
        (others->export &&
         json_object_set_new(all, others->name, others->export(others->context, account, &error))))
        return http_failure(&error);
    return http_json(200, json_incref(all));
}

enum { NOT_BEGUN, WAS_UNKNOWN, WAS_KNOWN };

http_response privacy_erase(keeper_job *job)
{
    throng_error error;
    const char *account = accounts_named_by(job, &error);
    if (!account)
        return http_failure(&error);
    bool begins = job->note == NOT_BEGUN;
    const account_book book = keeper_begin(job->keeper, begins ? STORE_WRITE : STORE_READ);
    if (begins) {
        bool is_known = accounts_is_known(&book, account) || keeper_playing(job->keeper, account);
        job->note = is_known ? WAS_KNOWN : WAS_UNKNOWN;
        erasure_begin(&book, account);
    }
    json_auto_t *summary = accounts_summarise(job, &book, account);
    if (!keeper_commit(job->keeper, &error))
        return http_failure(&error);
    if (begins)
        keeper_check_again(job->keeper, account);
    bool is_done = !json_is_true(json_object_get(summary, "erasing"));
    if (!is_done && clock_monotonic_us() < job->since_us + ERASURE_PATIENCE_US)
        return HTTP_DEFERRED;
    return http_json(200, json_pack("{ss sb ss sO}", "account", account, "found",
                                    job->note == WAS_KNOWN, "state", is_done ? "erased" : "erasing",
                                    "ban", json_object_get(summary, "ban")));
}

static http_response list_erasures(keeper_job *job)
{
    throng_error error;
    const char *after = "";
    if (!backend_read_text(job->asked, "after", sizeof(account_digest), &after, &error))
        return http_failure(&error);
    const account_book book = keeper_begin(job->keeper, STORE_READ);
    json_t *list = erasure_list(&book, after, PAGE_ERASURES);
    json_t *next = json_object_get(json_array_get(list, PAGE_ERASURES - 1), "digest");
    return backend_commit(job, json_pack("{so sO?}", "erasures", list, "next", next));
}

static bool read_erasure(json_t *given, const char **digest, json_int_t *erased_us)
{
    /* One from the future would lock its account out until then. */
    return !json_unpack(given, "{ss sI}", "digest", digest, "erased_us", erased_us) &&
           g_regex_match_simple("^[0-9a-f]{64}\\z", *digest, 0, 0) && *erased_us > 0 &&
           (uint64_t)*erased_us < clock_unix_us() + G_TIME_SPAN_HOUR;
}

static http_response erase_again(keeper_job *job)
{
    const json_t *list = json_object_get(job->asked, "erasures");
    const char *digest;
    json_int_t erased_us;
    if (!json_is_array(list))
        return http_error(400, "give 'erasures', as GET /v1/admin/erasures listed them");
    for (size_t index = 0; index < json_array_size(list); index++) {
        if (!read_erasure(json_array_get(list, index), &digest, &erased_us))
            return http_error(400,
                              "erasures[%zu] needs a 'digest' of 64 hexadecimal digits, and an "
                              "'erased_us' that is past",
                              index);
    }
    const account_book book = keeper_begin(job->keeper, STORE_WRITE);
    for (size_t index = 0; read_erasure(json_array_get(list, index), &digest, &erased_us); index++)
        erasure_import(&book, digest, erased_us);
    return backend_commit(job, json_pack("{ss sI}", "begun", "erasing again", "erasures",
                                         (json_int_t)json_array_size(list)));
}

const http_route privacy_routes[] = {
    {"GET", "/export", BY_KEEPER(export_account, .action_name = "export"), ROUTE_KEYS("account"),
     .role = KEY_SUPPORT},
    {"GET", "/erasures", BY_KEEPER(list_erasures), ROUTE_KEYS("after"), .role = KEY_SUPPORT},
    {"POST", "/erasures", BY_KEEPER(erase_again, .action_name = "erase again"),
     ROUTE_KEYS("erasures")},
    {0},
};

/* What the `throng admin` commands that ask a director share. */
#pragma once

#include "cli/command.h"
#include "cli/world/hosting.h"

#include <jansson.h>

/* Start from all zeroes. */
typedef struct admin_call {
    char *url, *data, *author;
    gboolean as_json;
} admin_call;

// clang-format off
#define ADMIN_FLAGS(call)                                                                          \
    {"url", 0, 0, G_OPTION_ARG_STRING, &(call).url, "The director (http://" DEFAULT_HTTP ")",      \
     "URL"},                                                                                       \
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &(call).data,                                            \
     "Where its admin key is (" DEFAULT_DATA "; or set THRONG_ADMIN_KEY)", "DIR"},                 \
    JSON_FLAG((call).as_json)
#define AUTHOR_FLAG(call)                                                                          \
    {"author", 0, 0, G_OPTION_ARG_STRING, &(call).author,                                          \
     "Who is doing this, for the log of actions (your user name)", "NAME"}
// clang-format on

/* Asks /v1/admin/ROUTE, and takes the body, if there is one. Returns NULL on failure. */
json_t *admin_ask(const admin_call *call, const char *route, json_t *body, throng_error *error);
json_t *admin_ask_by(const admin_call *call, const char *method, const char *route, json_t *body,
                     throng_error *error);
/* The same, and prints the answer. Returns the exit code. */
int admin_print(const admin_call *call, const char *route, json_t *body);
/* Signs the body with its author, asks, and prints the answer. Returns the exit code. */
int admin_finish(const admin_call *call, const char *route, json_t *body);
void admin_release(admin_call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(admin_call, admin_release)

/* Asks by GET, with the query's values that are not NULL. `query` is pairs, and ends with NULL. */
json_t *admin_get(const admin_call *call, const char *route, const char *const *query,
                  throng_error *error);
/* Prints an answer, and takes it; or fails with the error if it is NULL. Returns the exit code. */
int admin_show(const admin_call *call, json_t *answer, const throng_error *error);

/* admin_accounts.c */
int admin_accounts_command(int argc, char **argv);
int admin_inspect_command(int argc, char **argv);
int admin_kick_command(int argc, char **argv);
int admin_ban_command(int argc, char **argv);
int admin_unban_command(int argc, char **argv);
int admin_revoke_command(int argc, char **argv);
int admin_grant_command(int argc, char **argv);
int admin_send_command(int argc, char **argv);
int admin_waiting_command(int argc, char **argv);

/* admin_privacy.c */
int admin_export_command(int argc, char **argv);
int admin_erase_command(int argc, char **argv);
int admin_erasures_command(int argc, char **argv);

/* admin_staff.c */
int admin_keys_command(int argc, char **argv);
int admin_record_command(int argc, char **argv);

/* admin_faults.c */
int admin_faults_command(int argc, char **argv);

/* admin_releases.c */
int admin_deploy_command(int argc, char **argv);
int admin_rollback_command(int argc, char **argv);

/* admin_steering.c */
int admin_actions_command(int argc, char **argv);
int admin_announce_command(int argc, char **argv);
int admin_cancel_command(int argc, char **argv);
int admin_seed_command(int argc, char **argv);

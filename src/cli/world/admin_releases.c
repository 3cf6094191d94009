#include "cli/output.h"
#include "cli/world/admin.h"
#include "server/local/ship.h"

#define DRY_RUN_FLAG(into)                                                                         \
    {                                                                                              \
        "dry-run", 0, 0, G_OPTION_ARG_NONE, &(into),                                               \
            "Only say what would be converted, defaulted or refused"                               \
    }

static bool aim(const admin_call *call, world_keys *keys, ship_target *target, throng_error *error)
{
    *target = (ship_target){.url = call->url ? call->url : "http://" DEFAULT_HTTP,
                            .key = keys->admin,
                            .author = call->author ? call->author : g_get_user_name()};
    return keys_load(call->data ? call->data : DEFAULT_DATA, false, keys, error);
}

/* Takes the record. */
static int report(const admin_call *call, json_t *record, const char *remedy,
                  const throng_error *error)
{
    if (!record)
        return command_fail(error);
    g_autofree char *reason = g_strdup(json_string_value(json_object_get(record, "reason")));
    if (!call->as_json)
        json_object_del(record, "reason");
    output_result(record, call->as_json);
    if (!reason)
        return EXIT_SUCCESS;
    return command_reject("%s%s", reason, g_str_has_prefix(reason, "going back") ? remedy : "");
}

int admin_deploy_command(int argc, char **argv)
{
    g_auto(admin_call) call = {0};
    gboolean is_dry = FALSE;
    g_auto(GStrv) overrides = NULL;
    const GOptionEntry flags[] = {
        DRY_RUN_FLAG(is_dry),
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &overrides,
         "In place of all those that the world runs with", "KEY=VALUE"},
        ADMIN_FLAGS(call),
        AUTHOR_FLAG(call),
        {0},
    };
    const command_usage usage = {
        "throng admin deploy",
        "DIR",
        "Builds a game if need be, and ships its code, schema, content and "
        "page to the running world. Players stay connected.",
        "throng admin deploy my-game --dry-run",
        1,
        1};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    g_autofree char *folder = game_find_folder(argv[1]);
    g_autofree char *settings = overrides ? g_strjoinv("\n", overrides) : NULL;
    const ship_options options = {folder, settings, call.data ? call.data : DEFAULT_DATA, is_dry};
    world_keys keys;
    ship_target target;
    throng_error error;
    g_auto(packed_release) packed = {0};
    json_t *record =
        aim(&call, &keys, &target, &error) ? ship_folder(&target, &options, &packed, &error) : NULL;
    return report(&call, record, "", &error);
}

int admin_rollback_command(int argc, char **argv)
{
    g_auto(admin_call) call = {0};
    gboolean is_dry = FALSE;
    gboolean is_forced = FALSE;
    const GOptionEntry flags[] = {
        DRY_RUN_FLAG(is_dry),
        {"force", 0, 0, G_OPTION_ARG_NONE, &is_forced,
         "Even if that loses data, or leaves it migrated"},
        ADMIN_FLAGS(call),
        AUTHOR_FLAG(call),
        {0},
    };
    const command_usage usage = {.path = "throng admin rollback",
                                 .summary = "Takes the world back to the release before this one.",
                                 .example = "throng admin rollback"};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    world_keys keys;
    ship_target target;
    throng_error error;
    json_t *record = aim(&call, &keys, &target, &error)
                         ? ship_rollback(&target, is_dry, is_forced, &error)
                         : NULL;
    return report(&call, record, "; --force goes back all the same", &error);
}

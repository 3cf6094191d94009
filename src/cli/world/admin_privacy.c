/* Exporting and erasing accounts. */
#include "base/error.h"
#include "cli/world/admin.h"

enum { ERASURES_AT_ONCE = 400 }; /* So that a request is within its limit. */

int admin_export_command(int argc, char **argv)
{
    const command_usage usage = {"throng admin export",
                                 "ACCOUNT",
                                 "Prints all that is held about an account, as JSON.",
                                 "throng admin export user-1041 > user-1041.json",
                                 1,
                                 1};
    g_auto(admin_call) call = {0};
    const GOptionEntry flags[] = {ADMIN_FLAGS(call), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    call.as_json = TRUE;
    throng_error error;
    const char *query[] = {"account", argv[1], NULL};
    return admin_show(&call, admin_get(&call, "export", query, &error), &error);
}

int admin_erase_command(int argc, char **argv)
{
    const command_usage usage = {
        "throng admin erase",
        "ACCOUNT",
        "Erases an account and all its characters, online or not. Nothing undoes it, not even a "
        "restore.",
        "throng admin erase user-1041",
        1,
        1};
    g_auto(admin_call) call = {0};
    const GOptionEntry flags[] = {ADMIN_FLAGS(call), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    json_t *body = json_pack("{ss}", "account", argv[1]);
    if (!body)
        return command_reject("give the account in UTF-8");
    throng_error error;
    return admin_show(&call, admin_ask_by(&call, "DELETE", "accounts", body, &error), &error);
}

static json_t *list_all(const admin_call *call, throng_error *error)
{
    json_auto_t *all = json_array();
    g_autofree char *after = NULL;
    do {
        json_auto_t *page =
            admin_get(call, "erasures", (const char *[]){"after", after, NULL}, error);
        if (!page)
            return NULL;
        json_array_extend(all, json_object_get(page, "erasures"));
        g_free(after);
        after = g_strdup(json_string_value(json_object_get(page, "next")));
    } while (after);
    return json_pack("{sO}", "erasures", all);
}

static json_t *erase_again(const admin_call *call, const char *path, throng_error *error)
{
    json_error_t problem;
    json_auto_t *file = json_load_file(path, 0, &problem);
    const json_t *all = json_object_get(file, "erasures");
    if (!json_is_array(all)) {
        error_set(error, THRONG_INVALID, "%s: %s; give what 'throng admin erasures --json' printed",
                  path, file ? "it has no 'erasures'" : problem.text);
        return NULL;
    }
    for (size_t first = 0; first < json_array_size(all); first += ERASURES_AT_ONCE) {
        json_t *some = json_array();
        for (size_t index = first; index < MIN(first + ERASURES_AT_ONCE, json_array_size(all));
             index++)
            json_array_append(some, json_array_get(all, index));
        json_auto_t *answer =
            admin_ask(call, "erasures", json_pack("{so}", "erasures", some), error);
        if (!answer)
            return NULL;
    }
    return json_pack("{ss sI}", "begun", "erasing again", "erasures",
                     (json_int_t)json_array_size(all));
}

int admin_erasures_command(int argc, char **argv)
{
    const command_usage usage = {
        .path = "throng admin erasures",
        .summary = "Lists a hash of each erased account. Keep that apart from the backups: after a "
                   "restore to a new store, --again erases them there too.",
        .example = "throng admin erasures --json > erasures.json"};
    g_auto(admin_call) call = {0};
    g_autofree char *again = NULL;
    const GOptionEntry flags[] = {
        {"again", 0, 0, G_OPTION_ARG_FILENAME, &again, "Erase those in this list", "FILE"},
        ADMIN_FLAGS(call),
        {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    throng_error error;
    return admin_show(&call, again ? erase_again(&call, again, &error) : list_all(&call, &error),
                      &error);
}

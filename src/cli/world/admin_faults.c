#include "cli/output.h"
#include "cli/world/admin.h"

static void join_measures(json_t *fault)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const json_t *measures = json_object_get(fault, "measures");
    for (size_t index = 0; index < json_array_size(measures); index++)
        g_string_append_printf(text, "%s%s", index ? ", " : "",
                               json_string_value(json_array_get(measures, index)));
    json_object_set_new(fault, "measures", json_string(text->str));
}

static void print_list(json_t *page)
{
    static const char *const long_keys[] = {"fields", "backtrace", "event_id"};
    const json_t *faults = json_object_get(page, "faults");
    for (size_t index = 0; index < json_array_size(faults); index++) {
        join_measures(json_array_get(faults, index));
        for (size_t key = 0; key < COUNT_OF(long_keys); key++)
            json_object_del(json_array_get(faults, index), long_keys[key]);
    }
    if (json_array_size(faults))
        output_result(json_incref(page), false);
    else
        g_print("There are no faults.\n");
}

static void print_one(json_t *fault)
{
    json_auto_t *backtrace = json_incref(json_object_get(fault, "backtrace"));
    g_autofree char *fields = json_dumps(json_object_get(fault, "fields"), JSON_ENSURE_ASCII);
    json_object_del(fault, "backtrace");
    json_object_set_new(fault, "fields", json_string(fields ? fields : ""));
    join_measures(fault);
    output_result(json_incref(fault), false);
    if (json_is_string(backtrace))
        g_print("\n%s\n", json_string_value(backtrace));
}

static int show(const admin_call *call, guint64 number, gint64 before)
{
    g_autofree char *route =
        number ? g_strdup_printf("faults?limit=1&before=%" G_GUINT64_FORMAT, number + 1)
               : g_strdup_printf("faults?before=%" G_GINT64_FORMAT, before);
    throng_error error;
    json_auto_t *page = admin_ask(call, route, NULL, &error);
    if (!page)
        return command_fail(&error);
    json_t *one = json_array_get(json_object_get(page, "faults"), 0);
    if (number && (guint64)json_integer_value(json_object_get(one, "fault")) != number)
        return command_reject("there is no fault %" G_GUINT64_FORMAT, number);
    if (call->as_json)
        output_result(json_incref(number ? one : page), true);
    else if (number)
        print_one(one);
    else
        print_list(page);
    return EXIT_SUCCESS;
}

int admin_faults_command(int argc, char **argv)
{
    const command_usage usage = {
        .path = "throng admin faults",
        .arguments = "[FAULT]",
        .summary = "Lists what has crashed game code, or shows one fault with its backtrace.",
        .example = "throng admin faults --retry 7",
        .max_arguments = 1};
    g_auto(admin_call) call = {0};
    g_autofree char *retry = NULL;
    g_autofree char *discard = NULL;
    gint64 before = INT64_MAX;
    const GOptionEntry flags[] = {
        {"retry", 0, 0, G_OPTION_ARG_STRING, &retry,
         "End its measures, and try again what was kept; or 'all'", "FAULT"},
        {"discard", 0, 0, G_OPTION_ARG_STRING, &discard,
         "Destroy the event, timer or entity that was kept", "FAULT"},
        {"before", 0, 0, G_OPTION_ARG_INT64, &before, "List older ones than this", "FAULT"},
        ADMIN_FLAGS(call),
        {0},
    };
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    guint64 number = 0;
    if (!!retry + !!discard + (argc > 1) > 1)
        return command_reject("give only one of FAULT, --retry and --discard");
    if (argc > 1 && !g_ascii_string_to_unsigned(argv[1], 10, 1, INT64_MAX - 1, &number, NULL))
        return command_reject("'%s' is not a fault's number; see 'throng admin faults'", argv[1]);
    if (!retry && !discard)
        return show(&call, number, before);
    return admin_print(&call, retry ? "faults/retry" : "faults/discard",
                       json_pack("{ss}", "fault", retry ? retry : discard));
}

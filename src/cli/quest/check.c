#include "cli/output.h"
#include "cli/quest/quest.h"

typedef struct findings {
    json_t *problems;
    GHashTable *seen; /* A variant repeats the problems of the zone that it changes. */
    const char *variant;
    uint32_t errors;
} findings;

static void collect(void *context, const throng_quest_problem *problem)
{
    findings *found = context;
    if (!g_hash_table_add(found->seen, g_strdup_printf("%u %s", problem->line, problem->message)))
        return;
    found->errors += !problem->warning;
    g_autofree char *message = g_utf8_make_valid(problem->message, -1);
    json_array_append_new(found->problems,
                          json_pack("{si ss ss? ss}", "line", problem->line, "severity",
                                    problem->warning ? "warning" : "error", "variant",
                                    found->variant, "message", message));
}

static void check_variants(throng_quest_zone_options *options, findings *found)
{
    enum { MOST_VARIANTS = 100 };
    yaml_value *file = yaml_read_text("", options->text, options->text_size, NULL);
    const yaml_value *all = yaml_find(file, "variants");
    uint32_t count = all && all->kind == YAML_MAP ? all->count : 0;
    if (count > MOST_VARIANTS)
        collect(found, &(throng_quest_problem){.line = all->line,
                                               .warning = true,
                                               .message = "only 100 variants are checked"});
    for (uint32_t index = 0; index < MIN(count, MOST_VARIANTS); index++) {
        options->variant = all->items[index]->key;
        found->variant = all->items[index]->key;
        throng_quest_zone_destroy(throng_quest_zone_create(options, NULL));
    }
    yaml_free(file);
}

/* As a compiler would, so that an editor can jump to each line. */
static void print_problems(const char *path, const json_t *problems)
{
    for (size_t index = 0; index < json_array_size(problems); index++) {
        const json_t *problem = json_array_get(problems, index);
        const char *variant = json_string_value(json_object_get(problem, "variant"));
        fprintf(stderr, "%s:%d: %s: %s", path,
                (int)json_integer_value(json_object_get(problem, "line")),
                json_string_value(json_object_get(problem, "severity")),
                json_string_value(json_object_get(problem, "message")));
        if (variant)
            fprintf(stderr, " (in variant '%s')", variant);
        fputc('\n', stderr);
    }
}

int quest_check_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng quest check",
        .arguments = "ZONE",
        .summary = "Finds unknown names, cycles, quests that nobody can reach and regions that are "
                   "too small,\n"
                   "in a zone and in each of its variants. Exits with 2 if there is an error.",
        .example = "throng quest check zone.yaml",
        .min_arguments = 1,
        .max_arguments = 1};
    gboolean json = FALSE;
    const GOptionEntry flags[] = {JSON_FLAG(json), {0}};
    if (!command_parse(&usage, flags, &argc, &argv))
        return EXIT_USAGE;
    findings found = {0};
    throng_quest_zone_options options = {
        .size = sizeof options, .problem = collect, .context = &found};
    throng_error error;
    g_autofree char *text = quest_read_file(argv[1], &options, &error);
    if (!text)
        return command_fail(&error);

    found.problems = json_array();
    found.seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    throng_quest_zone *zone = throng_quest_zone_create(&options, NULL);
    check_variants(&options, &found);
    print_problems(argv[1], found.problems);
    json_t *result =
        json_pack("{sb si sI}", "ok", found.errors == 0, "errors", found.errors, "warnings",
                  (json_int_t)(json_array_size(found.problems) - found.errors));
    if (zone)
        json_object_update_new(result,
                               json_pack("{ss si si si si}", "name", zone->name, "hubs",
                                         zone->hub_count, "regions", zone->region_count, "mobs",
                                         zone->mob_count, "quests", zone->quest_count));
    if (json)
        json_object_set(result, "problems", found.problems);
    output_result(result, json);
    json_decref(found.problems);
    g_hash_table_unref(found.seen);
    throng_quest_zone_destroy(zone);
    return found.errors ? EXIT_USAGE : EXIT_SUCCESS;
}

#include "cli/quest/quest.h"

#include "base/file.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/output.h"

int quest_command(int argc, char **argv)
{
    static const command commands[] = {
        {"check", "Find the mistakes in a zone file", quest_check_command},
        {"simulate", "Measure a zone with simulated players", quest_simulate_command},
        {"study", "Repeat the experiments of the adaptive quests paper", quest_study_command},
        {0},
    };
    return command_dispatch("throng quest", commands, argc, argv);
}

char *quest_read_file(const char *path, throng_quest_zone_options *options, throng_error *error)
{
    char *text = file_read(path, YAML_MAX_BYTES, &options->text_size, error);
    options->file = path;
    options->text = text;
    return text;
}

static bool apply_setting(quest_tuning *tuning, const char *setting)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    if (g_strv_length(parts) != 2) {
        command_reject("--set is '%s'; write RULE=NUMBER, as in respawn_seconds=30", setting);
        return false;
    }
    const char *names[RULE_COUNT + 1];
    quest_rule_names(names);
    int rule = command_choose("the rule of --set", g_strstrip(parts[0]), names);
    if (rule < 0)
        return false;
    char *end;
    double value = g_ascii_strtod(g_strstrip(parts[1]), &end);
    const quest_rule_info *info = &quest_rules[rule];
    if (end == parts[1] || *end || (info->whole && value != floor(value))) {
        command_reject("%s is '%s'; write a %s number", info->name, parts[1],
                       info->whole ? "whole" : "plain");
        return false;
    }
    tuning->given[rule] = true;
    tuning->rules[rule] = value;
    return command_check_range(info->name, value, info->low, info->high);
}

bool quest_parse(quest_call *call, const command_usage *usage, const GOptionEntry *own_flags,
                 int *argc, char ***argv)
{
    int minutes = 30;
    int trials = 10;
    int threads = 0;
    gint64 seed = 1;
    g_autofree char *choice = NULL;
    g_auto(GStrv) settings = NULL;
    const GOptionEntry shared[] = {
        {"minutes", 0, 0, G_OPTION_ARG_INT, &minutes, "Game time of a trial (30)", "M"},
        {"trials", 0, 0, G_OPTION_ARG_INT, &trials, "Trials of each condition (10)", "T"},
        {"choice", 0, 0, G_OPTION_ARG_STRING, &choice,
         "How players pick a quest: random (default), distance, reward or mixed", "NAME"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings, "Override a rule; may be repeated",
         "RULE=NUMBER"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The seed (1)", "S"},
        {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads (one for each core)", "N"},
        REPORT_FLAG(call->report_path),
        JSON_FLAG(call->json),
    };
    g_autoptr(GArray) flags = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own_flags->long_name; own_flags++)
        g_array_append_vals(flags, own_flags, 1);
    g_array_append_vals(flags, shared, COUNT_OF(shared));
    if (!command_parse(usage, &g_array_index(flags, GOptionEntry, 0), argc, argv) ||
        !command_check_range("--minutes", minutes, 1, QUEST_MAX_MINUTES) ||
        !command_check_range("--trials", trials, 1, QUEST_MAX_TRIALS) ||
        !command_check_range("--threads", threads, 0, PARALLEL_MAX_THREADS))
        return false;
    for (char **setting = settings; setting && *setting; setting++) {
        if (!apply_setting(&call->tuning, *setting))
            return false;
    }
    throng_error error;
    if (call->report_path && !report_check_path(call->report_path, &error)) {
        command_fail(&error);
        return false;
    }
    int chosen = choice ? command_choose("--choice", choice, quest_choice_names) : CHOICE_RANDOM;
    call->condition =
        (quest_condition){.minutes = minutes, .trials = trials, .choice = chosen, .seed = seed};
    call->workers =
        (quest_workers){.threads = threads, .progress = progress_callback, .context = &call->bar};
    call->bar.label = "simulating";
    return chosen >= 0;
}

int quest_finish(quest_call *call, json_t *result, report *page)
{
    progress_clear(&call->bar);
    output_result(result, call->json);
    throng_error error;
    bool written = !page || report_write(page, call->report_path, &error);
    report_free(page);
    return written ? EXIT_SUCCESS : command_fail(&error);
}

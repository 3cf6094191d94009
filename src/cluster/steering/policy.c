#include "cluster/steering/policy.h"

const char *const steering_event_names[] = {
    "mirrors_busy", "nodes_busy",  "spread_crowd", "dense_crowd",     "instance_busy",
    "zone_quiet",   "server_idle", "hoster_slow",  "contract_broken", NULL};

const char *const steering_action_names[] = {"nothing", "log",          "add_mirror",    "add_node",
                                             "split",   "replicate",    "open_instance", "merge",
                                             "drain",   "leave_hoster", "relieve",       NULL};

/* The default, and another that makes sense. `nothing` and `log` always do. */
static const steering_action actions_for[EVENT_COUNT][2] = {
    {DO_ADD_MIRROR},
    {DO_ADD_NODE},
    {DO_SPLIT, DO_REPLICATE},
    {DO_REPLICATE, DO_SPLIT},
    {DO_OPEN_INSTANCE},
    {DO_MERGE},
    {DO_DRAIN},
    {DO_LEAVE_HOSTER},
    {DO_RELIEVE},
};

static bool read_rules(const yaml_value *rules, steering_policy *policy, throng_error *error)
{
    if (!yaml_expect_keys(rules, steering_event_names, error))
        return false;
    for (steering_event event = 0; event < EVENT_COUNT; event++) {
        const steering_action allowed[] = {DO_NOTHING, DO_LOG, actions_for[event][0],
                                           actions_for[event][1]};
        const char *names[COUNT_OF(allowed) + 1] = {0};
        for (size_t index = 0; index < COUNT_OF(allowed) && (!index || allowed[index]); index++)
            names[index] = steering_action_names[allowed[index]];
        int chosen = 2;
        if (!yaml_to_choice(yaml_find(rules, steering_event_names[event]), names, &chosen, error))
            return false;
        policy->rules[event] = allowed[chosen];
    }
    return true;
}

bool policy_is_name(const char *name)
{
    return *name && strlen(name) <= MAX_REGION_BYTES &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")];
}

static bool check_name(const yaml_value *at, const char *name, throng_error *error)
{
    return policy_is_name(name) ||
           yaml_fail(at, error, "'%s' cannot be a name; use up to %d letters, digits and dashes",
                     name, MAX_REGION_BYTES);
}

static bool check_url(const yaml_value *at, throng_error *error)
{
    return g_str_has_prefix(at->text, "http://") || g_str_has_prefix(at->text, "https://") ||
           yaml_fail(at, error, "'%s' is no URL; begin it with http:// or https://", at->text);
}

static hoster_policy default_hoster(const char *name)
{
    return (hoster_policy){.name = name,
                           .region = DEFAULT_REGION,
                           .capacity = g_get_num_processors(),
                           .price = 1,
                           .startup_s = 5,
                           .bandwidth = INFINITY,
                           .nodes = true,
                           .mirrors = true,
                           .datacenter = "dc1",
                           .program = "/usr/bin/throng",
                           .cpu_mhz = 1000,
                           .memory_mb = 512};
}

static bool read_hoster(const yaml_value *spec, hoster_policy *hoster, throng_error *error)
{
    static const char *const keys[] = {
        "kind",      "region",    "capacity",   "price",     "startup_seconds", "mbit_per_server",
        "runs",      "url",       "datacenter", "node_pool", "program",         "cpu_mhz",
        "memory_mb", "advertise", NULL};
    *hoster = default_hoster(spec->key);
    int kind = HOSTER_LOCAL;
    int runs = 0;
    double mbit = INFINITY;
    bool ok =
        yaml_expect_keys(spec, keys, error) &&
        yaml_to_choice(yaml_find(spec, "kind"), (const char *[]){"local", "nomad", NULL}, &kind,
                       error) &&
        yaml_to_choice(yaml_find(spec, "runs"), (const char *[]){"all", "nodes", "mirrors", NULL},
                       &runs, error) &&
        yaml_to_text(yaml_find(spec, "region"), &hoster->region, error) &&
        yaml_to_count(yaml_find(spec, "capacity"), 0, 10000, &hoster->capacity, error) &&
        yaml_to_number(yaml_find(spec, "price"), 0, 1e9, &hoster->price, error) &&
        yaml_to_number(yaml_find(spec, "startup_seconds"), 1, 3600, &hoster->startup_s, error) &&
        yaml_to_number(yaml_find(spec, "mbit_per_server"), 0.1, 1e6, &mbit, error) &&
        yaml_to_text(yaml_find(spec, "url"), &hoster->url, error) &&
        yaml_to_text(yaml_find(spec, "datacenter"), &hoster->datacenter, error) &&
        yaml_to_text(yaml_find(spec, "node_pool"), &hoster->node_pool, error) &&
        yaml_to_text(yaml_find(spec, "program"), &hoster->program, error) &&
        yaml_to_text(yaml_find(spec, "advertise"), &hoster->advertise, error) &&
        yaml_to_count(yaml_find(spec, "cpu_mhz"), 1, 1000000, &hoster->cpu_mhz, error) &&
        yaml_to_count(yaml_find(spec, "memory_mb"), 10, 1000000, &hoster->memory_mb, error) &&
        check_name(spec, hoster->name, error) && check_name(spec, hoster->region, error);
    hoster->kind = kind;
    hoster->nodes = runs != 2;
    hoster->mirrors = runs != 1;
    hoster->bandwidth = mbit * 1e6 / 8;
    if (ok && kind == HOSTER_NOMAD && !hoster->url)
        return yaml_fail(spec, error,
                         "%s needs Nomad's address, as in 'url: http://127.0.0.1:4646'",
                         hoster->name);
    return ok && (!hoster->url || check_url(yaml_find(spec, "url"), error));
}

static bool read_hosters(const yaml_value *hosters, steering_policy *policy, throng_error *error)
{
    if (!hosters) {
        policy->hosters[0] = default_hoster("local");
        policy->hoster_count = policy->enabled;
        return true;
    }
    if (!yaml_expect(hosters, YAML_MAP, error))
        return false;
    if (hosters->count > MOST_HOSTERS)
        return yaml_fail(hosters, error, "there are more than %d hosters", MOST_HOSTERS);
    for (uint32_t index = 0; index < hosters->count; index++) {
        if (!read_hoster(hosters->items[index], &policy->hosters[policy->hoster_count++], error))
            return false;
    }
    return true;
}

static bool check_legs(const yaml_value *legs, throng_error *error)
{
    if (!yaml_expect(legs, YAML_MAP, error))
        return false;
    for (uint32_t index = 0; legs && index < legs->count; index++) {
        const yaml_value *leg = legs->items[index];
        if (!check_name(leg, leg->key, error) ||
            !yaml_to_number(leg, 0, 10000, &(double){0}, error))
            return false;
    }
    return true;
}

double policy_log_ms(const steering_policy *policy, const char *region)
{
    double leg_ms = NAN;
    yaml_to_number(yaml_find(policy->log_ms, region), 0, INFINITY, &leg_ms, NULL);
    return leg_ms;
}

static bool read_predictor(const yaml_value *spec, steering_policy *policy, throng_error *error)
{
    int is_quick = 0;
    bool ok = yaml_to_choice(spec, (const char *[]){"auto", "quick", NULL}, &is_quick, error);
    policy->predictor = is_quick ? THRONG_PREDICT_QUICK : THRONG_PREDICT_AUTO;
    return ok;
}

static bool read_steering(const yaml_value *spec, steering_policy *policy, throng_error *error)
{
    static const char *const keys[] = {"busy",
                                       "confidence",
                                       "buffer",
                                       "calm_seconds",
                                       "hold_seconds",
                                       "predictor",
                                       "log_ms",
                                       "spare_nodes",
                                       "rules",
                                       "hosters",
                                       "players_per_shard",
                                       "players_per_mirror",
                                       NULL};
    policy->enabled = spec;
    if (spec && spec->kind == YAML_TEXT)
        return yaml_to_bool(spec, &policy->enabled, error) && read_rules(NULL, policy, error) &&
               read_hosters(NULL, policy, error);
    policy->log_ms = yaml_find(spec, "log_ms");
    return yaml_expect_keys(spec, keys, error) && check_legs(policy->log_ms, error) &&
           read_predictor(yaml_find(spec, "predictor"), policy, error) &&
           yaml_to_number(yaml_find(spec, "hold_seconds"), 0, LONGEST_HOLD_S, &policy->hold_s,
                          error) &&
           yaml_to_number(yaml_find(spec, "busy"), 0.01, 1, &policy->busy, error) &&
           yaml_to_number(yaml_find(spec, "confidence"), 0, 0.9999, &policy->confidence, error) &&
           yaml_to_number(yaml_find(spec, "buffer"), 0, 10, &policy->buffer, error) &&
           yaml_to_number(yaml_find(spec, "calm_seconds"), 1, 1e9, &policy->calm_s, error) &&
           yaml_to_count(yaml_find(spec, "spare_nodes"), 0, 1000, &policy->spare_nodes, error) &&
           yaml_to_count(yaml_find(spec, "players_per_shard"), 1, UINT32_MAX,
                         &policy->players_per_shard, error) &&
           yaml_to_count(yaml_find(spec, "players_per_mirror"), 1, UINT32_MAX,
                         &policy->players_per_mirror, error) &&
           read_rules(yaml_find(spec, "rules"), policy, error) &&
           read_hosters(yaml_find(spec, "hosters"), policy, error);
}

static bool read_scheduler(const yaml_value *spec, steering_policy *policy, throng_error *error)
{
    const yaml_value *worlds = yaml_find(spec, "worlds");
    if (!yaml_expect_keys(spec, (const char *[]){"genre", "difficulty", "worlds", NULL}, error) ||
        !yaml_to_text(yaml_find(spec, "genre"), &policy->genre, error) ||
        !yaml_to_text(yaml_find(spec, "difficulty"), &policy->difficulty, error) ||
        !yaml_expect(worlds, YAML_LIST, error))
        return false;
    if (worlds && worlds->count > MOST_PEER_WORLDS)
        return yaml_fail(worlds, error, "there are more than %d worlds", MOST_PEER_WORLDS);
    for (uint32_t index = 0; worlds && index < worlds->count; index++) {
        if (!check_url(worlds->items[index], error))
            return false;
        policy->worlds[policy->world_count++] = worlds->items[index]->text;
    }
    return true;
}

bool policy_read(const loaded_game *game, steering_policy *policy, throng_error *error)
{
    *policy = (steering_policy){.busy = 0.7,
                                .confidence = 0.95,
                                .calm_s = 300,
                                .hold_s = 1800,
                                .startup_s = 5,
                                .players_per_shard = UINT32_MAX,
                                .players_per_mirror = UINT32_MAX,
                                .genre = "",
                                .difficulty = ""};
    if (!read_steering(game_setting(game, "steering"), policy, error))
        return false;
    for (uint32_t index = 0; index < policy->hoster_count; index++)
        policy->startup_s = fmax(policy->startup_s, policy->hosters[index].startup_s);
    return read_scheduler(game_setting(game, "scheduler"), policy, error);
}

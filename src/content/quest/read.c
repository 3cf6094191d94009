/* From a zone file to a zone. Reading goes on after a mistake, so that all are reported. */
#include "base/suggest.h"
#include "content/quest/problems.h"

enum { FORMAT_VERSION = 1, MOST_ITEMS = 16, MOST_TEXT_BYTES = 4000 };

static const double farthest = 1e6;

typedef enum section { HUBS, REGIONS, MOBS, QUESTS, SECTION_COUNT } section;

static const struct {
    const char *key, *noun;
    uint32_t most;
    const char *const keys[13];
} sections[SECTION_COUNT] = {
    {"hubs", "hub", QUEST_MAX_HUBS, {"at", "place", "regions", "known"}},
    {"regions", "region", QUEST_MAX_REGIONS, {"area", "place", "split"}},
    {"mobs", "mob", QUEST_MAX_MOBS, {"class", "plural"}},
    {"quests",
     "quest",
     THRONG_QUEST_MAX_QUESTS,
     {"hub", "kill", "count", "region", "population", "deliver", "after", "reward", "items",
      "title", "text", "id"}},
};

typedef struct reader {
    throng_quest_zone *zone;
    quest_problems *problems;
    const yaml_value *file, *variant;
    const char **names[SECTION_COUNT]; /* Each ends with NULL. */
    throng_error error;
} reader;

/* A hub, region, mob or quest, with what the variant changes in it. */
typedef struct entry {
    const yaml_value *written, *changed;
} entry;

/* Takes the result of a yaml_ call that was given `in->error`. */
static bool noted(reader *in, bool succeeded)
{
    if (!succeeded)
        quest_yaml_error(in->problems, &in->error);
    return succeeded;
}

/* NULL if it is absent or left blank. */
static const yaml_value *field(entry from, const char *key)
{
    const yaml_value *value = yaml_find(from.changed, key);
    value = value ? value : yaml_find(from.written, key);
    return value && value->kind != YAML_BLANK ? value : NULL;
}

static const yaml_value *required(reader *in, entry from, const char *key, const char *example)
{
    const yaml_value *value = field(from, key);
    if (!value)
        quest_error(in->problems, from.written->line, "'%s' has no %s; add '%s: %s'",
                    from.written->key, key, key, example);
    return value;
}

static const char *read_text(reader *in, const yaml_value *value, const char *fallback)
{
    if (noted(in, yaml_to_text(value, &fallback, &in->error)) && value &&
        strlen(fallback) > MOST_TEXT_BYTES)
        quest_error(in->problems, value->line, "%s is longer than %d bytes", value->key,
                    MOST_TEXT_BYTES);
    g_autofree char *trimmed = g_strstrip(g_strndup(fallback, MOST_TEXT_BYTES));
    return quest_zone_print(in->zone, "%s", trimmed);
}

static uint32_t index_of(const char *const *names, const char *name)
{
    for (uint32_t index = 0; names[index]; index++) {
        if (g_ascii_strcasecmp(names[index], name) == 0)
            return index;
    }
    return THRONG_QUEST_NONE;
}

static uint32_t look_up(reader *in, section kind, const char *name, uint32_t line)
{
    uint32_t index = index_of(in->names[kind], name);
    if (index == THRONG_QUEST_NONE)
        quest_error(in->problems, line, "unknown %s '%s'; %s", sections[kind].noun, name,
                    suggest(name, in->names[kind]).text);
    return index;
}

static uint32_t read_name(reader *in, section kind, const yaml_value *value)
{
    if (!value || !noted(in, yaml_expect(value, YAML_TEXT, &in->error)))
        return THRONG_QUEST_NONE;
    return look_up(in, kind, value->text, value->line);
}

/* A list of names, or one alone. */
static void read_names(reader *in, section kind, const yaml_value *value, uint32_t *set)
{
    bool listed = value && value->kind == YAML_LIST;
    for (uint32_t item = 0; item < (listed ? value->count : 1); item++) {
        uint32_t index = read_name(in, kind, listed ? value->items[item] : value);
        if (index != THRONG_QUEST_NONE)
            quest_set_add(set, index);
    }
}

static void read_hub(reader *in, entry from, uint32_t index)
{
    zone_hub *hub = &in->zone->hubs[index];
    double at[2] = {0};
    noted(in, yaml_to_numbers(required(in, from, "at", "[x, y]"), 2, -farthest, farthest, at,
                              &in->error));
    hub->is.name = in->names[HUBS][index];
    hub->is.place = read_text(in, field(from, "place"), hub->is.name);
    hub->is.at = (throng_vec3){at[0], at[1], 0};
    noted(in, yaml_to_bool(field(from, "known"), &hub->known, &in->error));
    hub->known |= index == 0;
    read_names(in, REGIONS, field(from, "regions"), hub->regions);
}

static void read_split(reader *in, const yaml_value *split, zone_region *region)
{
    if (!split || split->kind != YAML_LIST) {
        noted(in, yaml_to_bool(split, &region->split, &in->error));
    } else if (split->count != 2) {
        quest_error(in->problems, split->line, "split has %u names; give two, or write 'true'",
                    split->count);
    } else {
        region->split = true;
        for (int half = 0; half < 2; half++)
            region->halves[half] = read_text(in, split->items[half], "");
    }
}

static void read_region(reader *in, entry from, uint32_t index)
{
    zone_region *region = &in->zone->regions[index];
    region->name = in->names[REGIONS][index];
    region->place = read_text(in, field(from, "place"), region->name);
    read_split(in, field(from, "split"), region);
    const yaml_value *area = required(in, from, "area", "[x, y, other x, other y]");
    double corners[4];
    if (!area || !noted(in, yaml_to_numbers(area, 4, -farthest, farthest, corners, &in->error)))
        return;
    region->min = (throng_vec3){MIN(corners[0], corners[2]), MIN(corners[1], corners[3]), 0};
    region->max = (throng_vec3){MAX(corners[0], corners[2]), MAX(corners[1], corners[3]), 0};
    region->line = area->line;
}

static entry entry_at(const reader *in, section kind, uint32_t index)
{
    entry found = {.written = yaml_find(in->file, sections[kind].key)->items[index]};
    const yaml_value *changes = yaml_find(in->variant, sections[kind].key);
    for (uint32_t item = 0; changes && item < changes->count; item++) {
        if (g_ascii_strcasecmp(changes->items[item]->key, found.written->key) == 0)
            found.changed = changes->items[item];
    }
    return found;
}

static void read_mob(reader *in, entry from, uint32_t index)
{
    zone_mob *mob = &in->zone->mobs[index];
    mob->is.name = in->names[MOBS][index];
    g_autofree char *plural = g_strconcat(mob->is.name, "s", NULL);
    mob->is.plural = read_text(in, field(from, "plural"), plural);
    mob->class = index;
    const yaml_value *class = field(from, "class");
    if (!class || !noted(in, yaml_expect(class, YAML_TEXT, &in->error)))
        return;
    for (uint32_t earlier = index; earlier-- > 0;) {
        const yaml_value *other = field(entry_at(in, MOBS, earlier), "class");
        if (other && g_ascii_strcasecmp(other->text, class->text) == 0)
            mob->class = earlier;
    }
}

static void read_kill(reader *in, entry from, zone_quest *quest)
{
    const double *rules = in->zone->rules;
    quest->mob = read_name(in, MOBS, field(from, "kill"));
    quest->region = read_name(in, REGIONS, required(in, from, "region", "NAME"));
    quest->is.ends_at = quest->is.hub;
    quest->is.count = rules[RULE_KILLS];
    quest->population = rules[RULE_POPULATION];
    noted(in, yaml_to_count(field(from, "count"), 1, quest_rules[RULE_KILLS].high, &quest->is.count,
                            &in->error));
    noted(in, yaml_to_count(field(from, "population"), 1, quest_rules[RULE_POPULATION].high,
                            &quest->population, &in->error));
    if (quest->is.hub != THRONG_QUEST_NONE && quest->region != THRONG_QUEST_NONE)
        quest_set_add(in->zone->hubs[quest->is.hub].regions, quest->region);
}

static void read_delivery(reader *in, entry from, zone_quest *quest)
{
    const yaml_value *to = field(from, "deliver");
    quest->is.ends_at = read_name(in, HUBS, to);
    if (quest->is.ends_at == quest->is.hub && quest->is.hub != THRONG_QUEST_NONE)
        quest_error(in->problems, to->line, "'%s' delivers to its own hub; name another",
                    quest->is.name);
    static const char *const for_kills[] = {"kill", "count", "region", "population"};
    for (size_t key = 0; key < COUNT_OF(for_kills); key++) {
        const yaml_value *stray = field(from, for_kills[key]);
        if (stray)
            quest_error(in->problems, stray->line, "'%s' is a delivery; remove '%s' or 'deliver'",
                        quest->is.name, stray->key);
    }
}

static void read_reward(reader *in, entry from, throng_quest *quest)
{
    noted(in, yaml_to_count(field(from, "reward"), 0, 1000000000, &quest->reward, &in->error));
    const yaml_value *list = field(from, "items");
    if (!list || !noted(in, yaml_expect(list, YAML_MAP, &in->error)))
        return;
    if (list->count > MOST_ITEMS)
        quest_error(in->problems, list->line, "more than %d kinds of item", MOST_ITEMS);
    quest->item_count = MIN(list->count, MOST_ITEMS);
    throng_quest_item *items = quest_zone_allocate(in->zone, quest->item_count, sizeof *items);
    for (uint32_t index = 0; index < quest->item_count; index++) {
        items[index].name = quest_zone_print(in->zone, "%.200s", list->items[index]->key);
        noted(in,
              yaml_to_count(list->items[index], 1, 1000000000, &items[index].count, &in->error));
    }
    quest->items = items;
}

static void read_id(reader *in, entry from, uint32_t index)
{
    const char *name = in->names[QUESTS][index];
    uint32_t *keys = in->zone->keys;
    keys[index] = quest_key_of(read_text(in, field(from, "id"), name));
    for (uint32_t other = 0; other < index; other++) {
        /* The same name twice has an error of its own. */
        if (keys[other] == keys[index] && g_ascii_strcasecmp(in->names[QUESTS][other], name) != 0)
            quest_error(in->problems, from.written->line,
                        "logs could not tell '%s' from '%s'; give the newer another 'id'", name,
                        in->names[QUESTS][other]);
    }
}

static void read_quest(reader *in, entry from, uint32_t index)
{
    zone_quest *quest = &in->zone->quests[index];
    *quest = (zone_quest){.is = {.name = in->names[QUESTS][index], .ends_at = THRONG_QUEST_NONE},
                          .mob = THRONG_QUEST_NONE,
                          .region = THRONG_QUEST_NONE,
                          .line = from.written->line};
    read_id(in, from, index);
    if (in->zone->hub_count != 1 || field(from, "hub"))
        quest->is.hub = read_name(in, HUBS, required(in, from, "hub", "NAME"));
    if (field(from, "deliver"))
        read_delivery(in, from, quest);
    else if (field(from, "kill"))
        read_kill(in, from, quest);
    else
        quest_error(in->problems, quest->line,
                    "'%s' asks for nothing; add 'kill: MOB' or 'deliver: HUB'", quest->is.name);

    const yaml_value *after = field(from, "after");
    read_names(in, QUESTS, after, quest->after);
    quest->after_line = after ? after->line : quest->line;
    read_reward(in, from, &quest->is);
    quest->is.title = read_text(in, field(from, "title"), quest->is.name);
    quest->is.text =
        read_text(in, field(from, "text"),
                  quest->is.count ? "Defeat {count} {mob} in {place}." : "Take word to {place}.");
    quest_check_text(in->zone, quest, field(from, "title"), in->problems);
    quest_check_text(in->zone, quest, field(from, "text"), in->problems);
}

/* Lists a section's names, so that any entry can refer to any other. Returns their number. */
static uint32_t list_names(reader *in, section kind)
{
    const yaml_value *map = yaml_find(in->file, sections[kind].key);
    uint32_t count = noted(in, yaml_expect(map, YAML_MAP, &in->error)) && map ? map->count : 0;
    if (count > sections[kind].most) {
        count = sections[kind].most;
        quest_error(in->problems, map->items[count]->line,
                    "more than %u %s; move some to another zone", count, sections[kind].key);
    }
    if (count == 0 && (kind == HUBS || kind == QUESTS))
        quest_error(in->problems, map ? map->line : 1, "the zone has no %s; add one under '%s:'",
                    sections[kind].noun, sections[kind].key);
    const char **names = quest_zone_allocate(in->zone, count + 1, sizeof *names);
    in->names[kind] = names;
    for (uint32_t index = 0; index < count; index++) {
        const yaml_value *item = map->items[index];
        uint32_t earlier = index_of(names, item->key);
        if (earlier != THRONG_QUEST_NONE)
            quest_error(in->problems, item->line, "'%s' is already on line %u; rename one of them",
                        item->key, map->items[earlier]->line);
        names[index] = quest_zone_print(in->zone, "%s", item->key);
        noted(in, yaml_expect_keys(item, sections[kind].keys, &in->error));
    }
    return count;
}

/* A variant changes entries, and adds none. */
static void check_changes(reader *in, section kind)
{
    const yaml_value *map = yaml_find(in->variant, sections[kind].key);
    if (!map || !noted(in, yaml_expect(map, YAML_MAP, &in->error)))
        return;
    for (uint32_t index = 0; index < MIN(map->count, sections[kind].most + 1); index++) {
        look_up(in, kind, map->items[index]->key, map->items[index]->line);
        noted(in, yaml_expect_keys(map->items[index], sections[kind].keys, &in->error));
    }
}

static void read_rules(reader *in, const quest_tuning *tuning)
{
    const char *names[RULE_COUNT + 1];
    quest_rule_names(names);
    entry from = {.written = yaml_find(in->file, "rules"),
                  .changed = yaml_find(in->variant, "rules")};
    noted(in, yaml_expect_keys(from.written, names, &in->error));
    noted(in, yaml_expect_keys(from.changed, names, &in->error));
    for (quest_rule rule = 0; rule < RULE_COUNT; rule++) {
        const quest_rule_info *info = &quest_rules[rule];
        const yaml_value *written = field(from, info->name);
        double *value = &in->zone->rules[rule];
        uint32_t whole = info->usual;
        *value = info->usual;
        if (!info->whole)
            noted(in, yaml_to_number(written, info->low, info->high, value, &in->error));
        else if (noted(in, yaml_to_count(written, info->low, info->high, &whole, &in->error)))
            *value = whole;
        if (tuning && tuning->given[rule])
            *value = tuning->rules[rule];
    }
}

static void choose_variant(reader *in, const char *name)
{
    static const char *const keys[] = {"rules", "hubs", "regions", "mobs", "quests", NULL};
    const yaml_value *all = yaml_find(in->file, "variants");
    uint32_t count = noted(in, yaml_expect(all, YAML_MAP, &in->error)) && all ? all->count : 0;
    if (!name)
        return;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (uint32_t index = 0; index < count; index++)
        names[index] = all->items[index]->key;
    uint32_t chosen = index_of(names, name);
    if (chosen >= count)
        quest_error(in->problems, 0, "unknown variant '%s'; %s", name, suggest(name, names).text);
    else if (noted(in, yaml_expect_keys(all->items[chosen], keys, &in->error)))
        in->variant = all->items[chosen];
}

static bool read_heading(reader *in)
{
    static const char *const keys[] = {"version", "name", "model",  "rules",    "hubs",
                                       "regions", "mobs", "quests", "variants", "version_1_order",
                                       NULL};
    entry top = {.written = in->file};
    if (!noted(in, yaml_expect(in->file, YAML_MAP, &in->error)) ||
        !noted(in, yaml_expect_version(in->file, FORMAT_VERSION, &in->error)))
        return false;
    noted(in, yaml_expect_keys(in->file, keys, &in->error));
    int model = MODEL_ADAPTIVE_CLASS;
    noted(in, yaml_to_choice(field(top, "model"), quest_model_names, &model, &in->error));
    in->zone->model = model;
    in->zone->name = read_text(in, field(top, "name"), "Zone");
    return true;
}

/* Its quests may have left the zone. */
static void read_version_1_order(reader *in)
{
    const yaml_value *list = field((entry){.written = in->file}, "version_1_order");
    if (!list || !noted(in, yaml_expect(list, YAML_LIST, &in->error)))
        return;
    if (list->count > THRONG_QUEST_MAX_QUESTS)
        quest_error(in->problems, list->line, "more than %d quests", THRONG_QUEST_MAX_QUESTS);
    for (uint32_t index = 0; index < MIN(list->count, THRONG_QUEST_MAX_QUESTS); index++)
        in->zone->keys_by_position[index] = quest_key_of(read_text(in, list->items[index], ""));
}

void quest_zone_read(throng_quest_zone *zone, const yaml_value *file, const char *variant,
                     const quest_tuning *tuning, quest_problems *problems)
{
    reader in = {.zone = zone, .problems = problems, .file = file};
    if (!read_heading(&in))
        return;
    choose_variant(&in, variant);
    read_rules(&in, tuning);
    read_version_1_order(&in);
    zone->hub_count = list_names(&in, HUBS);
    zone->region_count = list_names(&in, REGIONS);
    zone->mob_count = list_names(&in, MOBS);
    zone->quest_count = list_names(&in, QUESTS);
    zone->hubs = quest_zone_allocate(zone, zone->hub_count, sizeof *zone->hubs);
    zone->regions = quest_zone_allocate(zone, zone->region_count, sizeof *zone->regions);
    zone->mobs = quest_zone_allocate(zone, zone->mob_count, sizeof *zone->mobs);
    zone->quests = quest_zone_allocate(zone, zone->quest_count, sizeof *zone->quests);

    static void (*const read_entry[])(reader *, entry, uint32_t) = {read_hub, read_region, read_mob,
                                                                    read_quest};
    for (section kind = 0; kind < SECTION_COUNT; kind++) {
        check_changes(&in, kind);
        for (uint32_t index = 0; in.names[kind][index]; index++)
            read_entry[kind](&in, entry_at(&in, kind, index), index);
    }
}

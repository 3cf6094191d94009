/* Mistakes that take more than one line of a zone file to see. */
#include "base/suggest.h"
#include "content/quest/problems.h"

/* Order --------------------------------------------------------------------------------------- */

/* The shortest chain of `after` from a quest back to itself, as "a, b, a"; or NULL. Adds the quests
   on it to `in_cycle`. */
static char *find_cycle(const throng_quest_zone *zone, uint32_t first, uint32_t *in_cycle)
{
    uint32_t queue[THRONG_QUEST_MAX_QUESTS] = {first};
    uint32_t reached_from[THRONG_QUEST_MAX_QUESTS];
    uint32_t seen[QUEST_SET_WORDS] = {0};
    for (uint32_t taken = 0, count = 1; taken < count; taken++) {
        const zone_quest *quest = &zone->quests[queue[taken]];
        if (quest_set_has(quest->after, first)) {
            GString *chain = g_string_new(zone->quests[first].is.name);
            for (uint32_t link = queue[taken];; link = reached_from[link]) {
                g_string_prepend(g_string_prepend(chain, " after "), zone->quests[link].is.name);
                quest_set_add(in_cycle, link);
                if (link == first)
                    return g_string_free(chain, FALSE);
            }
        }
        for (uint32_t next = 0; next < zone->quest_count; next++) {
            if (!quest_set_has(quest->after, next) || quest_set_has(seen, next))
                continue;
            quest_set_add(seen, next);
            reached_from[next] = queue[taken];
            queue[count++] = next;
        }
    }
    return NULL;
}

/* Plays the zone through. A hub whose name was wrong counts as known: that error is enough. */
static void find_reachable(const throng_quest_zone *zone, uint32_t *hubs, uint32_t *quests)
{
    for (uint32_t hub = 0; hub < zone->hub_count; hub++) {
        if (zone->hubs[hub].known)
            quest_set_add(hubs, hub);
    }
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t index = 0; index < zone->quest_count; index++) {
            const zone_quest *quest = &zone->quests[index];
            bool offered = quest->is.hub == THRONG_QUEST_NONE || quest_set_has(hubs, quest->is.hub);
            if (!offered || quest_set_has(quests, index) || !quest_set_within(quest->after, quests))
                continue;
            quest_set_add(quests, index);
            if (quest->is.ends_at != THRONG_QUEST_NONE)
                quest_set_add(hubs, quest->is.ends_at);
            progress = true;
        }
    }
}

static void explain_unreachable(const throng_quest_zone *zone, const zone_quest *quest,
                                const uint32_t *hubs, const uint32_t *reachable,
                                quest_problems *problems)
{
    if (quest->is.hub != THRONG_QUEST_NONE && !quest_set_has(hubs, quest->is.hub)) {
        quest_error(problems, quest->line,
                    "nobody can reach '%s': no delivery that can be done leads to its hub '%s'; "
                    "add one, or give the hub 'known: true'",
                    quest->is.name, zone->hubs[quest->is.hub].is.name);
        return;
    }
    uint32_t blocker = 0;
    while (!quest_set_has(quest->after, blocker) || quest_set_has(reachable, blocker))
        blocker++;
    quest_error(problems, quest->after_line,
                "nobody can reach '%s': it comes after '%s', which nobody can reach",
                quest->is.name, zone->quests[blocker].is.name);
}

void quest_zone_check_order(const throng_quest_zone *zone, quest_problems *problems)
{
    uint32_t hubs[QUEST_SET_WORDS] = {0};
    uint32_t reachable[QUEST_SET_WORDS] = {0};
    uint32_t in_cycle[QUEST_SET_WORDS] = {0};
    find_reachable(zone, hubs, reachable);
    for (uint32_t index = 0; index < zone->quest_count; index++) {
        if (quest_set_has(reachable, index) || quest_set_has(in_cycle, index))
            continue;
        const zone_quest *quest = &zone->quests[index];
        g_autofree char *cycle = find_cycle(zone, index, in_cycle);
        if (cycle)
            quest_error(problems, quest->after_line, "the order is a cycle: %s; remove one 'after'",
                        cycle);
        else
            explain_unreachable(zone, quest, hubs, reachable, problems);
    }
}

/* Room ---------------------------------------------------------------------------------------- */

/* The least that a camp gets of a region, under any model. */
static uint32_t room_for_a_camp(const throng_quest_zone *zone, uint32_t region)
{
    uint32_t parts = MAX(quest_region_tenants(zone, region), zone->regions[region].split ? 2 : 1);
    return quest_region_capacity(zone, &zone->regions[region]) / parts;
}

static void check_region(const throng_quest_zone *zone, uint32_t index, quest_problems *problems)
{
    const zone_region *region = &zone->regions[index];
    uint32_t needed = 1;
    const zone_quest *neediest = NULL;
    for (const zone_quest *quest = zone->quests; quest < zone->quests + zone->quest_count;
         quest++) {
        if (quest->region == index && MAX(quest->is.count, quest->population) >= needed) {
            needed = MAX(quest->is.count, quest->population);
            neediest = quest;
        }
    }
    uint32_t room = room_for_a_camp(zone, index);
    const char *remedy = region->split ? "enlarge it, remove 'split', or raise 'density'"
                                       : "enlarge it, or raise 'density'";
    if (room < needed && neediest)
        quest_error(problems, region->line,
                    "region '%s' is too small: a camp there holds %u mobs, and '%s' on line %u has "
                    "a %s of %u; %s",
                    region->name, room, neediest->is.name, neediest->line,
                    needed == neediest->is.count ? "count" : "population", needed, remedy);
    else if (room < needed)
        quest_error(problems, region->line, "region '%s' is too small for one mob; %s",
                    region->name, remedy);

    bool linked = false;
    for (uint32_t hub = 0; hub < zone->hub_count; hub++)
        linked |= quest_set_has(zone->hubs[hub].regions, index);
    if (!linked && !neediest)
        quest_warning(problems, region->line,
                      "nothing uses region '%s'; list it in a hub's 'regions'", region->name);
}

void quest_zone_check_room(const throng_quest_zone *zone, quest_problems *problems)
{
    for (uint32_t index = 0; index < zone->region_count; index++) {
        if (zone->regions[index].line) /* It has an area. */
            check_region(zone, index, problems);
    }
}

/* Text ---------------------------------------------------------------------------------------- */

static bool has_words(const char *text, const char *words)
{
    for (const char *at = text; *words && (at = strcasestr(at, words)); at++) {
        if ((at == text || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[strlen(words)]))
            return true;
    }
    return false;
}

static void check_spelt_out(const yaml_value *text, const char *words, const char *slot,
                            quest_problems *problems)
{
    if (has_words(text->text, words))
        quest_warning(problems, text->line,
                      "the %s says '%s', which is wrong once the quest is re-bound; write {%s}",
                      text->key, words, slot);
}

void quest_check_text(const throng_quest_zone *zone, const zone_quest *quest,
                      const yaml_value *text, quest_problems *problems)
{
    if (!text)
        return;
    for (const char *at = text->text; (at = strchr(at, '{')); at++) {
        size_t length;
        int slot = quest_slot_at(at, &length);
        g_autofree char *name = length ? g_strndup(at + 1, length - 2) : NULL;
        if (name && slot < 0)
            quest_error(problems, text->line, "unknown slot '{%s}'; %s", name,
                        suggest(name, quest_slot_names).text);
        else if (slot >= 0 && slot <= QUEST_LAST_KILL_SLOT && !quest->is.count &&
                 quest->is.ends_at != THRONG_QUEST_NONE)
            quest_error(problems, text->line, "a delivery has no {%s}; remove it", name);
    }
    if (quest->mob != THRONG_QUEST_NONE) {
        check_spelt_out(text, zone->mobs[quest->mob].is.name, "mob", problems);
        check_spelt_out(text, zone->mobs[quest->mob].is.plural, "mobs", problems);
    }
    if (quest->region != THRONG_QUEST_NONE)
        check_spelt_out(text, zone->regions[quest->region].place, "place", problems);
}

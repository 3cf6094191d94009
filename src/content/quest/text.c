/* The slots in a quest's text. */
#include "content/quest/zone.h"

typedef enum slot { MOB, MOBS, COUNT, PLACE, DIRECTION, HUB } slot;

const char *const quest_slot_names[] = {"mob", "mobs", "count", "place", "direction", "hub", NULL};

int quest_slot_at(const char *text, size_t *length)
{
    size_t inside = *text == '{' ? strcspn(text + 1, "{}") : 0;
    *length = inside && text[inside + 1] == '}' ? inside + 2 : 0;
    for (int index = 0; *length && quest_slot_names[index]; index++) {
        if (strlen(quest_slot_names[index]) == inside &&
            g_ascii_strncasecmp(text + 1, quest_slot_names[index], inside) == 0)
            return index;
    }
    return -1;
}

/* As on a map file, y grows to the south. */
static const char *compass(throng_vec3 from, throng_vec3 to)
{
    static const char *const points[] = {"east", "south-east", "south", "south-west",
                                         "west", "north-west", "north", "north-east"};
    return points[(lround(throng_vec3_bearing(from, to) / (M_PI / 4)) + 8) % 8];
}

static void append_slot(GString *text, const throng_quest_zone *zone, const throng_quest_task *task,
                        slot which)
{
    const zone_quest *quest = &zone->quests[task->quest];
    const throng_quest_hub *hub = &zone->hubs[quest->is.hub].is;
    const char *place = zone->hubs[quest->is.ends_at].is.place;
    throng_vec3 goal = zone->hubs[quest->is.ends_at].is.at;
    throng_quest_mob mob = {.name = "", .plural = ""};
    if (quest->is.count) {
        /* A task from before the zone changed reads as the quest was written. */
        bool bound = task->layout == zone->layout && task->place < zone->site_count &&
                     task->mob < zone->mob_count;
        const zone_region *region = &zone->regions[quest->region];
        throng_quest_site site = bound ? zone->sites[task->place].is
                                       : (throng_quest_site){.place = region->place,
                                                             .min = region->min,
                                                             .max = region->max};
        mob = zone->mobs[bound ? task->mob : quest->mob].is;
        place = site.place;
        goal = throng_vec3_scale(throng_vec3_add(site.min, site.max), 0.5F);
    }
    char count[12];
    g_snprintf(count, sizeof count, "%u", quest->is.count);
    const char *const values[] = {
        [MOB] = quest->is.count == 1 ? mob.name : mob.plural,
        [MOBS] = mob.plural,
        [COUNT] = count,
        [PLACE] = place,
        [DIRECTION] = compass(hub->at, goal),
        [HUB] = hub->place,
    };
    g_string_append(text, values[which]);
}

static void capitalise(GString *text, size_t start)
{
    if (start == text->len)
        return;
    const char *first = text->str + start;
    gunichar capital = g_unichar_totitle(g_utf8_get_char(first));
    g_string_erase(text, start, g_utf8_next_char(first) - first);
    g_string_insert_unichar(text, start, capital);
}

void throng_quest_fill(const throng_quest_zone *zone, const throng_quest_task *task,
                       const char *pattern, char *text, size_t size)
{
    g_autoptr(GString) filled = g_string_new(NULL);
    while (*pattern && filled->len < size && task->quest < zone->quest_count) {
        size_t length;
        int which = quest_slot_at(pattern, &length);
        if (which < 0) {
            g_string_append_c(filled, *pattern++);
            continue;
        }
        size_t start = filled->len;
        append_slot(filled, zone, task, which);
        if (g_ascii_isupper(pattern[1]))
            capitalise(filled, start);
        pattern += length;
    }
    if (size == 0)
        return;
    const char *end;
    g_utf8_validate_len(filled->str, MIN(filled->len, size - 1), &end);
    g_strlcpy(text, filled->str, end - filled->str + 1);
}

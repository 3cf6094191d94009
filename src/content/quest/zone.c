/* Making a zone, and looking into one. */
#include "content/quest/zone.h"

#include "base/error.h"
#include "base/options.h"
#include "base/suggest.h"
#include "content/quest/problems.h"

void *quest_zone_allocate(throng_quest_zone *zone, size_t count, size_t size)
{
    if (zone->allocate)
        return zone->allocate(zone->context, MAX(count, 1) * size);
    void *memory = memory_new(count, size);
    g_ptr_array_add(zone->allocations, memory);
    return memory;
}

const char *quest_zone_print(throng_quest_zone *zone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t size = strlen(text) + 1;
    return memcpy(quest_zone_allocate(zone, size, 1), text, size);
}

uint32_t quest_hash_add(uint32_t hash, const char *text)
{
    for (size_t index = 0; index <= strlen(text); index++)
        hash = (hash ^ (uint8_t)text[index]) * 16777619;
    return hash;
}

uint32_t quest_key_of(const char *id)
{
    g_autofree char *lower = g_ascii_strdown(id, -1);
    uint32_t hash = quest_hash_add(QUEST_HASH_START, lower);
    return hash ? hash : 1;
}

static throng_quest_zone *new_zone(const throng_quest_zone_options *options)
{
    throng_quest_zone blank = {
        .allocate = options->allocate,
        .context = options->context,
        .allocations = options->allocate ? NULL : g_ptr_array_new_with_free_func(free),
    };
    return memcpy(quest_zone_allocate(&blank, 1, sizeof blank), &blank, sizeof blank);
}

static void choose_model(throng_quest_zone *zone, const char *name, quest_problems *problems)
{
    for (zone->model = 0; zone->model < MODEL_COUNT; zone->model++) {
        if (g_ascii_strcasecmp(name, quest_model_names[zone->model]) == 0)
            return;
    }
    quest_error(problems, 0, "the model is '%s'; %s", name, suggest(name, quest_model_names).text);
}

throng_quest_zone *quest_zone_create(const throng_quest_zone_options *options,
                                     const quest_tuning *tuning, throng_error *error)
{
    throng_quest_zone_options own;
    if (!options_copy(&own, sizeof own, options, error))
        return NULL;
    own.file = own.file ? own.file : "zone";
    throng_quest_zone *zone = new_zone(&own);
    quest_problems problems = {0};
    throng_error malformed;
    yaml_value *file = yaml_read_text("", own.text ? own.text : "", own.text_size, &malformed);
    if (file) {
        quest_zone_read(zone, file, own.variant, tuning, &problems);
        quest_zone_check_order(zone, &problems);
        if (!tuning || !tuning->cramped)
            quest_zone_check_room(zone, &problems);
        if (own.model)
            choose_model(zone, own.model, &problems);
    } else {
        quest_yaml_error(&problems, &malformed);
    }
    yaml_free(file);
    if (!quest_problems_deliver(&problems, &own, error)) {
        throng_quest_zone_destroy(zone);
        return NULL;
    }
    quest_zone_lay_out(zone);
    return zone;
}

throng_quest_zone *throng_quest_zone_create(const throng_quest_zone_options *options,
                                            throng_error *error)
{
    return quest_zone_create(options, NULL, error);
}

void throng_quest_zone_destroy(throng_quest_zone *zone)
{
    if (zone && zone->allocations)
        g_ptr_array_unref(zone->allocations);
}

const throng_quest_hub *throng_quest_hub_at(const throng_quest_zone *zone, uint32_t index)
{
    return index < zone->hub_count ? &zone->hubs[index].is : NULL;
}

const throng_quest_mob *throng_quest_mob_at(const throng_quest_zone *zone, uint32_t index)
{
    return index < zone->mob_count ? &zone->mobs[index].is : NULL;
}

const throng_quest_site *throng_quest_site_at(const throng_quest_zone *zone, uint32_t index)
{
    return index < zone->site_count ? &zone->sites[index].is : NULL;
}

const throng_quest *throng_quest_at(const throng_quest_zone *zone, uint32_t index)
{
    return index < zone->quest_count ? &zone->quests[index].is : NULL;
}

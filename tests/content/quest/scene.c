#include "scene.h"

throng_quest_zone *try_zone(const char *text, const char *model, throng_error *error)
{
    throng_quest_zone_options options = {sizeof options, .file = "zone.yaml", .text = text,
                                         .text_size = strlen(text), .model = model};
    return throng_quest_zone_create(&options, error);
}

throng_quest_zone *make_zone(const char *text, const char *model)
{
    throng_error error;
    throng_quest_zone *zone = try_zone(text, model, &error);
    if (!zone)
        fail_msg("%s", error.message);
    return zone;
}

/* Day and night. The sky has no position, so every shard and every player sees it. */
#include "realm.h"

static const double first_hour = 9;

void sky_start(throng_world *world)
{
    realm_sky *sky = realm_sky_spawn(world);
    realm_sky_set_hour(sky, first_hour);
    throng_set_name(world, sky->id, "sky");
    throng_timer_start(world, sky->id, "clock", 1, 1, realm_time_passes());
}

void on_time_passes(throng_world *world, const throng_event *event)
{
    const assets *loaded = throng_assets(world);
    double hours = first_hour + throng_time(world) / loaded->day_seconds * 24;
    realm_sky_set_hour(realm_sky_edit(world, event->to), fmod(hours, 24));
    leaderboard_refresh(world);
    land_make_atlas(world); /* A saved world may have none. */
}

/* Heroes see less far at night. 0 stands for the world's usual radius. */
float sky_view_radius(const throng_world *world)
{
    const realm_sky *sky = realm_sky_see(world, throng_find_name(world, "sky"));
    bool night = sky && (realm_sky_hour(sky) < 5 || realm_sky_hour(sky) > 21);
    return night ? 40 : 0;
}

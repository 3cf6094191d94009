/* What outlasts a director. Version 1 has no holds and no actions.

       state := u8 version, reservations, holds, actions, f64 horizon,
                (text region, blob quick forecaster)* */
#include "cluster/steering/state.h"

#include "base/error.h"

enum { STATE_VERSION = 2 };

void steering_save(const steering *self, buffer *out)
{
    put_u8(out, STATE_VERSION);
    reservations_save(self, out);
    holds_save(self, out);
    actions_save(self, out);
    put_f64(out, self->policy->startup_s);
    for (uint32_t index = 0; index < self->region_count; index++) {
        const throng_forecaster *forecaster = self->regions[index].players.forecaster;
        size_t size = 0;
        g_autofree void *bytes = forecaster ? throng_forecaster_save(forecaster, &size) : NULL;
        put_text(out, self->regions[index].name);
        put_blob(out, bytes, size);
    }
}

bool steering_load(steering *self, cursor in, throng_error *error)
{
    uint32_t version = take_u8(&in);
    if (version > STATE_VERSION)
        return error_set(error, THRONG_INVALID,
                         "the stored reservations are of version %u, and this release reads %d; "
                         "upgrade Throng",
                         version, STATE_VERSION);
    reservations_load(self, &in, version);
    if (version >= 2) {
        holds_load(self, &in);
        actions_load(self, &in);
    }
    /* What was learnt for another horizon is of no use. */
    for (bool fits = take_f64(&in) == self->policy->startup_s && self->policy->confidence > 0;
         fits && in.left;) {
        char name[MAX_REGION_BYTES + 1];
        take_text(&in, name, sizeof name);
        cursor bytes = take_blob(&in);
        uint32_t region = regions_find(self, name);
        if (region == MOST_REGIONS || !bytes.left)
            continue;
        throng_forecaster_destroy(self->regions[region].players.forecaster);
        self->regions[region].players.forecaster =
            throng_forecaster_load(bytes.at, bytes.left, NULL);
    }
    return true;
}

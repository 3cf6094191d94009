/* How far one steer takes a hero. The server and the bots' prediction both use this, and
   page/steps.ts says the same. */
#pragma once

#include <throng/geometry.h>

static inline throng_vec3 walking_stride(float x, float y, float tick_seconds)
{
    const float metres_a_second = 7;
    throng_vec3 heading = {x, y, 0};
    float length = fmaxf(1, throng_vec3_length(heading));
    return throng_vec3_scale(heading, metres_a_second * tick_seconds / length);
}

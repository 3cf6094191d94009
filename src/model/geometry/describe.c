#include "model/geometry/describe.h"

static json_t *describe_box(const throng_box *box)
{
    return json_pack("[ffffi]", box->min.x, box->min.y, box->max.x, box->max.y, (int)box->blocks);
}

json_t *geometry_to_json(const throng_geometry *geometry)
{
    json_t *boxes = json_array();
    const throng_box *box;
    for (uint32_t index = 0; (box = throng_geometry_box(geometry, index)); index++)
        json_array_append_new(boxes, describe_box(box));
    return json_pack("{so so}", "bounds", describe_box(throng_geometry_bounds(geometry)), "boxes",
                     boxes);
}

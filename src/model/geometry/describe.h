/* Static geometry seen from above, for the pages that draw it. */
#pragma once

#include <throng/geometry.h>

#include <jansson.h>

/* Its `bounds` and `boxes`, each as [least x, least y, greatest x, greatest y, blocks]. */
json_t *geometry_to_json(const throng_geometry *geometry);

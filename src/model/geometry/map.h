/* A map file: materials, boxes, and tiles drawn as text. docs/maps.md describes it. */
#pragma once

#include "base/yaml.h"
#include "model/geometry/boxes.h"

/* Adds the file's boxes to unfinished geometry. */
bool map_parse(const yaml_value *root, throng_geometry *geometry, throng_error *error);

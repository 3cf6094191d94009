/* An entity as JSON, with its hidden fields. docs/backend.md gives the form. */
#pragma once

#include "model/entities/entity.h"

#include <jansson.h>

json_t *entity_to_json(const throng_entity *entity);

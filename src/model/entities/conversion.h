/* An entity under a later schema. The result depends on nothing else, so a shard and all who follow
   it convert their own copies, and agree. */
#pragma once

#include "model/entities/entity.h"
#include "model/schema/payload.h"

/* A new entity of the carrier's schema, in no table. One whose type is gone keeps only its head. If
   that was meant, its shard destroys it, which tidies up its children, groups and name. */
throng_entity *entity_convert(const throng_entity *old, carrier *by);

/* What world.yaml says about hiding latency: `predict` and `rewind_ms`. */
#pragma once

#include "base/yaml.h"
#include "model/schema/schema.h"
#include "model/wire/packet.h"

typedef struct latency_settings {
    /* The input that clients predict. Each is a step, and a player gets one a tick. Or NULL. */
    const schema_type *step;
    /* What of its avatar a player is sent exactly. The first is the position. */
    const schema_field *fields[MAX_PREDICTED_WORDS];
    uint32_t field_count, words;

    uint32_t rewind_ms; /* How far back a query may look. */
} latency_settings;

struct loaded_game;

/* Needs the game's schema and avatar. Either value may be NULL. */
bool latency_settings_read(struct loaded_game *game, const yaml_value *predict,
                           const yaml_value *rewind_ms, throng_error *error);
/* For a welcome: its flags, and what those call for. */
uint8_t latency_settings_flags(const struct loaded_game *game);
void latency_settings_write(const struct loaded_game *game, buffer *out);

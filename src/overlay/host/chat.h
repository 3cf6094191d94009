/* What players say: as a message's payload, and as the last lines that one of them heard. */
#pragma once

#include "base/bytes.h"

#include <throng/overlay.h>

#include <jansson.h>

enum { CHAT_MAX_BYTES = 800, CHAT_LINES_KEPT = 100 };

typedef struct chat_log {
    json_t *lines;  /* Oldest first. */
    uint64_t heard; /* In all. */
} chat_log;

void chat_write(buffer *payload, const char *name, const char *text);
/* Ignores a message that is not chat. */
void chat_hear(chat_log *log, const throng_overlay_message *message);

/* An id as text, since JavaScript's numbers cannot hold one. */
json_t *chat_id_value(uint64_t id);
/* Other peers' bytes, mended where they are not UTF-8. */
json_t *chat_text_value(const char *text);

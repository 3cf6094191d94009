#include "overlay/host/chat.h"

#include <glib.h>

enum { CHAT_FORMAT = 1 };

void chat_write(buffer *payload, const char *name, const char *text)
{
    put_u8(payload, CHAT_FORMAT);
    put_text(payload, name);
    put_text(payload, text);
}

json_t *chat_id_value(uint64_t id)
{
    return json_sprintf("%016" G_GINT64_MODIFIER "x", id);
}

json_t *chat_text_value(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void chat_hear(chat_log *log, const throng_overlay_message *message)
{
    cursor in = cursor_over(message->payload, message->size);
    char name[THRONG_OVERLAY_MAX_NAME + 1];
    char text[CHAT_MAX_BYTES + 1];
    uint8_t format = take_u8(&in);
    take_text(&in, name, sizeof name);
    take_text(&in, text, sizeof text);
    if (in.failed || format != CHAT_FORMAT)
        return;
    json_array_append_new(log->lines,
                          json_pack("{sI so so so sb}", "number", (json_int_t)++log->heard, "id",
                                    chat_id_value(message->sender), "name", chat_text_value(name),
                                    "text", chat_text_value(text), "private", !message->broadcast));
    if (json_array_size(log->lines) > CHAT_LINES_KEPT)
        json_array_remove(log->lines, 0);
}

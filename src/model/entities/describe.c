#include "model/entities/describe.h"

#include "model/schema/json.h"

#include <glib.h>

json_t *entity_to_json(const throng_entity *entity)
{
    json_t *children = json_array();
    attachment_span listed = entity_attachments(entity, ATTACHED_CHILD);
    for (uint32_t index = 0; index < listed.count; index++)
        json_array_append_new(children, id_to_json(listed.items[index].key));
    const attachment *attached = entity_attachment(entity, ATTACHED_ACCOUNT, 0);
    g_autofree char *account = attached && attached->size
                                   ? g_utf8_make_valid((char *)attached->bytes, attached->size - 1)
                                   : NULL;
    return json_pack("{so ss ss* so* so so so so so}", "id", id_to_json(entity->id), "type",
                     entity->type->root.name, "account", account, "connected",
                     account ? json_boolean(entity->words[HEAD_MIRROR]) : NULL, "instance",
                     id_to_json(entity_wide(entity, HEAD_INSTANCE)), "owner",
                     id_to_json(entity_wide(entity, HEAD_OWNER)), "parent",
                     id_to_json(entity_wide(entity, HEAD_PARENT)), "children", children, "fields",
                     value_to_json(&entity->type->root, entity->words));
}

#include "cluster/tables/held.h"

#include <stdlib.h>

void held_changes_list(const post_records *records, uint64_t after, held_changes *changes)
{
    held_list held = {0};
    desk_list_held(records, after, &held);
    for (uint32_t index = 0; index < held.count; index++) {
        const held_message *each = &held.items[index];
        for (cursor rest = each->held.body; each->held.kind == MESSAGE_ROWS && rest.left;)
            *ARRAY_PUSH(*changes) = row_change_read(take_blob(&rest), each->serial);
    }
    free(held.items);
}

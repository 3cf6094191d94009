#include "cluster/post/desk_records.h"

#include <stdlib.h>

uint64_t desk_counter_read(const post_records *records, desk_counter which)
{
    return take_u64((cursor[]){records_get(records, RECORD_COUNTER, which)});
}

throng_id desk_find_avatar(const post_records *records, uint64_t account)
{
    return take_u64((cursor[]){records_get(records, RECORD_ACCOUNT, account)});
}

void desk_write_account(throng_id avatar, const char *account, buffer *out)
{
    put_u64(out, avatar);
    put_text(out, account);
}

uint64_t desk_read_held(const post_records *records, uint64_t key, message *held)
{
    cursor in = records_get(records, RECORD_HELD, key);
    uint64_t serial = take_u64(&in);
    return message_read(&in, held) ? serial : 0;
}

bool desk_find_departed(const post_records *records, uint64_t account, cursor *family)
{
    message departure;
    if (!desk_read_held(records, account, &departure))
        return false;
    take_blob(&departure.body);
    *family = departure.body;
    return true;
}

static int compare_serials(const void *first, const void *second)
{
    uint64_t a = ((const held_message *)first)->serial;
    uint64_t b = ((const held_message *)second)->serial;
    return (a > b) - (a < b);
}

void desk_list_held(const post_records *records, uint64_t after, held_list *list)
{
    uint32_t first = list->count;
    RECORDS_EACH (records, RECORD_HELD, key) {
        held_message each;
        each.serial = desk_read_held(records, key, &each.held);
        if (each.serial > after)
            *ARRAY_PUSH(*list) = each;
    }
    if (list->count > first)
        qsort(list->items + first, list->count - first, sizeof *list->items, compare_serials);
}

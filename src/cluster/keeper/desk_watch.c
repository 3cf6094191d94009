/* What the keeper knows of the desks between cuts: who is in the world, and what waits for a save.
 */
#include "cluster/keeper/state.h"

enum { TELL_AGAIN_US = 1000000 };

watched_desks *desk_watch_find(const throng_keeper *keeper, uint32_t shard)
{
    uint32_t index = shard == HOME_SHARD ? 0 : shard - keeper->plan.first_directory + 1;
    return index < keeper->desks.count && keeper->desks.items[index].shard == shard
               ? &keeper->desks.items[index]
               : NULL;
}

void desk_watch_follow(throng_keeper *keeper)
{
    while (keeper->desks.count <= keeper->plan.directories) {
        uint32_t index = keeper->desks.count;
        uint32_t shard = index ? keeper->plan.first_directory + index - 1 : HOME_SHARD;
        *ARRAY_PUSH(keeper->desks) = (watched_desks){
            .shard = shard, .records.ignored = ~(1U << RECORD_HELD | 1U << RECORD_COUNTER)};
        keeper->link->log->follow(keeper->link, shard);
    }
}

static void take_account(throng_keeper *keeper, watched_desks *desks, record_change change)
{
    throng_id avatar = take_u64(&change.bytes);
    if (!avatar) {
        id_map_remove(&desks->avatars, change.key);
        visitors_note_departure(keeper, change.key);
    } else if (!id_map_get(&desks->avatars, change.key)) {
        cursor account = take_blob(&change.bytes);
        id_map_put(&desks->avatars, change.key, GSIZE_TO_POINTER(avatar));
        g_ptr_array_add(keeper->arrivals,
                        g_strndup(account.left ? (const char *)account.at : "", account.left));
    }
}

void desk_watch_take(throng_keeper *keeper, const log_news *news)
{
    watched_desks *desks = desk_watch_find(keeper, news->stream);
    if (!desks)
        return;
    if (news->kind == NEWS_RESTART) {
        free(desks->avatars.entries);
        desks->avatars = (id_map){0};
        desks->is_caught_up = false;
    }
    desks->is_caught_up |= news->kind == NEWS_CAUGHT_UP;
    frame read;
    bool is_frame = news->kind == NEWS_FRAME && frame_read(log_cursor(news->bytes), &read);
    records_follow(&desks->records, news, is_frame ? &read : NULL);
    for (record_change each; is_frame && records_read_change(&read.records, &each);) {
        if (each.kind == RECORD_ACCOUNT)
            take_account(keeper, desks, each);
    }
}

bool desk_watch_is_caught_up(const throng_keeper *keeper)
{
    for (uint32_t index = 0; index < keeper->desks.count; index++) {
        if (!keeper->desks.items[index].is_caught_up)
            return false;
    }
    return keeper->desks.count > 0;
}

const post_records *desk_watch_records(const throng_keeper *keeper, throng_id desk)
{
    static const post_records none;
    const watched_desks *desks = desk_watch_find(keeper, layout_directory_of(&keeper->plan, desk));
    return desks ? &desks->records : &none;
}

void desk_watch_note_stored(throng_keeper *keeper, const saved_parts *parts)
{
    for (uint32_t index = 0; index < parts->count; index++) {
        watched_desks *desks = desk_watch_find(keeper, (uint32_t)parts->items[index].shard);
        if (desks)
            desks->stored = parts->items[index].serial;
    }
}

void desk_watch_tell(throng_keeper *keeper)
{
    uint64_t commits = keeper->status.commits;
    for (uint32_t index = 0; index < keeper->desks.count; index++) {
        watched_desks *desks = &keeper->desks.items[index];
        bool is_behind = desks->stored > desk_counter_read(&desks->records, DESK_STORED) ||
                         (!index && commits > desk_counter_read(&desks->records, DESK_COMMITS));
        if (!is_behind ||
            (desks->told == commits && keeper->now_us - desks->told_us < TELL_AGAIN_US))
            continue;
        desks->told = commits;
        desks->told_us = keeper->now_us;
        const uint64_t body[] = {desks->stored, keeper->saves, index ? 0 : commits};
        push_message(keeper->link, desks->shard, MESSAGE_STORED, 0, cursor_over(body, sizeof body));
    }
}

void desk_watch_release(throng_keeper *keeper)
{
    for (uint32_t index = 0; index < keeper->desks.count; index++) {
        records_release(&keeper->desks.items[index].records);
        free(keeper->desks.items[index].avatars.entries);
    }
    free(keeper->desks.items);
}

throng_id keeper_find_listed(const throng_keeper *keeper, uint64_t hash)
{
    if (hash % 2 == 0)
        return listing_find(looks_directory(keeper), hash);
    const watched_desks *desks =
        desk_watch_find(keeper, layout_directory_of(&keeper->plan, desk_for(hash)));
    return desks ? GPOINTER_TO_SIZE(id_map_get(&desks->avatars, hash)) : 0;
}

static int compare_hashes(const void *first, const void *second)
{
    uint32_t a;
    uint32_t b;
    memcpy(&a, first, sizeof a);
    memcpy(&b, second, sizeof b);
    return (a > b) - (a < b);
}

void keeper_list_online(const throng_keeper *keeper, buffer *hashes)
{
    uint32_t start = hashes->count;
    for (uint32_t index = 0; index < keeper->desks.count; index++) {
        const id_map *avatars = &keeper->desks.items[index].avatars;
        for (uint32_t slot = 0; slot < avatars->capacity; slot++) {
            if (avatars->entries[slot].key)
                put_u32(hashes, avatars->entries[slot].key >> 32);
        }
    }
    if (hashes->count > start)
        qsort(hashes->items + start, (hashes->count - start) / sizeof(uint32_t), sizeof(uint32_t),
              compare_hashes);
}

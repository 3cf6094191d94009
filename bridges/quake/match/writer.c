#include "quake/match/writer.h"

enum { KEYFRAME_INTERVAL = 100, MAP_EPOCH = 1 };

static const q3_scene *last_scene(const q3_match_writer *match)
{
    return &match->scenes[match->number % 2];
}

q3_scene *q3_match_next_scene(q3_match_writer *match)
{
    return &match->scenes[(match->number + 1) % 2];
}

/* The game sends chat to each player apart. A whisper between the only two
   players reaches everyone too, but has a bracket before the name. */
static bool is_public(const q3_match_writer *match)
{
    if (match->for_everyone)
        return true;
    for (int slot = 0; slot < Q3_SLOTS; slot++) {
        if (last_scene(match)->slots[slot].status == Q3_SLOT_PLAYING &&
            !(match->recipients >> slot & 1))
            return false;
    }
    return g_str_has_prefix(match->command, "chat \"") &&
           !g_str_has_prefix(match->command, "chat \"\x19[");
}

static void finish_command(q3_match_writer *match)
{
    if (match->command)
        q3_event_write(&match->events, is_public(match) ? Q3_EVENT_PUBLIC : Q3_EVENT_PRIVATE,
                       match->recipients, match->command);
    g_clear_pointer(&match->command, g_free);
    match->recipients = 0;
}

void q3_match_tell(q3_match_writer *match, int slot, const char *command)
{
    uint64_t recipients = slot < 0 ? UINT64_MAX : UINT64_C(1) << slot;
    if (!match->command || match->recipients & recipients || strcmp(match->command, command) != 0) {
        finish_command(match);
        match->command = g_strdup(command);
    }
    match->recipients |= recipients;
    match->for_everyone = slot < 0;
}

void q3_match_set_string(q3_match_writer *match, uint32_t index, const char *text)
{
    if (strcmp(match->strings[index] ? match->strings[index] : "", text) == 0)
        return;
    g_free(match->strings[index]);
    match->strings[index] = *text ? g_strdup(text) : NULL;
    finish_command(match);
    q3_event_write(&match->events, Q3_EVENT_STRING, index, text);
}

void q3_match_answer(q3_match_writer *match, q3_event_kind kind, uint64_t session, const char *text)
{
    finish_command(match);
    q3_event_write(&match->events, kind, session, text);
}

void q3_match_begin_level(q3_match_writer *match, buffer map)
{
    for (uint32_t index = 0; index < Q3_MATCH_STRINGS; index++)
        q3_match_set_string(match, index, "");
    free(match->map.items);
    match->map = map;
    match->is_new_level = true;
}

static void append_frame(q3_match_writer *match, uint32_t level, bool keyframe)
{
    log_entry entry = {Q3_MATCH_STREAM, match->epoch, match->number + 1,
                       .opens = match->must_open ? match->mark : 0};
    if (level != match->level && match->level)
        match->link->log->remove(match->link, match->level, MAP_EPOCH);
    /* On a cluster, the map can be lost by itself. */
    if (level == match->level && level && keyframe)
        match->link->log->peek(match->link, level);
    finish_command(match);
    for (uint32_t index = 0; keyframe && index < Q3_MATCH_STRINGS; index++) {
        if (match->strings[index])
            q3_event_write(&match->events, Q3_EVENT_STRING, index, match->strings[index]);
    }
    if (keyframe) {
        match->last_keyframe = entry.number;
        entry.keyframe = entry.number;
    }
    q3_frame frame = {match->epoch, level, keyframe,
                      cursor_over(match->events.items, match->events.count)};
    q3_frame_write(&entry.frame, &frame, last_scene(match), q3_match_next_scene(match));
    match->link->log->append(match->link, &entry);
    match->events.count = 0;
    match->must_open = false;
    match->level = level;
    match->number++;
}

void q3_match_claim(q3_match_writer *match, const q3_frame *last, uint64_t number)
{
    match->epoch = last->epoch + 1;
    match->level = last->level;
    match->number = number;
    append_frame(match, 0, true);
}

static void append_map(const q3_match_writer *match)
{
    log_entry entry = {match->level, MAP_EPOCH, .number = 1, .keyframe = 1, .opens = LOG_ANY_MARK};
    put_bytes(&entry.frame, match->map.items, match->map.count);
    match->link->log->append(match->link, &entry);
}

void q3_match_append(q3_match_writer *match)
{
    if (!match->is_new_level) {
        bool is_due = match->number + 1 >= match->last_keyframe + KEYFRAME_INTERVAL;
        append_frame(match, match->level, is_due || match->must_open);
        return;
    }
    /* At random, so that no mirror takes it for a level of an earlier game server's. */
    append_frame(match, g_random_int_range(HOME_SHARD + 1, INT32_MAX), true);
    append_map(match);
    match->is_new_level = false;
}

bool q3_match_take(q3_match_writer *match, const log_news *news)
{
    if (news->stream != Q3_MATCH_STREAM) {
        if (news->kind == NEWS_TAIL && !news->number && news->stream == match->level &&
            !match->is_new_level)
            append_map(match);
        return true;
    }
    if (news->kind == NEWS_ACCEPTED)
        match->answered = MAX(match->answered, news->number);
    if (news->kind == NEWS_VOID && news->number != match->mark) {
        match->mark = news->number;
        match->must_open = true;
        match->answered = match->number;
    }
    return news->kind != NEWS_FENCED;
}

void q3_match_release(q3_match_writer *match)
{
    for (uint32_t index = 0; index < Q3_MATCH_STRINGS; index++)
        g_free(match->strings[index]);
    free(match->map.items);
    free(match->events.items);
    g_free(match->command);
}

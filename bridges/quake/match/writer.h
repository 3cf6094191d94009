/* Appends a match to the log: its frames, a keyframe now and then, and each level's map. */
#pragma once

#include "cluster/log/log.h"
#include "quake/match/frame.h"

typedef struct q3_match_writer {
    log_link *link; /* Set this, and leave the rest zero. */
    uint64_t epoch;
    uint64_t number; /* Of the last frame appended. */
    uint32_t level;  /* That frame's. */
    uint64_t last_keyframe;
    uint64_t answered; /* Frames up to this one no longer wait for the log. */
    uint64_t mark;     /* Of the last time that the stream was void. */
    bool must_open;
    buffer map;
    bool is_new_level; /* The next frame begins it. */

    char *strings[Q3_MATCH_STRINGS];
    buffer events;
    /* The last command waits here, since the game sends the same one to each player in turn. */
    char *command;
    uint64_t recipients;
    bool for_everyone;

    q3_scene scenes[2];
} q3_match_writer;

/* Takes the stream over, with a frame that has no level. `last` is the stream's last frame, and
   `number` is its number. If the stream is void, first give that news to q3_match_take. */
void q3_match_claim(q3_match_writer *match, const q3_frame *last, uint64_t number);
/* Takes any news, and writes again what the log has lost. False if another has taken over. */
bool q3_match_take(q3_match_writer *match, const log_news *news);
/* The next frame begins a new level. Takes `map`, which q3_map_extract wrote. */
void q3_match_begin_level(q3_match_writer *match, buffer map);
void q3_match_release(q3_match_writer *match);

void q3_match_set_string(q3_match_writer *match, uint32_t index, const char *text);
/* `slot` is -1 for everyone, spectators too. */
void q3_match_tell(q3_match_writer *match, int slot, const char *command);
void q3_match_answer(q3_match_writer *match, q3_event_kind kind, uint64_t session,
                     const char *text);

/* Fill in the outline, every slot and the things that are present, and then append. */
q3_scene *q3_match_next_scene(q3_match_writer *match);
void q3_match_append(q3_match_writer *match);

/* Which squares of a zone's frames a follower reads: those that meet a rectangle, as a neighbour
   does, or those that are wanted one by one, as a mirror does. */
#pragma once

#include "cluster/log/follower.h"

bool window_has_square(const follower *reader, const followed_stream *stream, frame_square square);
bool window_excludes(const follower *reader, const followed_stream *stream,
                     const throng_entity *entity);
/* Wants the entity's square if it is the avatar of one of the mirror's players. */
void window_keep_if_own(follower *reader, const throng_entity *entity);
/* Lets go of the squares that are no longer wanted, and of what is in them. */
void window_trim(follower *reader);

/* Telling a peer of those that it should know. Two rules are enough:

   - If it takes us for a neighbour, it must know our neighbours on either side of it. Once the two
     ends of every edge agree on the triangles beside it, the whole is the Delaunay triangulation.
   - It must know those of our neighbours that are within its reach. Everyone in a disc has a
     neighbour nearer the centre, so this finds them all. */
#pragma once

#include "overlay/beat.h"

/* Answers a beat that wants ours, if its sender lacks anyone. */
void introductions_send(throng_overlay *peer, const card *to, const beat *heard);

/* The adaptive Huffman code (Faller, Gallager and Knuth) in which a client sends `connect`.

     packed := u16 length, high byte first; then each byte's code, low bit first

   A byte that is new is sent as the escape code and then its own bits, high bit first. */
#pragma once

#include "base/bytes.h"

void q3_adaptive_pack(buffer *out, const char *text);

/* False if it is cut short, or would not fit `capacity` bytes with its terminator. */
bool q3_adaptive_unpack(cursor packed, char *text, size_t capacity);

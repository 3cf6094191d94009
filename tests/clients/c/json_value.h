/* Between a client's values and the JSON of vectors.json, where 64-bit numbers are decimal strings,
   bytes are hex, and a map is a list of keys and values. */
#pragma once

#include <throng/client.h>

#include <jansson.h>

/* Fails the test unless the value has all that `wanted` lists. */
void assert_value_matches(throng_value value, const char *path, json_t *wanted);
/* False if it does not fit. */
bool value_fill(throng_value value, const char *path, json_t *content);

/* `bytes` must have room. Returns their number. */
size_t bytes_from_hex(const char *hex, uint8_t *bytes);
void assert_bytes_match(const uint8_t *bytes, size_t size, json_t *hex);

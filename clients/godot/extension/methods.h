/* The methods of ThrongCore, which is throng/client.h as a class of Godot's. */
#pragma once

#include "variant.h"

#include <throng/client.h>

typedef struct core {
    throng_client *client;
    throng_error error; /* Of the last call that failed, until it is taken. */
} core;

enum { MOST_ARGUMENTS = 4 };

typedef struct argument {
    const variant *whole;
    const char *text;
    uint64_t bits;
    double number;
    throng_vec3 vector;
} argument;

typedef struct method {
    const char *name;
    /* A letter for each: i int, f float, s String, v Vector3, b PackedByteArray,
       l PackedInt64Array, or * for anything. */
    const char *parameters;
    variant_type result; /* VARIANT_NIL if it varies. */
    variant (*run)(core *self, const argument *given);
} method;

/* The last has no name. */
extern const method core_methods[];

/* What every Throng header shares: the export marker and errors. */
#ifndef THRONG_BASE_H
#define THRONG_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define THRONG_API extern "C" __attribute__((visibility("default")))
#else
#define THRONG_API extern __attribute__((visibility("default")))
#endif

enum {
    THRONG_INVALID = 1,   /* A wrong call or bad input; the message gives the remedy. */
    THRONG_NO_MEMORY = 2, /* An allocation failed, or would have. */
    THRONG_FAILED = 3,    /* The system or a peer let us down. */
};

/* Caller-owned. Written only on failure. Wherever a function takes one, NULL is allowed. */
typedef struct throng_error {
    int32_t code;      /* For programs. */
    char message[508]; /* For people. */
} throng_error;

#endif

/* What every Throng header shares: the export marker and errors. */
#ifndef THRONG_BASE_H
#define THRONG_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define THRONG_EXPORT __attribute__((visibility("default")))
#elif defined(THRONG_BUILDING_DLL)
#define THRONG_EXPORT __declspec(dllexport)
#else
#define THRONG_EXPORT
#endif

#ifdef __cplusplus
#define THRONG_API extern "C" THRONG_EXPORT
#else
#define THRONG_API extern THRONG_EXPORT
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

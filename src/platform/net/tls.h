/* A server's certificate. */
#pragma once

#include <throng/base.h>

/* PEM files. Both are NULL for plain HTTP. */
typedef struct tls_files {
    char *cert, *key;
} tls_files;

/* OpenSSL's context for a server, or NULL. */
struct ssl_ctx_st *tls_open(const tls_files *files, throng_error *error);
/* Says what is wrong with them, if anything is. */
bool tls_check(const tls_files *files, throng_error *error);

/* The first certificate's public key, as curl pins one. NULL if it cannot be read. */
char *tls_pin(const char *cert);

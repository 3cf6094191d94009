/* Certificates, and OpenSSL's contexts for them. */
#pragma once

#include <throng/base.h>

/* PEM files. Both are NULL for plain HTTP. */
typedef struct tls_files {
    char *cert, *key;
} tls_files;

/* OpenSSL's context for a server, or NULL. */
struct ssl_ctx_st *tls_open(const tls_files *files, throng_error *error);
/* The same for a client that trusts the file `ca`, or with NULL the system's authorities. */
struct ssl_ctx_st *tls_open_client(const char *ca, const tls_files *own, throng_error *error);
/* Says what is wrong with a server's files, if anything is. */
bool tls_check(const tls_files *files, throng_error *error);

/* The first certificate's public key, as curl pins one. NULL if it cannot be read. */
char *tls_pin(const char *cert);

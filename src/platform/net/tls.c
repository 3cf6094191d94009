#include "platform/net/tls.h"

#include "base/error.h"

#include <glib.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

static SSL_CTX *new_context(const SSL_METHOD *method)
{
    SSL_CTX *context = SSL_CTX_new(method);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* So that it asks for none. */
    return context;
}

/* Frees the context, and returns NULL. */
static SSL_CTX *refuse(SSL_CTX *context, const char *file, const char *remedy, throng_error *error)
{
    unsigned long cause = ERR_peek_error();
    SSL_CTX_free(context);
    ERR_clear_error();
    error_set(error, THRONG_INVALID, "%s: %s; give %s", file,
              ERR_SYSTEM_ERROR(cause) ? g_strerror(ERR_GET_REASON(cause))
                                      : ERR_reason_error_string(cause),
              remedy);
    return NULL;
}

static bool use_key(SSL_CTX *context, const char *file)
{
    return SSL_CTX_use_PrivateKey_file(context, file, SSL_FILETYPE_PEM) == 1 &&
           SSL_CTX_check_private_key(context) == 1;
}

SSL_CTX *tls_open(const tls_files *files, throng_error *error)
{
    SSL_CTX *context = new_context(TLS_server_method());
    if (SSL_CTX_use_certificate_chain_file(context, files->cert) != 1)
        return refuse(context, files->cert, "--cert a certificate chain in PEM", error);
    if (!use_key(context, files->key))
        return refuse(context, files->key,
                      "--key that certificate's key, in PEM and with no password", error);
    return context;
}

SSL_CTX *tls_open_client(const char *ca, const tls_files *own, throng_error *error)
{
    SSL_CTX *context = new_context(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (!ca)
        SSL_CTX_set_default_verify_paths(context);
    else if (SSL_CTX_load_verify_file(context, ca) != 1)
        return refuse(context, ca, "the authority's certificate in PEM", error);
    if (own->cert && SSL_CTX_use_certificate_chain_file(context, own->cert) != 1)
        return refuse(context, own->cert, "a certificate chain in PEM", error);
    if (own->cert && !use_key(context, own->key))
        return refuse(context, own->key, "that certificate's key, in PEM and with no password",
                      error);
    return context;
}

bool tls_check(const tls_files *files, throng_error *error)
{
    if (!files->cert || !files->key)
        return files->cert == files->key ||
               error_set(error, THRONG_INVALID, "give both --cert and --key, or neither");
    SSL_CTX *context = tls_open(files, error);
    bool ok = context != NULL;
    SSL_CTX_free(context);
    return ok;
}

char *tls_pin(const char *cert)
{
    BIO *file = BIO_new_file(cert, "r");
    X509 *first = file ? PEM_read_bio_X509(file, NULL, NULL, NULL) : NULL;
    uint8_t *key = NULL;
    int size = first ? i2d_X509_PUBKEY(X509_get_X509_PUBKEY(first), &key) : 0;
    uint8_t hash[SHA256_DIGEST_LENGTH];
    g_autofree char *base64 =
        size > 0 ? g_base64_encode(SHA256(key, size, hash), sizeof hash) : NULL;
    OPENSSL_free(key);
    X509_free(first);
    BIO_free(file);
    ERR_clear_error();
    return base64 ? g_strconcat("sha256//", base64, NULL) : NULL;
}

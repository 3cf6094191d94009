/* An IP address and port. */
#pragma once

#include <throng/base.h>

/* Windows' own headers would take such words as `near` and `far` for macros. */
#ifdef _WIN32
struct sockaddr_storage;
typedef int socklen_t;
#else
#include <sys/socket.h>
#endif

/* Has no padding, so that it can be compared and hashed as bytes. */
typedef struct address {
    uint8_t bytes[16]; /* In network order; IPv4 uses the first four. */
    uint16_t port;
    uint16_t version; /* 4 or 6 */
} address;

/* A region is a place that players can ping, such as a data centre. */
enum { MAX_REGION_BYTES = 31 };
#define DEFAULT_REGION "local"

/* How players reach a server, where that differs from what it is bound to. */
typedef struct public_face {
    char host[256];     /* Empty if it does not. */
    address udp;        /* That host, with no port. */
    uint16_t http_port; /* 0 for the one that it is bound to. */
    bool secure;
} public_face;

typedef struct address_text {
    char text[56];
} address_text;

/* Reads "127.0.0.1:7777", "[::1]:7777" or "localhost:7777". */
bool address_parse(const char *text, address *result, throng_error *error);
address_text address_format(const address *place);
bool address_equal(const address *first, const address *second);

/* True for 0.0.0.0 and [::], which a server can bind but nobody can be sent to. */
bool address_is_wildcard(const address *place);
bool address_is_loopback(const address *place);

socklen_t address_to_socket(const address *place, struct sockaddr_storage *result);
address address_from_socket(const struct sockaddr_storage *socket_address);

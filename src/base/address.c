#include "base/address.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#endif

static bool parse_host(const char *text, int length, address *result)
{
    bool bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    char host[64];
    snprintf(host, sizeof host, "%.*s", length - 2 * bracketed, text + bracketed);
    result->version = bracketed ? 6 : 4;
    const char *numeric = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    return inet_pton(bracketed ? AF_INET6 : AF_INET, numeric, result->bytes) == 1;
}

bool address_parse(const char *text, address *result, throng_error *error)
{
    *result = (address){0};
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : -1;
    if (port < 0 || port > 65535 || end == colon + 1 || *end ||
        !parse_host(text, (int)(colon - text), result))
        return error_set(error, THRONG_INVALID,
                         "'%s' is not an address and port; write one like 127.0.0.1:7777 or "
                         "[::1]:7777",
                         text);
    result->port = (uint16_t)port;
    return true;
}

address_text address_format(const address *place)
{
    char host[INET6_ADDRSTRLEN] = "";
    bool six = place->version == 6;
    inet_ntop(six ? AF_INET6 : AF_INET, place->bytes, host, sizeof host);
    address_text result;
    snprintf(result.text, sizeof result.text, six ? "[%s]:%u" : "%s:%u", host, place->port);
    return result;
}

bool address_equal(const address *first, const address *second)
{
    return memcmp(first, second, sizeof *first) == 0;
}

bool address_is_wildcard(const address *place)
{
    static const uint8_t zeroes[sizeof place->bytes];
    return memcmp(place->bytes, zeroes, sizeof zeroes) == 0;
}

bool address_is_loopback(const address *place)
{
    return place->version == 4 ? place->bytes[0] == 127
                               : memcmp(place->bytes, (uint8_t[16]){[15] = 1}, 16) == 0;
}

socklen_t address_to_socket(const address *place, struct sockaddr_storage *result)
{
    if (place->version == 6) {
        struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(place->port)};
        memcpy(&six.sin6_addr, place->bytes, 16);
        memcpy(result, &six, sizeof six);
        return sizeof six;
    }
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(place->port)};
    memcpy(&four.sin_addr, place->bytes, 4);
    memcpy(result, &four, sizeof four);
    return sizeof four;
}

address address_from_socket(const struct sockaddr_storage *socket_address)
{
    address result = {.version = socket_address->ss_family == AF_INET6 ? 6 : 4};
    if (result.version == 6) {
        struct sockaddr_in6 six;
        memcpy(&six, socket_address, sizeof six);
        memcpy(result.bytes, &six.sin6_addr, 16);
        result.port = ntohs(six.sin6_port);
    } else {
        struct sockaddr_in four;
        memcpy(&four, socket_address, sizeof four);
        memcpy(result.bytes, &four.sin_addr, 4);
        result.port = ntohs(four.sin_port);
    }
    return result;
}

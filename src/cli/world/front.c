#include "cli/world/front.h"

#include "base/error.h"

#include <netdb.h>

/* A connect token holds an address and not a name. */
static bool resolve(public_face *face, int family, throng_error *error)
{
    struct addrinfo *found;
    int status = getaddrinfo(face->host, NULL, &(struct addrinfo){.ai_family = family}, &found);
    if (status)
        return error_set(error, THRONG_INVALID, "--advertise: %s has no IPv%d address: %s",
                         face->host, family == AF_INET ? 4 : 6, gai_strerror(status));
    struct sockaddr_storage place = {0};
    memcpy(&place, found->ai_addr, found->ai_addrlen);
    face->udp = address_from_socket(&place);
    freeaddrinfo(found);
    return true;
}

static bool read_advertised(const char *given, host_options *options, throng_error *error)
{
    bool is_url = strstr(given, "://");
    bool is_bare_six = !is_url && strchr(given, ':') && g_hostname_is_ip_address(given);
    g_autofree char *url = is_url
                               ? g_strdup(given)
                               : g_strdup_printf(is_bare_six ? "http://[%s]" : "http://%s", given);
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    public_face *face = &options->advertised;
    if (!parts || !g_str_has_prefix(g_uri_get_scheme(parts), "http") || !*g_uri_get_host(parts) ||
        strlen(g_uri_get_path(parts)) > 1 ||
        g_strlcpy(face->host, g_uri_get_host(parts), sizeof face->host) >= sizeof face->host)
        return error_set(error, THRONG_INVALID,
                         "--advertise is '%s'; write one like play.example.com, 203.0.113.7 or "
                         "https://play.example.com",
                         given);
    if (is_url)
        face->secure = strcmp(g_uri_get_scheme(parts), "https") == 0;
    int port = g_uri_get_port(parts);
    face->http_port = port > 0 ? port : !is_url ? 0 : face->secure ? 443 : 80;
    return resolve(face, options->udp.version == 6 ? AF_INET6 : AF_INET, error);
}

bool front_flags_read(const front_flags *flags, host_options *options, throng_error *error)
{
    options->tls = flags->tls;
    options->advertised.secure = flags->tls.cert;
    if (flags->tls.cert)
        g_setenv("THRONG_CERT", flags->tls.cert, TRUE); /* It asks its own routes too. */
    return tls_check(&flags->tls, error) &&
           (!flags->advertise || read_advertised(flags->advertise, options, error));
}

void front_flags_release(front_flags *flags)
{
    g_free(flags->tls.cert);
    g_free(flags->tls.key);
    g_free(flags->advertise);
}

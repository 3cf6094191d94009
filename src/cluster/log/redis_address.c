#include "cluster/log/redis_address.h"

#include "base/error.h"

#include <glib.h>

enum { USUAL_PORT = 6379 };

static bool copy_text(char *to, size_t room, const char *text, const char *what,
                      throng_error *error)
{
    return g_strlcpy(to, text ? text : "", room) < room ||
           error_set(error, THRONG_INVALID, "--log: the %s is over %zu bytes", what, room - 1);
}

static bool read_members(const char *list, redis_address *result, throng_error *error)
{
    g_auto(GStrv) places = g_strsplit(list, ",", -1);
    for (char **place = places; *place; place++) {
        g_autofree char *url = g_strconcat("redis://", g_strstrip(*place), NULL);
        g_autofree char *host = NULL;
        int port;
        if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) || !*host ||
            result->member_count == REDIS_MOST_MEMBERS)
            return error_set(error, THRONG_INVALID,
                             "--log: write members=HOST:PORT,HOST:PORT, with at most %d",
                             REDIS_MOST_MEMBERS);
        redis_member *member = &result->members[result->member_count++];
        member->port = port > 0 ? port : USUAL_PORT;
        if (!copy_text(member->host, sizeof member->host, host, "host", error))
            return false;
    }
    return true;
}

static bool read_parameter(const char *name, const char *value, redis_address *result,
                           throng_error *error)
{
    if (g_ascii_strcasecmp(name, "members") == 0)
        return read_members(value, result, error);
    char *file = g_ascii_strcasecmp(name, "ca") == 0     ? result->ca
                 : g_ascii_strcasecmp(name, "cert") == 0 ? result->cert
                 : g_ascii_strcasecmp(name, "key") == 0  ? result->key
                                                         : NULL;
    if (!file)
        return error_set(error, THRONG_INVALID,
                         "--log has no parameter \"%s\"; there are ca, cert, key and members",
                         name);
    if (!result->is_secure)
        return error_set(error, THRONG_INVALID, "--log: %s is for TLS; begin with rediss://", name);
    g_autofree char *path = g_canonicalize_filename(value, NULL);
    return copy_text(file, sizeof result->ca, path, name, error);
}

static bool read_parameters(const char *query, redis_address *result, throng_error *error)
{
    GUriParamsIter parameters;
    g_uri_params_iter_init(&parameters, query ? query : "", -1, "&", G_URI_PARAMS_NONE);
    for (;;) {
        g_autoptr(GError) fault = NULL;
        g_autofree char *name = NULL;
        g_autofree char *value = NULL;
        if (!g_uri_params_iter_next(&parameters, &name, &value, &fault))
            return !fault || error_set(error, THRONG_INVALID,
                                       "--log: write its parameters as ?NAME=VALUE&NAME=VALUE");
        if (!read_parameter(name, value, result, error))
            return false;
    }
}

bool redis_address_parse(const char *url, redis_address *result, throng_error *error)
{
    g_autoptr(GUri) uri =
        g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    const char *path = uri ? g_uri_get_path(uri) : "";
    bool is_secure = strcmp(scheme, "rediss") == 0;
    guint64 database = 0;
    if ((!is_secure && strcmp(scheme, "redis") != 0) || !g_uri_get_host(uri) ||
        !*g_uri_get_host(uri) ||
        (strlen(path) > 1 && !g_ascii_string_to_unsigned(path + 1, 10, 0, 9999, &database, NULL)))
        return error_set(error, THRONG_INVALID,
                         "--log is not a Redis URL; write "
                         "redis://[:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS");
    *result = (redis_address){.port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : USUAL_PORT,
                              .database = (int)database,
                              .is_secure = is_secure};
    const char *user = g_uri_get_user(uri);
    if (!copy_text(result->host, sizeof result->host, g_uri_get_host(uri), "host", error) ||
        !copy_text(result->user, sizeof result->user, user && *user ? user : "default", "user",
                   error) ||
        !copy_text(result->password, sizeof result->password, g_uri_get_password(uri), "password",
                   error) ||
        !read_parameters(g_uri_get_query(uri), result, error))
        return false;
    return !*result->cert == !*result->key ||
           error_set(error, THRONG_INVALID, "--log: give both cert and key, or neither");
}

static void add_place(GString *url, const char *host, int port)
{
    g_string_append_printf(url, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
}

static void add_parameter(GString *url, const char *name, const char *value)
{
    g_string_append_printf(url, "%c%s=", strchr(url->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(url, value, "/", FALSE);
}

char *redis_address_format(const redis_address *address)
{
    GString *url = g_string_new(address->is_secure ? "rediss://" : "redis://");
    bool is_named = strcmp(address->user, "default") != 0;
    if (is_named || *address->password) {
        g_string_append_uri_escaped(url, is_named ? address->user : "", NULL, FALSE);
        g_string_append_c(url, ':');
        g_string_append_uri_escaped(url, address->password, NULL, FALSE);
        g_string_append_c(url, '@');
    }
    add_place(url, address->host, address->port);
    if (address->database)
        g_string_append_printf(url, "/%d", address->database);
    if (*address->ca)
        add_parameter(url, "ca", address->ca);
    if (*address->cert) {
        add_parameter(url, "cert", address->cert);
        add_parameter(url, "key", address->key);
    }
    for (int index = 0; index < address->member_count; index++) {
        if (index)
            g_string_append_c(url, ',');
        else
            add_parameter(url, "members", "");
        add_place(url, address->members[index].host, address->members[index].port);
    }
    return g_string_free(url, FALSE);
}

/* Takes each HTTP request to its handler. A service is a table of routes, mounted under a prefix.
   The router finds the route, checks who calls, and reads the body, so handlers do none of that. */
#pragma once

#include "platform/net/http.h"

enum { ROUTER_MOST_SERVICES = 32, KEY_DIGEST_BYTES = 32, MAX_KEY_NAME_BYTES = 64 };

typedef enum http_access {
    ACCESS_ADMIN,        /* "Authorization: Bearer KEY". A route that says nothing is closed. */
    ACCESS_ADMIN_IN_URL, /* That, or "?key=KEY", for callers that cannot set a header. */
    ACCESS_PLAYER,       /* The admin key, or a token that the service's `identify` knows. */
    ACCESS_OWN_PAGE,     /* For a server with no key: see http_is_from_own_page. */
    ACCESS_ANYONE,
} http_access;

/* Each may do all that those before it may. */
typedef enum key_role { KEY_NONE, KEY_READ, KEY_SUPPORT, KEY_OPERATE, KEY_ADMIN } key_role;
/* By role; ends with NULL. */
extern const char *const key_role_names[];

typedef struct key_holder {
    key_role role;
    char name[MAX_KEY_NAME_BYTES + 1];
} key_holder;

typedef struct http_route http_route;

/* Valid until the handler returns. */
typedef struct http_call {
    const http_request *request;
    const http_route *route;
    void *context; /* The service's. */
    /* An object: the JSON body or, with no body, the query's parameters that are not empty. */
    json_t *body;
    const char *argument; /* What stood for the braces in the route's path, decoded; or "". */
    bool is_admin;
    const char *player; /* From `identify`; or NULL. */
    key_holder holder;
} http_call;

/* The keys that a route's body may have: ROUTE_KEYS("account", "reason"). */
#define ROUTE_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct http_route {
    const char *method;
    /* After the prefix. It may have one argument: "/attempts/{id}/hint" takes one segment, and
       "/files/{path...}" all that are left. Segments are decoded after the path is split, and
       "." and ".." mean nothing special. */
    const char *path;
    http_access access;
    http_response (*handle)(const http_call *call);
    const void *data;        /* For a handler that serves several routes. */
    const char *const *keys; /* Ends with NULL. Any other is refused. NULL allows all. */
    bool cross_origin;       /* Pages from anywhere may call it. */
    /* With no handler, the answer is this text, and its type follows from the name's ending. */
    const char *file_name, *file_text;
    /* The least that ACCESS_ADMIN takes. Left out, it is KEY_READ for a GET, else KEY_OPERATE. */
    key_role role;
};

/* A route to text that is built into the program. */
#define ROUTE_FILE(path, access, name, text)                                                       \
    {                                                                                              \
        "GET", path, access, .file_name = (name), .file_text = (text)                              \
    }

typedef struct http_service {
    const char *prefix;       /* Such as "/v1/puzzles"; or NULL. */
    const http_route *routes; /* Ends with {0}. */
    void *context;
    /* The player whom a bearer token stands for, to release with g_free; or NULL. May be NULL. */
    char *(*identify)(void *context, const char *token);
    /* Called before each handler, once the caller is let in. False, with the answer, keeps the
       handler from running. May be NULL. */
    bool (*admit)(const http_call *call, http_response *refusal);
    /* Called after each handler. May be NULL. */
    void (*conclude)(const http_call *call, const http_response *response);
} http_service;

/* All zeroes has no routes, and nobody is its admin. It needs no releasing. */
typedef struct http_router {
    /* A digest lets a server check a key that it does not hold. People choose keys that can be
       guessed, so a digest that others may see needs a secret, without which no guess can be tried.
     */
    uint8_t admin_digest[KEY_DIGEST_BYTES], digest_secret[KEY_DIGEST_BYTES];
    const char *reference; /* The path of its OpenAPI document; or NULL. */
    http_service services[ROUTER_MOST_SERVICES];
    uint32_t service_count;
    /* Fills in who holds a key other than the admin's, if anybody does. False if it cannot tell
       just now. May be NULL. */
    bool (*find_key)(void *keys, const char *key, key_holder *holder);
    void *keys;
} http_router;

void router_digest_key(const http_router *router, const char *key, uint8_t *digest);
/* Sets `admin_digest`, under the secret. An empty key lets nobody in. */
void router_set_admin_key(http_router *router, const char *key);

/* The first path that fits a request decides, in the order of mounting. If no route of that path
   has the request's method, the answer is 405. */
void router_mount(http_router *router, http_service service);

/* For http_handlers. */
http_response router_respond(void *mounted, const http_request *request);

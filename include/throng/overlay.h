/* A world without servers. Each peer has a place in a square world, keeps in touch with the peers
   around it, and reaches the rest in a few hops. docs/overlay.md describes the protocol.

   A peer does no I/O and reads no clock. Its host passes in datagrams and the time, and sends the
   datagrams that come out. Times are milliseconds on any clock that never runs backwards. */
#ifndef THRONG_OVERLAY_H
#define THRONG_OVERLAY_H

#include <throng/base.h>

enum {
    THRONG_OVERLAY_KEY_BYTES = 32,
    THRONG_OVERLAY_MAX_NAME = 31,       /* Bytes, without the closing zero. */
    THRONG_OVERLAY_MAX_PAYLOAD = 1024,  /* Of a message. */
    THRONG_OVERLAY_MAX_DATAGRAM = 1200, /* No peer sends a larger one. */
};

/* Opaque. Use from one thread at a time. */
typedef struct throng_overlay throng_overlay;

typedef struct throng_overlay_address {
    uint8_t ip[16]; /* IPv6, in network order. IPv4 is written ::ffff:a.b.c.d. */
    uint16_t port;
} throng_overlay_address;

/* What another peer, or this one, routed or broadcast. Valid during the callback. */
typedef struct throng_overlay_message {
    uint64_t sender;
    double x, y; /* Where the sender stood. */
    const uint8_t *payload;
    uint32_t size;
    uint32_t hops;
    bool broadcast;
} throng_overlay_message;

typedef struct throng_overlay_options {
    uint32_t size;      /* sizeof(throng_overlay_options) */
    uint32_t shortcuts; /* Far links to keep, at most 32; 0 means log2 of the crowd that it sees. */
    uint64_t seed;      /* Decides the id, so use a new random one for each start. */
    uint8_t key[THRONG_OVERLAY_KEY_BYTES]; /* The secret that the world's members share. */
    double world_size; /* Places run from 0 to this, the same for all members; 0 means 4096. */
    double view;       /* How far the peer sees; 0 means 32. */
    double precision;  /* How far it may move before it says so; 0 means an eighth of the view. */
    double x, y;       /* Where it starts. */
    const char *name;  /* Shown to nearby peers. May be NULL. */

    /* Sends a datagram, or loses it. Must not call into the peer. Required. */
    void (*send)(void *context, const throng_overlay_address *to, const uint8_t *bytes,
                 size_t size);
    /* Takes a message. May route, broadcast and ask who is near, but no more. May be NULL. */
    void (*deliver)(void *context, const throng_overlay_message *message);
    void *context;
} throng_overlay_options;

typedef struct throng_overlay_contact {
    uint64_t id;
    double x, y;
    char name[THRONG_OVERLAY_MAX_NAME + 1]; /* The bytes that the peer chose: check them. */
    bool in_view;
    bool neighbour; /* In the Delaunay triangulation of all peers. */
} throng_overlay_contact;

/* Copies the options. The new peer is a world of its own until it joins one or is joined.
   Returns NULL on failure. */
THRONG_API throng_overlay *throng_overlay_create(const throng_overlay_options *options,
                                                 uint64_t now_ms, throng_error *error);
/* Sends nothing, so others take it for a failure unless the peer has left. `peer` may be NULL. */
THRONG_API void throng_overlay_destroy(throng_overlay *peer);

/* Joins the world of any member, trying until one answers. */
THRONG_API void throng_overlay_join(throng_overlay *peer, const throng_overlay_address *member,
                                    uint64_t now_ms);
/* Says goodbye. The peer then ignores everything until it joins again. */
THRONG_API void throng_overlay_leave(throng_overlay *peer);
/* False from a join or a teleport until the peers at that place have answered, and after leaving.
 */
THRONG_API bool throng_overlay_joined(const throng_overlay *peer);
/* Never 0. */
THRONG_API uint64_t throng_overlay_id(const throng_overlay *peer);

/* Returns false for a datagram that is malformed or lacks the world's key, and ignores it. */
THRONG_API bool throng_overlay_receive(throng_overlay *peer, const throng_overlay_address *from,
                                       const uint8_t *bytes, size_t size, uint64_t now_ms);
/* Does the work that is due. Calling it early is cheap and harmless. */
THRONG_API void throng_overlay_update(throng_overlay *peer, uint64_t now_ms);
/* When to call throng_overlay_update next. Any call that takes the time can bring it forward. */
THRONG_API uint64_t throng_overlay_due_ms(const throng_overlay *peer);

/* Call as often as the avatar moves. A step of more than twice the view is a teleport. Places
   beyond the world's edge count as on the edge, here and below. */
THRONG_API void throng_overlay_move(throng_overlay *peer, double x, double y, uint64_t now_ms);

/* Sends to the one peer nearest a point, which may be this one. Messages arrive at most once, in
   any order. Fails if the payload is too large or too many messages await an acknowledgement. */
THRONG_API bool throng_overlay_route(throng_overlay *peer, double x, double y, const void *payload,
                                     size_t size, uint64_t now_ms, throng_error *error);
/* The same, to every peer within `radius` of the point, this one included. */
THRONG_API bool throng_overlay_broadcast(throng_overlay *peer, double x, double y, double radius,
                                         const void *payload, size_t size, uint64_t now_ms,
                                         throng_error *error);

/* The peers that this one is in touch with: all in view, some just beyond, and its neighbours
   however far. Writes at most `capacity`, in no order, and returns how many there are. */
THRONG_API size_t throng_overlay_nearby(const throng_overlay *peer,
                                        throng_overlay_contact *contacts, size_t capacity);

#endif

#include "server/staff.h"

#include "base/clock.h"
#include "cluster/accounts/staff.h"

#include <pthread.h>
#include <sodium.h>

#define KEY_PREFIX "throng_"
enum { MOST_UNRECORDED = 10000, RETRY_US = 1000000 };

struct world_staff {
    const http_router *router;
    /* The keeper's thread has these to itself. */
    uint64_t next_try_us;
    guint logged; /* So many of the unrecorded have gone to standard error. */

    pthread_mutex_t lock; /* Of the rest. */
    json_t *keys;         /* By digest; or NULL. */
    bool has_doubts;
    GQueue unrecorded;
};

static key_role role_named(const char *name)
{
    key_role role = KEY_OPERATE;
    while (role && g_strcmp0(name, key_role_names[role]) != 0)
        role--;
    return role;
}

static bool find_key(void *keys, const char *key, key_holder *holder)
{
    world_staff *staff = keys;
    if (!g_str_has_prefix(key, KEY_PREFIX))
        return true;
    uint8_t digest[KEY_DIGEST_BYTES];
    router_digest_key(staff->router, key, digest);
    g_autofree char *text = g_base64_encode(digest, sizeof digest);
    pthread_mutex_lock(&staff->lock);
    bool can_tell = staff->keys;
    const json_t *found = json_object_get(staff->keys, text);
    if (found) {
        holder->role = role_named(json_string_value(json_object_get(found, "role")));
        g_strlcpy(holder->name, json_string_value(json_object_get(found, "name")),
                  sizeof holder->name);
    }
    pthread_mutex_unlock(&staff->lock);
    return can_tell;
}

world_staff *staff_create(http_router *router)
{
    world_staff *staff = g_new(world_staff, 1);
    *staff = (world_staff){.router = router, .lock = PTHREAD_MUTEX_INITIALIZER};
    router->find_key = find_key;
    router->keys = staff;
    return staff;
}

static void log_action(const json_t *action)
{
    json_auto_t *brief =
        json_pack("{sO? sO? sO*}", "action", json_object_get(action, "action"), "key",
                  json_object_get(action, "key"), "account", json_object_get(action, "account"));
    g_autofree char *text = json_dumps(brief, 0);
    g_printerr("throng: the store has not taken this for the record: %s\n", text);
}

/* At once, since a crash would lose them. */
static void log_unrecorded(world_staff *staff)
{
    pthread_mutex_lock(&staff->lock);
    for (GList *each = g_queue_peek_nth_link(&staff->unrecorded, staff->logged); each;
         each = each->next)
        log_action(each->data);
    staff->logged = staff->unrecorded.length;
    pthread_mutex_unlock(&staff->lock);
}

void staff_destroy(world_staff *staff)
{
    log_unrecorded(staff);
    g_queue_clear_full(&staff->unrecorded, (GDestroyNotify)json_decref);
    json_decref(staff->keys);
    g_free(staff);
}

char *staff_make_key(const world_staff *staff, uint8_t digest[KEY_DIGEST_BYTES])
{
    uint8_t random[24];
    char digits[2 * sizeof random + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(digits, sizeof digits, random, sizeof random);
    char *key = g_strconcat(KEY_PREFIX, digits, NULL);
    router_digest_key(staff->router, key, digest);
    return key;
}

/* Takes the keys, which may be NULL. */
static void set_keys(world_staff *staff, json_t *keys)
{
    pthread_mutex_lock(&staff->lock);
    json_decref(staff->keys);
    staff->keys = keys;
    staff->has_doubts = !keys;
    pthread_mutex_unlock(&staff->lock);
}

void staff_doubt_keys(world_staff *staff)
{
    pthread_mutex_lock(&staff->lock);
    staff->has_doubts = true;
    pthread_mutex_unlock(&staff->lock);
}

void staff_forget_keys(world_staff *staff)
{
    set_keys(staff, NULL);
}

void staff_note(world_staff *staff, json_t *action)
{
    pthread_mutex_lock(&staff->lock);
    if (staff->unrecorded.length < MOST_UNRECORDED)
        g_queue_push_tail(&staff->unrecorded, g_steal_pointer(&action));
    pthread_mutex_unlock(&staff->lock);
    if (action)
        log_action(action);
    json_decref(action);
}

bool staff_read_keys(world_staff *staff, throng_keeper *keeper)
{
    const account_book book = keeper_begin(keeper, STORE_READ);
    json_auto_t *list = staff_list_keys(&book, true);
    if (!keeper_commit(keeper, NULL)) {
        staff_forget_keys(staff);
        return false;
    }
    json_t *keys = json_object();
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *key = json_array_get(list, index);
        json_object_set_new(keys, json_string_value(json_object_get(key, "digest")),
                            json_deep_copy(key));
    }
    set_keys(staff, keys);
    return true;
}

/* Others only add to the queue, so its head stays while the store takes its time. */
static bool record_next(world_staff *staff, throng_keeper *keeper)
{
    pthread_mutex_lock(&staff->lock);
    json_t *action = g_queue_peek_head(&staff->unrecorded);
    pthread_mutex_unlock(&staff->lock);
    const account_book book = keeper_begin(keeper, STORE_WRITE);
    staff_record(&book, action);
    if (!keeper_commit(keeper, NULL))
        return false;
    pthread_mutex_lock(&staff->lock);
    json_decref(g_queue_pop_head(&staff->unrecorded));
    staff->logged -= staff->logged > 0;
    pthread_mutex_unlock(&staff->lock);
    return true;
}

void staff_update(world_staff *staff, throng_keeper *keeper)
{
    if (!keeper_get_status(keeper)->ready || clock_monotonic_us() < staff->next_try_us) {
        log_unrecorded(staff);
        return;
    }
    pthread_mutex_lock(&staff->lock);
    bool has_doubts = staff->has_doubts;
    guint count = staff->unrecorded.length;
    pthread_mutex_unlock(&staff->lock);
    bool ok = !has_doubts || staff_read_keys(staff, keeper);
    for (; ok && count; count--)
        ok = record_next(staff, keeper);
    if (!ok)
        log_unrecorded(staff);
    staff->next_try_us = ok ? 0 : clock_monotonic_us() + RETRY_US;
}
